"""The counted parts of one build, as its builder needs to see them."""

from typing import NamedTuple

from builds.models import Build
from cobaltshop.selectors.parts import CountedParts


class Row(NamedTuple):
    name: str
    sku: str
    quantity: int
    is_taken: bool


def parts_list(build: Build) -> list[Row]:
    parts = CountedParts()
    needed = parts.still_needed(build) if build.is_open else {}
    return [
        Row(parts.by_sku[sku].name, sku, quantity, is_taken)
        for counts, is_taken in ((build.parts_fitted, True), (needed, False))
        for sku, quantity in counts.items()
        if sku in parts.by_sku
    ]
