"""Makes a WooCommerce order's fulfilments match a shipment.

Each write carries the shipment's key, so the web shop itself shows what is ours and no memory is
needed.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from builds.carriers import COURIERS
from shipping.webshops.lines import Existing, Unit, machine_on_line, quantities, units_to_add
from shipping.webshops.values import Fulfilment, Memory
from shipping.webshops.woocommerce_api import NoRoute, RestApi, meta, meta_data
from shipping.webshops.woocommerce_notes import sync_note, sync_status

# WooCommerce has the same keys for these couriers as we do.
# The customer is shown any meta data whose key does not start with an underscore.
SHIPMENT, MACHINES = "_cobaltshop_shipment", "_cobaltshop_machines"
PAGE, MOST_PAGES = 100, 20


@dataclass(frozen=True, kw_only=True)
class Listed(Existing):
    meta: dict[str, Any]


class WooCommerce:
    def __init__(self, url: str, key: str, secret: str) -> None:
        self._api = RestApi(url, key, secret)

    def check(self) -> None:
        """Reads the latest orders, and changes nothing."""
        self._api.get("orders", list)

    def changed_since(self, since: datetime) -> Iterator[dict[str, Any]]:
        """Each is as a webhook would have given it."""
        after = {"modified_after": f"{since.astimezone(UTC):%FT%T}", "dates_are_gmt": "true"}
        for page in range(1, MOST_PAGES + 1):
            orders = self._api.get("orders", list, page=page, per_page=PAGE, **after)
            with self._api.http.reading():
                # A release from before 5.8 ignores the date, and lists every order.
                dated = [o for o in orders if o["date_modified_gmt"] >= after["modified_after"]]
            yield from dated
            if len(dated) < PAGE:
                return

    def sync(self, wanted: Fulfilment, memory: Memory) -> None:
        order = self._api.get(f"orders/{wanted.order_id}", dict)
        try:
            listed = self._api.get(f"orders/{wanted.order_id}/fulfillments", (list, dict))
        except NoRoute:
            sync_note(self._api, wanted)
        else:
            self._sync_fulfilment(wanted, order, listed)
        sync_status(self._api, wanted, order)

    def _sync_fulfilment(self, wanted: Fulfilment, order: Any, listed: Any) -> None:
        with self._api.http.reading():
            # The feature's first releases wrap the list in an object.
            listed = listed["fulfillments"] if isinstance(listed, dict) else listed
            bought = _bought(order, wanted)
            existing = [_existing(each, bought) for each in listed]
        ours = next((f for f in existing if f.meta.get(SHIPMENT) == wanted.key), None)
        others = [f for f in existing if f is not ours]
        units = _units(wanted, bought, ours, others) if wanted.machines else []
        path = f"orders/{wanted.order_id}/fulfillments"
        if ours is None:
            if units:
                self._api.write("POST", path, _body(_meta(wanted, units)))
        elif not units:
            self._api.write("DELETE", f"{path}/{ours.id}")
        # An update removes any meta data that it leaves out, such as the date of fulfilment.
        elif (updated := ours.meta | _meta(wanted, units)) != ours.meta or ours.is_draft:
            self._api.write("PUT", f"{path}/{ours.id}", _body(updated))


def _bought(order: dict[str, Any], wanted: Fulfilment) -> list[Unit]:
    return [
        Unit(str(line["id"]), machine_on_line(wanted, line["id"], line["sku"], line["name"]))
        for line in order["line_items"]
        for _ in range(math.ceil(line["quantity"]))
    ]


def _existing(fulfilment: dict[str, Any], bought: list[Unit]) -> Listed:
    values, lines = meta(fulfilment), {unit.line_id: unit for unit in bought}
    numbers = str(values.get("_tracking_number") or "").split(",")
    return Listed(
        id=str(fulfilment["id"]),
        units=[
            unit
            for item in values.get("_items", [])
            # The line may have been removed from the order since.
            if (unit := lines.get(str(item["item_id"])))
            for _ in range(math.ceil(item["qty"]))
        ],
        numbers=tuple(filter(None, map(str.strip, numbers))),
        is_draft=not fulfilment["is_fulfilled"],
        meta=values,
    )


def _units(
    wanted: Fulfilment, bought: list[Unit], ours: Listed | None, others: list[Listed]
) -> list[Unit]:
    """The lines are chosen afresh only when the shipment has lost a machine."""
    kept = ours.units if ours and ours.meta.get(MACHINES) == str(len(wanted.machines)) else []
    # WooCommerce would let a line be fulfilled twice over, so we count what is left.
    free = Counter(bought) - Counter(kept + [unit for other in others for unit in other.units])
    by_hand = [other for other in others if SHIPMENT not in other.meta]
    return kept + units_to_add("WooCommerce", wanted, kept, list(free.elements()), by_hand)


def _meta(wanted: Fulfilment, units: list[Unit]) -> dict[str, Any]:
    is_known = wanted.carrier in COURIERS
    return {
        SHIPMENT: wanted.key,
        MACHINES: str(len(wanted.machines)),
        "_items": [{"item_id": int(line), "qty": n} for line, n in quantities(units).items()],
        "_shipping_option": "manual-entry" if wanted.carrier else "no-info",
        "_shipment_provider": wanted.carrier if is_known or not wanted.carrier else "other",
        "_provider_name": "" if is_known else wanted.courier,
        # A fulfilment has room for only one number and one link.
        "_tracking_number": ", ".join(wanted.tracking_numbers),
        "_tracking_url": next(iter(wanted.tracking_urls), ""),
    }


def _body(values: dict[str, Any]) -> dict[str, Any]:
    return {
        "status": "fulfilled",
        "is_fulfilled": True,
        "notify_customer": False,
        # WooCommerce drops any entry of a new fulfilment that has no id. A new entry's is 0.
        "meta_data": [entry | {"id": 0} for entry in meta_data(values)],
    }
