"""A fake of WooCommerce's REST API for orders, their notes and their fulfilments, on loopback."""

import json
import re
from base64 import b64encode
from collections import Counter
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any

from harness.fake_webshop import Answer, FakeWebshop, Json, Request, Shown

_ROUTE = re.compile(r"/wc/v3/orders/(\d+)(?:/(notes|fulfillments)(?:/(\d+))?)?")


class FakeWooCommerce(FakeWebshop):
    """`has_fulfilments` is the shop's feature switch. Some hosts lose the Authorization header,
    which `drops_authorization` imitates. With plain permalinks, `/wp-json/` is not WordPress's, and
    gets `without_permalinks`. WooCommerce 10.1 `wraps_lists` of fulfilments in an object.
    """

    KEY, SECRET = "ck_fake", "cs_fake"

    def __init__(self, *, has_fulfilments: bool = True) -> None:
        super().__init__()
        self.has_fulfilments, self.drops_authorization = has_fulfilments, False
        self.without_permalinks: Answer | None = None
        self.wraps_lists = False
        self.orders: dict[str, Json] = {}
        self._notes: dict[str, list[Json]] = {}
        self._fulfilments: dict[str, dict[str, Json]] = {}
        self.settings = {
            "WOOCOMMERCE_URL": self.url,
            "WOOCOMMERCE_KEY": self.KEY,
            "WOOCOMMERCE_SECRET": self.SECRET,
        }

    def add_order(self, webhook_body: Json) -> None:
        with self.lock:
            order_id = str(webhook_body["id"])
            self.orders[order_id] = deepcopy(webhook_body)
            self._notes[order_id], self._fulfilments[order_id] = [], {}

    def fulfilments(self, order_id: int | str) -> list[Shown]:
        with self.lock:
            lines = self.orders[str(order_id)]["line_items"]
            skus, shown = {line["id"]: line["sku"] or line["name"] for line in lines}, []
            for each in self._fulfilments[str(order_id)].values():
                meta, counts = _values(each["meta_data"]), Counter[str]()
                for item in meta["_items"]:
                    counts[skus[item["item_id"]]] += item["qty"]
                numbers = list(filter(None, meta.get("_tracking_number", "").split(", ")))
                courier = meta.get("_provider_name") or meta.get("_shipment_provider", "")
                shown.append(Shown(dict(counts), numbers, courier))
            return shown

    def notes(self, order_id: int | str) -> list[str]:
        """Returns the notes that were sent to the API, oldest first."""
        with self.lock:
            return [note["note"] for note in self._notes[str(order_id)]]

    def status(self, order_id: int | str) -> str:
        with self.lock:
            return str(self.orders[str(order_id)]["status"])

    def fulfil_by_hand(
        self, order_id: int | str, lines: dict[str, int], number: str = "", *, draft: bool = False
    ) -> None:
        with self.lock:
            ids = {line["sku"]: line["id"] for line in self.orders[str(order_id)]["line_items"]}
            items = [{"item_id": ids[sku], "qty": quantity} for sku, quantity in lines.items()]
            meta = self._entries({"_items": items, "_tracking_number": number})
            status = "unfulfilled" if draft else "fulfilled"
            self._save_fulfilment(str(order_id), None, {"status": status, "meta_data": meta})

    def is_write(self, request: Request) -> bool:
        return request.method != "GET"

    def answer(self, request: Request, behaviour: str) -> Answer:
        if behaviour == "throttle":
            # WooCommerce has no limit of its own here, but hosts do.
            return 429, "<html>"
        if self.without_permalinks and request.path.startswith("/wp-json/"):
            return self.without_permalinks
        path = request.query.get("rest_route") or request.path.removeprefix("/wp-json")
        if path == "/wc/v3/orders" and self._is_signed_in(request):
            after, size = request.query.get("modified_after", ""), request.query.get("per_page", 10)
            found = [o for o in self.orders.values() if o["date_modified_gmt"] > after]
            return 200, found[(int(request.query.get("page", 1)) - 1) * int(size) :][: int(size)]
        route = _ROUTE.fullmatch(f"{path}/0" if path == "/wc/v3/orders" else path)
        if not route or (route[2] == "fulfillments" and not self.has_fulfilments):
            return _NO_ROUTE
        if not self._is_signed_in(request):
            return _error(401, "woocommerce_rest_cannot_view", "Sorry, you cannot view this.")
        order_id, kind, child = route.groups()
        if order_id not in self.orders:
            code = f"woocommerce_rest_{'order' if kind else 'shop_order'}_invalid_id"
            return _error(404, code, "Invalid ID.")
        if child and child not in self._fulfilments[order_id]:
            return _error(400, 0, "Fulfillment not found.")
        status, body = self._route(request, order_id, kind, child)
        # The answer is written out after the lock has been released.
        return status, deepcopy(body)

    def _route(self, request: Request, order_id: str, kind: str, child: str | None) -> Answer:
        sent = request.query | json.loads(request.body or "{}")
        if sent.get("notify_customer") not in (None, False, "false"):
            self.emails.append("Fulfillment")
        match request.method, kind, child:
            case "GET", None, None:
                return 200, self.orders[order_id]
            case "PUT", None, None:
                return 200, self._update_order(self.orders[order_id], sent)
            case "GET", "notes", None:
                return 200, self._notes[order_id][::-1]
            case "POST", "notes", None:
                return 201, self._add_note(order_id, sent)
            case "GET", "fulfillments", None:
                listed = list(self._fulfilments[order_id].values())
                return 200, {"fulfillments": listed} if self.wraps_lists else listed
            case ("POST", "fulfillments", None) | ("PUT", "fulfillments", str()):
                return self._save_fulfilment(order_id, child, sent)
            case "DELETE", "fulfillments", str(gone):
                del self._fulfilments[order_id][gone]
                return 200, {"message": "Fulfillment deleted successfully."}
        return _NO_ROUTE

    def _is_signed_in(self, request: Request) -> bool:
        basic = "Basic " + b64encode(f"{self.KEY}:{self.SECRET}".encode()).decode()
        in_header = request.headers.get("Authorization") == basic and not self.drops_authorization
        in_query = request.query.get("consumer_key"), request.query.get("consumer_secret")
        return in_header or in_query == (self.KEY, self.SECRET)

    def _update_order(self, order: Json, sent: Json) -> Json:
        if sent.get("status") == "completed" != order["status"]:
            self.emails.append("Completed order")
            for name in ("date_completed", "date_completed_gmt", "date_paid", "date_paid_gmt"):
                order[name] = order[name] or _now()
        meta = _values(order["meta_data"]) | _values(sent.get("meta_data", []))
        order |= {"status": sent.get("status", order["status"]), "meta_data": self._entries(meta)}
        return order

    def _add_note(self, order_id: str, sent: Json) -> Json:
        note_id, order_url = next(self.ids), f"{self.url}/wp-json/wc/v3/orders/{order_id}"
        note = {
            "id": note_id,
            "author": "system",
            "date_created": _now(),
            "date_created_gmt": _now(),
            "note": sent["note"],
            "customer_note": bool(sent.get("customer_note")),
            "_links": {
                "self": [{"href": f"{order_url}/notes/{note_id}"}],
                "collection": [{"href": f"{order_url}/notes"}],
                "up": [{"href": order_url}],
            },
        }
        if note["customer_note"]:
            self.emails.append("Customer note")
        self._notes[order_id].append(note)
        return note

    def _save_fulfilment(self, order_id: str, existing: str | None, sent: Json) -> Answer:
        """Like WooCommerce, this never compares the items with what the order has left."""
        # A new one goes through `WC_Data::set_meta_data`, which drops any entry that has no id.
        entries = [each for each in sent.get("meta_data", []) if existing or "id" in each]
        meta, status = _values(entries), sent.get("status", "unfulfilled")
        if not (items := meta.get("_items")):
            return _error(400, 0, "The fulfillment should contain at least one item.")
        if not all(isinstance(item["item_id"], int) and item["qty"] > 0 for item in items):
            return _error(400, 0, "Invalid item.")
        if status == "fulfilled":
            meta.setdefault("_date_fulfilled", f"{_now()}Z")
        saved = {
            "id": int(existing or next(self.ids)),
            "entity_type": "WC_Order",
            "entity_id": order_id,
            "status": status,
            "is_fulfilled": status == "fulfilled",
            "date_updated": f"{_now()}Z",
            "date_deleted": None,
            "meta_data": self._entries(meta),
        }
        self._fulfilments[order_id][str(saved["id"])] = saved
        return 200 if existing else 201, saved

    def _entries(self, meta: Json) -> list[Json]:
        return [{"id": next(self.ids), "key": key, "value": value} for key, value in meta.items()]


def _values(entries: list[Json]) -> dict[str, Any]:
    return {entry["key"]: entry["value"] for entry in entries}


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}"


def _error(status: int, code: str | int, message: str) -> Answer:
    return status, {"code": code, "message": message, "data": {"status": status}}


_NO_ROUTE = _error(404, "rest_no_route", "No route was found matching the URL and request method.")
