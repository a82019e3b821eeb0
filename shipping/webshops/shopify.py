"""Makes a Shopify order's fulfilments match a shipment.

Shopify has no idempotency key for a fulfilment, and does not say who made one. So the memory holds
`made`, which maps the id of each of ours to how many machines the shipment had at the time, and
`attempt`, which describes one that was asked for and may or may not exist.
"""

from collections import Counter, defaultdict
from typing import Any

from builds.carriers import COURIERS
from shipping.webshops.lines import Unit, quantities, units_to_add
from shipping.webshops.shopify_api import SCOPES, AdminApi
from shipping.webshops.shopify_order import Order, Tracked, read_order
from shipping.webshops.values import Fulfilment, Memory, WebshopError

# Shopify follows a parcel only if its courier's name is spelt exactly like this.
CREATE = """
mutation Create($fulfillment: FulfillmentInput!) {
  fulfillmentCreate(fulfillment: $fulfillment) { fulfillment { id } userErrors { message } }
}
"""
AMEND = """
mutation Amend($id: ID!, $tracking: FulfillmentTrackingInput!) {
  fulfillmentTrackingInfoUpdate(
    fulfillmentId: $id, trackingInfoInput: $tracking, notifyCustomer: false
  ) { fulfillment { id } userErrors { message } }
}
"""
CANCEL = """
mutation Cancel($id: ID!) {
  fulfillmentCancel(id: $id) { fulfillment { id } userErrors { message } }
}
"""


class Shopify:
    def __init__(
        self,
        store_url: str,
        *,
        access_token: str = "",
        client_id: str = "",
        client_secret: str = "",
    ) -> None:
        self._api = AdminApi(store_url, access_token, client_id, client_secret)

    def check(self) -> None:
        """Asks which scopes the app has, and changes nothing."""
        found = self._api.query(
            "query Scopes { currentAppInstallation { accessScopes { handle } } }"
        )
        with self._api.http.reading():
            has = {each["handle"] for each in found["currentAppInstallation"]["accessScopes"]}
        # A scope that may write may also read.
        has |= {each.replace("write_", "read_") for each in has}
        if lacks := [scope for scope in SCOPES if scope not in has]:
            raise self._api.http.refused(f"the app needs the scopes {', '.join(lacks)}")

    def sync(self, wanted: Fulfilment, memory: Memory) -> None:
        order = read_order(self._api, wanted)
        _settle_attempt(order, memory)
        made = memory.data.get("made", {})
        # A fulfilment's lines cannot be changed, so one with too many machines has to be replaced.
        outdated = [f for f in order.fulfilments if made.get(f.id, 0) > len(wanted.machines)]
        for fulfilment in outdated:
            self._api.mutate(CANCEL, id=fulfilment.id)
        if not wanted.machines:
            return
        if outdated:
            # Cancelling moves the lines to new fulfilment orders.
            order = read_order(self._api, wanted)
        for fulfilment in order.fulfilments:
            if fulfilment.id in made and not _is_up_to_date(fulfilment, wanted):
                self._api.mutate(AMEND, id=fulfilment.id, tracking=_tracking(wanted))
        for units in _to_add_by_location(order, wanted, made):
            self._create(order, units, wanted, memory)

    def _create(self, order: Order, units: list[Unit], wanted: Fulfilment, memory: Memory) -> None:
        lines = defaultdict(list)
        for line_id, quantity in quantities(units).items():
            line = {"id": line_id, "quantity": quantity}
            lines[order.lines[line_id].fulfilment_order_id].append(line)
        fulfilment = {
            "lineItemsByFulfillmentOrder": [
                {"fulfillmentOrderId": parent, "fulfillmentOrderLineItems": its_lines}
                for parent, its_lines in lines.items()
            ],
            "trackingInfo": _tracking(wanted),
            "notifyCustomer": False,
        }
        memory.data["attempt"] = {
            "earlier": [f.id for f in order.fulfilments] + list(memory.data.get("made", {})),
            "lines": dict(Counter(order.lines[unit.line_id].order_line_id for unit in units)),
            "company": _company(wanted),
            "numbers": list(wanted.tracking_numbers),
            "machines": len(wanted.machines),
        }
        memory.save()
        try:
            made_id = self._api.mutate(CREATE, fulfillment=fulfilment)
        except WebshopError as error:
            if not error.is_unclear:
                _end_attempt(memory, None)
            raise
        _end_attempt(memory, made_id)


def _to_add_by_location(order: Order, wanted: Fulfilment, made: dict[str, int]) -> list[list[Unit]]:
    ours = [unit for f in order.fulfilments if f.id in made for unit in f.units]
    others = [f for f in order.fulfilments if f.id not in made]
    ready_first = sorted(order.free, key=lambda u: not order.lines[u.line_id].can_be_fulfilled)
    by_location = defaultdict(list)
    for unit in units_to_add("Shopify", wanted, ours, ready_first, others):
        line = order.lines[unit.line_id]
        if line.can_be_fulfilled:
            by_location[line.location].append(unit)
        elif unit.machine:
            raise WebshopError(
                "Shopify will not let these machines be fulfilled yet. Check whether the order "
                "is on hold or scheduled there.",
                is_permanent=True,
            )
    # The machines go first, so that a refusal never leaves extras fulfilled without them.
    return list(by_location.values())


def _settle_attempt(order: Order, memory: Memory) -> None:
    """Finds out whether an attempt whose answer was lost made a fulfilment."""
    if attempt := memory.data.get("attempt"):
        found = (f.id for f in order.fulfilments if _came_from(attempt, f))
        _end_attempt(memory, next(found, None))


def _came_from(attempt: dict[str, Any], fulfilment: Tracked) -> bool:
    return (
        fulfilment.id not in attempt["earlier"]
        and quantities(fulfilment.units) == attempt["lines"]
        and set(fulfilment.numbers) == set(attempt["numbers"])
        # Shopify does not promise to keep a company that has no number.
        and (bool(fulfilment.numbers) or fulfilment.company in (attempt["company"], ""))
    )


def _end_attempt(memory: Memory, made_id: str | None) -> None:
    attempt = memory.data.pop("attempt")
    if made_id:
        memory.data.setdefault("made", {})[made_id] = attempt["machines"]
    memory.save()


def _company(wanted: Fulfilment) -> str:
    """With no tracking number, only the key tells two shipments of the same model apart."""
    if not wanted.tracking_numbers:
        return f"{wanted.courier or 'Collected'} ({wanted.key})"
    known = COURIERS.get(wanted.carrier)
    return known.name_in_shopify if known else wanted.courier


def _tracking(wanted: Fulfilment) -> dict[str, Any]:
    urls = {"urls": wanted.tracking_urls} if wanted.tracking_urls else {}
    return {"company": _company(wanted), "numbers": wanted.tracking_numbers, **urls}


def _is_up_to_date(fulfilment: Tracked, wanted: Fulfilment) -> bool:
    return (
        fulfilment.company == _company(wanted)
        and fulfilment.numbers == wanted.tracking_numbers
        # Shopify makes its own links when it is given none.
        and wanted.tracking_urls in ((), fulfilment.urls)
    )
