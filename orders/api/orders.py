from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from billing.queries import sales
from cobaltshop.api.idempotency import key_of
from cobaltshop.api.views import Resource, act_of, read
from cobaltshop.selectors import records, search
from cobaltshop.selectors.order_reader import item_reader, order_reader
from cobaltshop.workflows import dispatching, orders, placing
from orders.actions.items import ITEM
from orders.actions.orders import ORDER
from orders.drafts import Arrival, parse_details
from orders.models import Order
from orders.serializers import requests, responses
from shipping import serializers as shipping_serializers
from workshop.models import Role

# Made once: setting up its nested fields takes longer than filling them in.
_AS_JSON = responses.Order().to_representation


class OrderFilter(filters.FilterSet):  # type: ignore[misc]
    status = filters.ChoiceFilter(choices=Order.Status.choices)
    q = filters.CharFilter(method="search", label="Anything that the admin's search box takes.")
    to_settle = filters.ChoiceFilter(choices=sales.ToSettle.choices, method="still_to_settle")

    def still_to_settle(self, found: QuerySet[Order], name: str, value: str) -> QuerySet[Order]:
        return sales.to_settle(found, value)

    def search(self, found: QuerySet[Order], name: str, value: str) -> QuerySet[Order]:
        return found.filter(pk__in=search.order_ids(value))


class Orders(ListModelMixin, RetrieveModelMixin, Resource):
    reads = writes = Role.SALES
    queryset = records.with_latest_quotes(records.orders_with_checks())
    serializer_class = responses.Order
    action_set = ORDER
    filterset_class = OrderFilter
    lookup_field = "reference"
    lookup_value_regex = "[A-Z0-9-]{1,20}"

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # A new order keeps its key for good, as its id at its source.
        self.repeats_safely = self.action == "create"
        super().initial(request, *args, **kwargs)

    def target(self) -> int:
        return Order.objects.values_list("pk", flat=True).get(reference=self.kwargs["reference"])

    def reply(self, pk: int, status: int = 200) -> Response:
        records.prefetch_checks(order := records.order(pk))
        return Response(_AS_JSON(order), status)

    @extend_schema(request=requests.NewOrder)
    def create(self, request: Request) -> Response:
        """Takes an order and assesses each machine. It joins the queue when it is confirmed."""
        draft = order_reader(needs_address=False)(request.data)
        arrival = Arrival(draft, "api", key_of(request), draft.digest())
        return self.reply(placing.place_order(arrival, act_of(request)).pk, 201)

    @extend_schema(request=requests.Details)
    def partial_update(self, request: Request, reference: str) -> Response:
        """Changes the needed-by date, the delivery, the purchase order or the notes."""
        act, details = read(requests.Details, request)
        orders.change_details(pk := self.target(), act, details=parse_details(details))
        return self.reply(pk)

    @extend_schema(request=requests.NewItem, responses={201: responses.Order})
    @action(["POST"], True, url_path="items")
    def add_item(self, request: Request, reference: str) -> Response:
        """Adds a machine to an open order, and returns the order."""
        pk, item = self.target(), item_reader()(request.data)
        placing.add_machines(pk, act_of(request), items=[item])
        return self.reply(pk, 201)

    @extend_schema(request=shipping_serializers.Parcels)
    @action(["POST"], True, url_path="dispatch", writes=Role.BUILDER)
    def send_off(self, request: Request, reference: str) -> Response:
        """Dispatches every ready machine, as one shipment. A builder is told only of the builds."""
        act, values = read(shipping_serializers.Parcels, request)
        dispatching.dispatch_order(pk := self.target(), act, **values)
        reply = self.reply(pk)
        if not request.user.sells:  # type: ignore[union-attr]
            items = [{"build": item["build"]} for item in reply.data["items"]]
            reply.data = {"reference": reference, "status": reply.data["status"], "items": items}
        return reply


class Items(RetrieveModelMixin, Resource):
    """One machine of an order."""

    reads = writes = Role.SALES
    queryset = records.items()
    serializer_class = responses.Item
    action_set = ITEM
