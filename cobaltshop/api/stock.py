import django_filters as filters
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from cobaltshop.admin.actions.stock import CARD, DELIVERY
from cobaltshop.api import request_serializers, response_serializers
from cobaltshop.api.views import Resource, act_of, read
from cobaltshop.workflows import stock
from stock.models import Card, Delivery
from workshop.models import Role


class CardFilter(filters.FilterSet):  # type: ignore[misc]
    status = filters.ChoiceFilter(choices=Card.Status.choices)
    serial = filters.CharFilter(lookup_expr="iexact")


class Cards(ListModelMixin, RetrieveModelMixin, Resource):
    reads, writes = None, Role.BUILDER
    queryset = Card.objects.all()
    serializer_class = response_serializers.Card
    action_set = CARD
    filterset_class = CardFilter

    @extend_schema(request=request_serializers.NewCard)
    def create(self, request: Request) -> Response:
        """Receives one card. It goes to the first build that is waiting for one."""
        act, values = read(request_serializers.NewCard, request)
        [card] = stock.receive_cards([values["serial"]], act, delivery_id=values.get("delivery"))
        return self.reply(card.pk, 201)

    def destroy(self, request: Request, pk: str) -> Response:
        """Strikes off a card that was entered by mistake."""
        stock.strike_off_card(int(pk), act_of(request))
        return Response(status=204)


class Deliveries(ListModelMixin, RetrieveModelMixin, Resource):
    reads, writes = None, Role.SALES
    queryset = Delivery.objects.select_related("part")
    serializer_class = response_serializers.Delivery
    action_set = DELIVERY

    @extend_schema(request=request_serializers.NewDelivery)
    def create(self, request: Request) -> Response:
        """Records cards or a part on order, which the plan then counts on."""
        act, values = read(request_serializers.NewDelivery, request)
        part = values.pop("part", None) or ""
        return self.reply(stock.save_delivery(None, act, changes=values, part=part).pk, 201)

    @extend_schema(request=request_serializers.DeliveryChange)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Replans. Customers whose dates slip are told after 30 minutes."""
        act, values = read(request_serializers.DeliveryChange, request)
        return self.reply(stock.save_delivery(int(pk), act, changes=values).pk)
