"""Checking the extras that are asked for, and giving each its name and price."""

from collections.abc import Callable, Iterable, Sequence

from orders.drafts import ExtraDraft
from orders.models import Extra

Finder = Callable[[str], Extra | None]
Stored = dict[str, str]


def sku_reader(*, retired_too: bool = False, kept: Iterable[str] = ()) -> Callable[[str], str]:
    """Reads an extra's SKU, in any case. Those in `kept` are allowed even if they are retired."""
    find, allowed = Extra.objects.finder(), set(kept)

    def read(typed: str) -> str:
        if (extra := find(typed)) is None:
            raise ValueError(f"There is no extra with the SKU '{typed}'.")
        if extra.retired and not (retired_too or extra.sku in allowed):
            raise ValueError(f"The extra '{extra}' is no longer sold.")
        return extra.sku

    return read


def as_sold(wanted: Iterable[ExtraDraft], find: Finder, had: Sequence[Stored] = ()) -> list[Stored]:
    """In the form that an item stores. One that the machine `had` keeps its name and its price."""
    left, sold = list(had), []
    for draft in wanted:
        if earlier := next((each for each in left if each["sku"] == draft.sku), None):
            left.remove(earlier)
        elif extra := find(draft.sku):
            earlier = {"sku": extra.sku, "name": extra.name, "price": str(extra.price)}
            earlier |= extra.effects
        else:
            raise Extra.DoesNotExist(draft.sku)
        sold.append(earlier if draft.price is None else earlier | {"price": str(draft.price)})
    return sorted(sold, key=lambda each: (each["name"], each["sku"]))
