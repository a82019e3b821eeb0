"""The Python names that each release made public, and the parameters that each took.

A line of `python-1.0.txt` is `module:name`, then its parameters. `=` marks an optional one, and
those after `*` are keyword-only. The list stays as it was released, and `MOVED` says where a name
is now.
"""

import inspect
from pathlib import Path
from pkgutil import resolve_name

import pytest

LINES = [
    line.split()
    for path in sorted(Path(__file__).parent.glob("python-*.txt"))
    for line in path.read_text().splitlines()
]
MOVED = {
    "cobaltshop.workflows.placing:order_reader": "cobaltshop.selectors.order_reader:order_reader",
    "cobaltshop.workflows.shop:change_machine": "cobaltshop.workflows.catalogue:change_machine",
    "orders.services:Arrival": "orders.drafts:Arrival",
}


def call_as_released(signature, parameters):
    """Raises TypeError if a call that the release accepted no longer fits."""
    names = [word.rstrip("=") for word in parameters if word != "*"]
    positional = names[: parameters.index("*")] if "*" in parameters else names
    keywords = {name: name for name in names[len(positional) :]}
    if signature.bind(*positional, **keywords).arguments != {name: name for name in names}:
        raise TypeError("The parameters were renamed or reordered.")
    signature.bind(**{name: name for name in names if name in parameters})


@pytest.mark.parametrize("line", LINES, ids=lambda line: line[0])
def test_a_released_name_can_still_be_imported_and_called(line):
    name, *parameters = line
    thing = resolve_name(MOVED.get(name, name))
    assert callable(thing)
    if inspect.isfunction(thing) or parameters:
        call_as_released(inspect.signature(thing), parameters)


@pytest.mark.parametrize(("old", "new"), MOVED.items())
def test_a_moved_name_has_its_upgrade_step(old, new):
    assert old in [line[0] for line in LINES]
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")
    assert f"| `{old}` | `{new}` |".replace(":", ".") in changelog


@pytest.mark.parametrize(
    "changed",
    [
        lambda act, order_id, *, note="": None,
        lambda order_id, act, *, note: None,
        lambda order_id, act, *, text="": None,
        lambda order_id, act, shop, *, note="": None,
    ],
    ids=["reordered", "now required", "renamed", "one more required"],
)
def test_the_check_notices_a_changed_signature(changed):
    with pytest.raises(TypeError):
        call_as_released(inspect.signature(changed), ["order_id", "act", "*", "note="])
