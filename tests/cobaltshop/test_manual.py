"""The manual's links lead somewhere, and the buttons that it names exist."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_picture_is_there(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("name", ["daily-work", "setting-up"])
def test_every_name_in_bold_is_on_a_screen(name):
    folders = [ROOT / "templates", *(path.parent for path in ROOT.glob("*/__init__.py"))]
    files = (f for folder in folders if folder.name != "tests" for f in folder.rglob("*.*"))
    texts = (f.read_text(encoding="utf-8") for f in files if f.suffix in (".py", ".html"))
    source = " ".join(" ".join(texts).lower().split())
    manual = " ".join((ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8").split())
    names = {part for bold in re.findall(r"\*\*(.+?)\*\*", manual) for part in bold.split(" > ")}
    assert {name for name in names if name.lower() not in source} == set()
