"""Which of a web shop order's lines belong in a shipment."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from orders.webshops.snapshots import Line
from shipping.webshops.values import Fulfilment, WebshopError


class Unit(NamedTuple):
    """One of a line's quantity. Extras and other goods have no `machine`."""

    line_id: str
    machine: str | None


@dataclass(frozen=True)
class Existing:
    """A fulfilment that the web shop already has."""

    id: str
    units: list[Unit]
    numbers: tuple[str, ...]
    is_draft: bool = False


def machine_on_line(wanted: Fulfilment, line_id: object, sku: str | None, title: str) -> str | None:
    # Shopify's API puts a path before the id that its webhooks give.
    own_id = str(line_id).rpartition("/")[2]
    sku, title = (" ".join(text.split()) for text in (sku or "", title))
    return wanted.machine_of(Line(sku, title, 1, id=own_id))


def quantities(units: Iterable[Unit]) -> dict[str, int]:
    return dict(Counter(unit.line_id for unit in units))


def units_to_add(
    shop: str, wanted: Fulfilment, ours: list[Unit], free: list[Unit], others: Sequence[Existing]
) -> list[Unit]:
    """Returns the `free` units that the shipment needs, beyond those that are `ours` already."""
    fulfilled = [other for other in others if not other.is_draft]
    by_hand = [u for other in fulfilled if _shares_a_number(wanted, other) for u in other.units]
    _, missing = _pair(wanted.machines, ours + by_hand)
    chosen, missing = _pair(missing, free)
    if not wanted.tracking_numbers:
        # A collection that was entered by hand has no number to be known by.
        untracked = [unit for other in fulfilled if not other.numbers for unit in other.units]
        _, missing = _pair(missing, untracked)
    if missing and any(unit.machine for other in others for unit in other.units):
        raise WebshopError(
            f"{shop} already has these machines in another fulfilment, which is a draft or has "
            f"different tracking. Correct it in {shop}.",
            is_permanent=True,
        )
    # A machine may have been taken off the order there, so having some of the lines will do.
    if len(missing) == len(wanted.machines):
        raise WebshopError(
            f"The order in {shop} has no machine left to fulfil. It may have been cancelled or "
            "edited there.",
            is_permanent=True,
        )
    if wanted.is_last and (ours or chosen):
        chosen += [unit for unit in free if not unit.machine]
    return chosen


def _pair(machines: Sequence[str], units: list[Unit]) -> tuple[list[Unit], list[str]]:
    """Returns a unit for each machine that can have one, and the machines that cannot."""
    spare, paired, unpaired = [unit for unit in units if unit.machine], [], []
    for machine in machines:
        if unit := next((unit for unit in spare if unit.machine == machine), None):
            spare.remove(unit)
            paired.append(unit)
        else:
            unpaired.append(machine)
    # Staff may have switched the model, so any machine's line will do for the rest.
    return paired + spare[: len(unpaired)], unpaired[len(spare) :]


def _shares_a_number(wanted: Fulfilment, other: Existing) -> bool:
    """People type tracking numbers with spaces, and in either case."""
    typed = {re.sub(r"[\s-]", "", number).upper() for number in other.numbers}
    return not typed.isdisjoint(wanted.tracking_numbers)
