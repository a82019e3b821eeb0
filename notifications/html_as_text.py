"""The words of an email that has only HTML, without Markdown's marks for links and tables."""

from typing import Any

from markdownify import MarkdownConverter

_LEFT_OUT = ["b", "em", "i", "img", "strong", "video"]


class _Plain(MarkdownConverter):
    def convert_a(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """Staff see where a link really leads."""
        address = str(el.get("href", "")).removeprefix("mailto:")
        return text if address in ("", text.strip()) else f"{text} ({address})"

    def convert_td(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"{text.strip()} "

    convert_th = convert_td

    def convert_tr(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"{text.strip()}\n"


def as_text(html: str) -> str:
    return _Plain(strip=_LEFT_OUT, escape_asterisks=False, escape_underscores=False).convert(html)
