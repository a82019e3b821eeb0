"""Cards, deliveries, counted parts and what to buy."""

from typing import Any

import django_filters as filters
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from cobaltshop.api.views import Resource, act_of, read
from cobaltshop.workflows import parts, stock
from orders.models.catalogue import SKU_PATTERN
from stock import models, serializers
from stock.actions.cards import CARD, DELIVERY
from stock.actions.parts import PART
from stock.models import Card, Delivery
from stock.queries import buying
from stock.queries.levels import stock_levels
from stock.serializers import BuyingAdvice, LedgerEntry, NewPart, Part, PartChange
from workshop.calendar import local_date
from workshop.models import Role, Workshop


class CardFilter(filters.FilterSet):  # type: ignore[misc]
    status = filters.ChoiceFilter(choices=Card.Status.choices)
    serial = filters.CharFilter(lookup_expr="iexact")


class Cards(ListModelMixin, RetrieveModelMixin, Resource):
    reads, writes = None, Role.BUILDER
    queryset = Card.objects.all()
    serializer_class = serializers.Card
    action_set = CARD
    filterset_class = CardFilter

    @extend_schema(request=serializers.NewCard)
    def create(self, request: Request) -> Response:
        """Receives one card. It goes to the first build that is waiting for one."""
        act, values = read(serializers.NewCard, request)
        [card] = stock.receive_cards([values["serial"]], act, delivery_id=values.get("delivery"))
        return self.reply(card.pk, 201)

    def destroy(self, request: Request, pk: str) -> Response:
        """Strikes off a card that was entered by mistake."""
        stock.strike_off_card(int(pk), act_of(request))
        return Response(status=204)


class Deliveries(ListModelMixin, RetrieveModelMixin, Resource):
    reads, writes = None, Role.SALES
    queryset = Delivery.objects.select_related("part")
    serializer_class = serializers.Delivery
    action_set = DELIVERY

    @extend_schema(request=serializers.NewDelivery)
    def create(self, request: Request) -> Response:
        """Records cards or a part on order, which the plan then counts on."""
        act, values = read(serializers.NewDelivery, request)
        part = values.pop("part", None) or ""
        return self.reply(stock.save_delivery(None, act, changes=values, part=part).pk, 201)

    @extend_schema(request=serializers.DeliveryChange)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Replans. Customers whose dates slip are told after 30 minutes."""
        act, values = read(serializers.DeliveryChange, request)
        return self.reply(stock.save_delivery(int(pk), act, changes=values).pk)


class Parts(ListModelMixin, RetrieveModelMixin, Resource):
    reads = None
    queryset = models.Part.objects.all()
    serializer_class = Part
    action_set = PART
    lookup_field = "sku"
    lookup_value_regex = SKU_PATTERN

    def get_object(self) -> Any:
        return self.get_queryset().get(sku__iexact=self.kwargs["sku"])

    def target(self) -> int:
        return int(self.get_object().pk)

    @extend_schema(request=NewPart)
    def create(self, request: Request) -> Response:
        """Starts to count a part. Name it in a model's `parts`, or as an extra's `part`."""
        act, values = read(NewPart, request)
        on_hand = values.pop("on_hand", 0)
        return self.reply(parts.add_part(act, changes=values, on_hand=on_hand).pk, 201)

    @extend_schema(request=PartChange)
    def partial_update(self, request: Request, sku: str) -> Response:
        act, changes = read(PartChange, request, partial=True)
        parts.change_part(pk := self.target(), act, changes=changes)
        return self.reply(pk)


class LedgerFilter(filters.FilterSet):  # type: ignore[misc]
    part = filters.CharFilter("part__sku", lookup_expr="iexact")


class Ledger(ListModelMixin, Resource):
    """Every change to a part's count."""

    reads = None
    queryset = models.LedgerEntry.objects.select_related("part")
    serializer_class = LedgerEntry
    filterset_class = LedgerFilter


class Buying(APIView):
    reads = None

    @extend_schema(responses=BuyingAdvice(many=True))
    def get(self, request: Request) -> Response:
        """What to order, for cards and for each counted part."""
        now = timezone.now()
        advice = buying.advice(Workshop.current(), stock_levels(local_date(now)), now)
        context = {"quoted": buying.in_open_quotes(now)}
        return Response(BuyingAdvice(advice, many=True, context=context).data)
