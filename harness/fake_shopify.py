"""A fake of Shopify's Admin API on loopback."""

import json
import secrets
from typing import Any
from urllib.parse import parse_qsl

from graphql import build_schema, graphql_sync

from harness.fake_webshop import Answer, FakeWebshop, Json, Request, Shown

# These have the names and types that Shopify's schema gives them, so a wrong query is refused.
SCHEMA = build_schema("""
scalar URL
enum FulfillmentStatus { SUCCESS CANCELLED ERROR FAILURE }
enum FulfillmentOrderStatus { OPEN IN_PROGRESS CANCELLED INCOMPLETE CLOSED SCHEDULED ON_HOLD }
enum FulfillmentOrderAction { CREATE_FULFILLMENT HOLD RELEASE_HOLD }
type PageInfo { hasNextPage: Boolean! endCursor: String }
type UserError { field: [String!] message: String! }
type LineItem { id: ID! sku: String name: String! title: String! }
type Order {
  id: ID!
  fulfillments: [Fulfillment!]!
  fulfillmentOrders(first: Int, after: String): FulfillmentOrderConnection!
}
type Fulfillment {
  id: ID!
  status: FulfillmentStatus!
  trackingInfo: [FulfillmentTrackingInfo!]!
  fulfillmentLineItems(first: Int, after: String): FulfillmentLineItemConnection!
}
type FulfillmentTrackingInfo { company: String number: String url: URL }
type FulfillmentLineItem { quantity: Int lineItem: LineItem! }
type FulfillmentLineItemConnection { nodes: [FulfillmentLineItem!]! pageInfo: PageInfo! }
type FulfillmentOrder {
  id: ID!
  status: FulfillmentOrderStatus!
  supportedActions: [FulfillmentOrderSupportedAction!]!
  assignedLocation: FulfillmentOrderAssignedLocation!
  lineItems(first: Int, after: String): FulfillmentOrderLineItemConnection!
}
type FulfillmentOrderConnection { nodes: [FulfillmentOrder!]! pageInfo: PageInfo! }
type FulfillmentOrderSupportedAction { action: FulfillmentOrderAction! }
type FulfillmentOrderAssignedLocation { name: String! }
type FulfillmentOrderLineItem { id: ID! remainingQuantity: Int! lineItem: LineItem! }
type FulfillmentOrderLineItemConnection { nodes: [FulfillmentOrderLineItem!]! pageInfo: PageInfo! }
input FulfillmentTrackingInput {
  company: String number: String numbers: [String!] url: URL urls: [URL!]
}
input FulfillmentOrderLineItemInput { id: ID! quantity: Int! }
input FulfillmentOrderLineItemsInput {
  fulfillmentOrderId: ID!
  fulfillmentOrderLineItems: [FulfillmentOrderLineItemInput!]
}
input FulfillmentInput {
  lineItemsByFulfillmentOrder: [FulfillmentOrderLineItemsInput!]!
  trackingInfo: FulfillmentTrackingInput
  notifyCustomer: Boolean
}
type FulfillmentCreatePayload { fulfillment: Fulfillment userErrors: [UserError!]! }
type FulfillmentCancelPayload { fulfillment: Fulfillment userErrors: [UserError!]! }
type FulfillmentTrackingInfoUpdatePayload { fulfillment: Fulfillment userErrors: [UserError!]! }
type AccessScope { handle: String! }
type AppInstallation { accessScopes: [AccessScope!]! }
type Query { order(id: ID!): Order, currentAppInstallation: AppInstallation! }
type Mutation {
  fulfillmentCreate(fulfillment: FulfillmentInput!): FulfillmentCreatePayload
  fulfillmentCancel(id: ID!): FulfillmentCancelPayload
  fulfillmentTrackingInfoUpdate(
    fulfillmentId: ID!, trackingInfoInput: FulfillmentTrackingInput!, notifyCustomer: Boolean
  ): FulfillmentTrackingInfoUpdatePayload
}
""")


class FakeShopify(FakeWebshop):
    """More behaviours: "expire" ends every token that was issued, and "deny" lacks a scope."""

    CLIENT_ID, CLIENT_SECRET = "fake-shopify-id", "fake-shopify-secret"
    ACCESS_TOKEN = "fake-shopify-token"

    def __init__(self) -> None:
        super().__init__()
        self.tokens: list[str] = []
        self.scopes = ["read_orders", "write_merchant_managed_fulfillment_orders"]
        self.objects: dict[str, Json] = {}
        self.settings = {
            "SHOPIFY_STORE_URL": self.url,
            "SHOPIFY_CLIENT_ID": self.CLIENT_ID,
            "SHOPIFY_CLIENT_SECRET": self.CLIENT_SECRET,
        }

    def add_order(self, webhook_body: Json, locations: dict[str, str] | None = None) -> None:
        """`locations` gives the location of any SKU that is not at the workshop."""
        with self.lock:
            order: Json = {"id": _order_gid(webhook_body["id"]), "fulfillments": [], "parts": []}
            order["fulfillmentOrders"] = _connection(order["parts"])
            self.objects[order["id"]] = order
            placed: dict[str, list[tuple[Json, int]]] = {}
            for line in webhook_body["line_items"]:
                item = {name: line[name] for name in ("sku", "name", "title")}
                item["id"] = f"gid://shopify/LineItem/{line['id']}"
                location = (locations or {}).get(line["sku"], "Workshop")
                placed.setdefault(location, []).append((item, line["current_quantity"]))
            for location, items in placed.items():
                part = self._add_part(order, location, items)
                if webhook_body["cancelled_at"]:
                    _set_status(part, "CLOSED")

    def fulfilments(self, order_id: int | str) -> list[Shown]:
        with self.lock:
            return [
                Shown(
                    _by_sku(each["lines"]),
                    [parcel["number"] for parcel in each["trackingInfo"] if parcel["number"]],
                    next((parcel["company"] or "" for parcel in each["trackingInfo"]), ""),
                )
                for each in self.objects[_order_gid(order_id)]["fulfillments"]
                if each["status"] == "SUCCESS"
            ]

    def fulfil_by_hand(self, order_id: int | str, lines: dict[str, int], number: str = "") -> None:
        with self.lock:
            taken = [
                (line, lines[line["lineItem"]["sku"]])
                for part in self.objects[_order_gid(order_id)]["parts"]
                for line in part["lines"]
                if line["lineItem"]["sku"] in lines and line["remainingQuantity"]
            ]
            self._fulfil(taken, {"number": number})

    def hold(self, order_id: int | str) -> None:
        with self.lock:
            for part in self.objects[_order_gid(order_id)]["parts"]:
                _set_status(part, "ON_HOLD")

    def is_write(self, request: Request) -> bool:
        return "mutation" in request.body

    def answer(self, request: Request, behaviour: str) -> Answer:
        if behaviour == "expire":
            self.tokens.clear()
        if request.path == "/admin/oauth/access_token":
            return (429, "") if behaviour == "throttle" else self._issue_token(request)
        if request.path != "/admin/api/2026-10/graphql.json":
            return 404, {"errors": "Not Found"}
        if request.headers.get("X-Shopify-Access-Token") not in (self.ACCESS_TOKEN, *self.tokens):
            return 401, {"errors": "[API] Invalid API key or access token"}
        if behaviour == "throttle":
            error = {"message": "Throttled", "extensions": {"code": "THROTTLED"}}
            return 200, {"errors": [error], **_cost(spent=None, available=30)}
        if behaviour == "deny":
            error = {"message": "Access denied", "extensions": {"code": "ACCESS_DENIED"}}
            return 200, {"errors": [error], "data": None, **_cost()}
        root = {
            "currentAppInstallation": {"accessScopes": [{"handle": each} for each in self.scopes]},
            "order": lambda _, id: self.objects.get(id),
            "fulfillmentCreate": self._create,
            "fulfillmentCancel": self._cancel,
            "fulfillmentTrackingInfoUpdate": self._amend,
        }
        sent = json.loads(request.body)
        result = graphql_sync(SCHEMA, sent["query"], root, variable_values=sent.get("variables"))
        return 200, {name: part for name, part in result.formatted.items() if part} | _cost()

    def _issue_token(self, request: Request) -> Answer:
        if dict(parse_qsl(request.body)) != {
            "grant_type": "client_credentials",
            "client_id": self.CLIENT_ID,
            "client_secret": self.CLIENT_SECRET,
        }:
            return 400, "<html><title>400 - Oauth error invalid_request</title></html>"
        self.tokens.append(secrets.token_hex(16))
        scope = "read_orders,write_merchant_managed_fulfillment_orders"
        return 200, {"access_token": self.tokens[-1], "scope": scope, "expires_in": 86399}

    def _new(self, kind: str, **fields: Any) -> Json:
        made = {"id": f"gid://shopify/{kind}/{next(self.ids)}", **fields}
        self.objects[made["id"]] = made
        return made

    def _add_part(self, order: Json, location: str, items: list[tuple[Json, int]]) -> Json:
        """A part is what Shopify calls a fulfillment order."""
        part = self._new("FulfillmentOrder", order=order, assignedLocation={"name": location})
        part["lines"] = [
            self._new("FulfillmentOrderLineItem", part=part, lineItem=item, remainingQuantity=left)
            for item, left in items
        ]
        part["lineItems"] = _connection(part["lines"])
        _set_status(part, "OPEN")
        order["parts"].append(part)
        return part

    def _create(self, _: object, fulfillment: Json) -> Json:
        taken: list[tuple[Json, int]] = []
        for entry in fulfillment["lineItemsByFulfillmentOrder"]:
            part = self.objects.get(entry["fulfillmentOrderId"], {})
            if part.get("status") not in ("OPEN", "IN_PROGRESS"):
                return _user_error("The fulfillment order cannot be fulfilled.")
            left = {line["id"]: line["remainingQuantity"] for line in part["lines"]}
            everything = [{"id": id, "quantity": n} for id, n in left.items() if n]
            for asked in entry.get("fulfillmentOrderLineItems") or everything:
                if not 0 < asked["quantity"] <= left.get(asked["id"], 0):
                    return _user_error("Invalid fulfillment order line item quantity requested.")
                taken.append((self.objects[asked["id"]], asked["quantity"]))
        if len({line["part"]["assignedLocation"]["name"] for line, _ in taken}) != 1:
            return _user_error("The fulfillment orders must be at one location.")
        if fulfillment.get("notifyCustomer"):
            self.emails.append("Shipping confirmation")
        made = self._fulfil(taken, fulfillment.get("trackingInfo") or {})
        return {"fulfillment": made, "userErrors": []}

    def _fulfil(self, taken: list[tuple[Json, int]], tracking: Json) -> Json:
        for line, quantity in taken:
            line["remainingQuantity"] -= quantity
            is_done = not any(each["remainingQuantity"] for each in line["part"]["lines"])
            _set_status(line["part"], "CLOSED" if is_done else "IN_PROGRESS")
        lines = [{"lineItem": line["lineItem"], "quantity": n, "from": line} for line, n in taken]
        made = self._new("Fulfillment", status="SUCCESS", trackingInfo=_parcels(tracking))
        made |= {"lines": lines, "fulfillmentLineItems": _connection(lines)}
        taken[0][0]["part"]["order"]["fulfillments"].append(made)
        return made

    def _amend(self, _: object, **sent: Any) -> Json:
        if (found := self.objects.get(sent["fulfillmentId"], {})).get("status") != "SUCCESS":
            return _user_error("Fulfillment does not exist.")
        if sent.get("notifyCustomer"):
            self.emails.append("Shipping update")
        found["trackingInfo"] = _parcels(sent["trackingInfoInput"])
        return {"fulfillment": found, "userErrors": []}

    def _cancel(self, _: object, id: str) -> Json:
        if (found := self.objects.get(id, {})).get("status") != "SUCCESS":
            return _user_error("Fulfillment cannot be cancelled.")
        found["status"] = "CANCELLED"
        # A closed fulfillment order stays closed, and its items go into a new one.
        reopened = []
        for line in found["lines"]:
            part = line["from"]["part"]
            if part["status"] == "CLOSED":
                reopened.append((line["lineItem"], line["quantity"]))
            else:
                line["from"]["remainingQuantity"] += line["quantity"]
        if reopened:
            self._add_part(part["order"], part["assignedLocation"]["name"], reopened)
        return {"fulfillment": found, "userErrors": []}


def _order_gid(order_id: int | str) -> str:
    return f"gid://shopify/Order/{order_id}"


def _connection(nodes: list[Json]) -> Any:
    def page(_: object, first: int, after: str | None = None) -> Json:
        start = int(after or 0)
        info = {"hasNextPage": start + first < len(nodes), "endCursor": str(start + first)}
        return {"nodes": nodes[start : start + first], "pageInfo": info}

    return page


def _set_status(part: Json, status: str) -> None:
    actions = {"CLOSED": [], "ON_HOLD": ["RELEASE_HOLD"]}.get(
        status, ["CREATE_FULFILLMENT", "HOLD"]
    )
    part |= {"status": status, "supportedActions": [{"action": action} for action in actions]}


def _parcels(tracking: Json) -> list[Json]:
    numbers = tracking.get("numbers") or [tracking.get("number") or None]
    urls = dict(enumerate(tracking.get("urls") or [tracking.get("url")]))
    parcels = [
        {"company": tracking.get("company"), "number": number, "url": urls.get(position)}
        for position, number in enumerate(numbers)
    ]
    return [parcel for parcel in parcels if any(parcel.values())]


def _by_sku(lines: list[Json]) -> dict[str, int]:
    totals: dict[str, int] = {}
    for line in lines:
        sku = line["lineItem"]["sku"] or line["lineItem"]["name"]
        totals[sku] = totals.get(sku, 0) + line["quantity"]
    return totals


def _user_error(message: str) -> Json:
    return {"fulfillment": None, "userErrors": [{"field": ["fulfillment"], "message": message}]}


def _cost(spent: int | None = 12, available: int = 1988) -> Json:
    status = {"maximumAvailable": 2000.0, "currentlyAvailable": available, "restoreRate": 100.0}
    cost = {"requestedQueryCost": 730, "actualQueryCost": spent, "throttleStatus": status}
    return {"extensions": {"cost": cost}}
