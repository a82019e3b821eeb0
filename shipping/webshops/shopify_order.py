"""Reads what a Shopify order has had fulfilled, and what it has left."""

from dataclasses import dataclass, field
from typing import Any

from shipping.webshops.lines import Existing, Unit, machine_on_line
from shipping.webshops.shopify_api import AdminApi
from shipping.webshops.values import Fulfilment, WebshopError

# Shopify refuses a query that could cost over 1,000 points, and nested pages multiply. A location
# is known by its name, because reading its id takes another scope.
QUERY = """
query Order($id: ID!, $after: String) {
  order(id: $id) {
    fulfillments {
      id
      status
      trackingInfo { company number url }
      fulfillmentLineItems(first: 50) {
        nodes { quantity lineItem { id sku name } }
        pageInfo { hasNextPage }
      }
    }
    fulfillmentOrders(first: 5, after: $after) {
      nodes {
        id
        status
        supportedActions { action }
        assignedLocation { name }
        lineItems(first: 50) {
          nodes { id remainingQuantity lineItem { id sku name } }
          pageInfo { hasNextPage }
        }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
}
"""


@dataclass(frozen=True, kw_only=True)
class Tracked(Existing):
    company: str
    urls: tuple[str, ...]


@dataclass(frozen=True)
class OpenLine:
    """A line of a fulfilment order, which is the part of an order that one location sends."""

    fulfilment_order_id: str
    order_line_id: str
    location: str
    can_be_fulfilled: bool


@dataclass
class Order:
    fulfilments: list[Tracked] = field(default_factory=list)
    # The id in each free unit is a key of `lines`.
    free: list[Unit] = field(default_factory=list)
    lines: dict[str, OpenLine] = field(default_factory=dict)


def read_order(api: AdminApi, wanted: Fulfilment) -> Order:
    order, after = Order(), None
    while True:
        data = api.query(QUERY, id=f"gid://shopify/Order/{wanted.order_id}", after=after)
        with api.http.reading():
            if (found := data["order"]) is None:
                raise WebshopError(
                    "Shopify cannot find the order. If it is over 60 days old, the app needs the "
                    "scope read_all_orders.",
                    is_permanent=True,
                )
            page = found["fulfillmentOrders"]
            for node in page["nodes"]:
                if node["status"] not in ("CLOSED", "CANCELLED"):
                    _add_lines(order, node, wanted)
            if not page["pageInfo"]["hasNextPage"]:
                order.fulfilments = [
                    _fulfilment(node, wanted)
                    for node in found["fulfillments"]
                    if node["status"] not in ("CANCELLED", "ERROR", "FAILURE")
                ]
                return order
            after = page["pageInfo"]["endCursor"]


def _add_lines(order: Order, node: dict[str, Any], wanted: Fulfilment) -> None:
    is_ready = {"action": "CREATE_FULFILLMENT"} in node["supportedActions"]
    location = node["assignedLocation"]["name"]
    for line in _all(node["lineItems"]):
        item = line["lineItem"]
        order.lines[line["id"]] = OpenLine(node["id"], item["id"], location, is_ready)
        order.free += [Unit(line["id"], _machine(item, wanted))] * line["remainingQuantity"]


def _fulfilment(node: dict[str, Any], wanted: Fulfilment) -> Tracked:
    parcels = node["trackingInfo"]
    return Tracked(
        id=node["id"],
        units=[
            Unit(line["lineItem"]["id"], _machine(line["lineItem"], wanted))
            for line in _all(node["fulfillmentLineItems"])
            for _ in range(line["quantity"] or 0)
        ],
        numbers=tuple(parcel["number"] for parcel in parcels if parcel["number"]),
        urls=tuple(parcel["url"] for parcel in parcels if parcel["url"]),
        company=next((parcel["company"] for parcel in parcels if parcel["company"]), ""),
    )


def _machine(item: dict[str, Any], wanted: Fulfilment) -> str | None:
    return machine_on_line(wanted, item["id"], item["sku"], item["name"])


def _all(lines: dict[str, Any]) -> Any:
    if lines["pageInfo"]["hasNextPage"]:
        why = "The order has over 50 lines, so it must be fulfilled by hand in Shopify."
        raise WebshopError(why, is_permanent=True)
    return lines["nodes"]
