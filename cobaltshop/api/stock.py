import django_filters as filters
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from cobaltshop.api import bodies, replies
from cobaltshop.api.views import Resource, act_of, move, read
from cobaltshop.workflows import stock
from stock.models import Card, Delivery
from workshop.models import Role


class CardFilter(filters.FilterSet):  # type: ignore[misc]
    status = filters.ChoiceFilter(choices=Card.Status.choices)
    serial = filters.CharFilter(lookup_expr="iexact")


class Cards(ListModelMixin, RetrieveModelMixin, Resource):
    reads, writes = None, Role.BUILDER
    queryset = Card.objects.all()
    serializer_class = replies.Card
    filterset_class = CardFilter

    @extend_schema(request=bodies.NewCard)
    def create(self, request: Request) -> Response:
        """Receives one card. It goes to the first build that is waiting for one."""
        act, values = read(bodies.NewCard, request)
        [card] = stock.receive_cards([values["serial"]], act, delivery_id=values.get("delivery"))
        return self.reply(card.pk, 201)

    def destroy(self, request: Request, pk: str) -> Response:
        """Strikes off a card that was entered by mistake."""
        stock.strike_off_card(int(pk), act_of(request))
        return Response(status=204)

    serial = move("serial", stock.correct_serial, "Corrects a mistyped serial.", bodies.Serial)
    forget_uuid = move("forget-uuid", stock.forget_uuid, "Voids its checks too.", bodies.Reason)
    quarantine = move("quarantine", stock.quarantine_card, "It is faulty.", bodies.Reason)
    send_back = move("send-back", stock.return_card, "From quarantine to its supplier.")
    restock = move("restock", stock.restock_card, "It is good after all.", bodies.Reason)
    take_out = move("take-out", stock.take_out_card, "It is out of its cancelled machine.")


class Deliveries(ListModelMixin, RetrieveModelMixin, Resource):
    reads, writes = None, Role.SALES
    queryset = Delivery.objects.all()
    serializer_class = replies.Delivery

    @extend_schema(request=bodies.NewDelivery)
    def create(self, request: Request) -> Response:
        """Records cards on order, which the plan then counts on."""
        act, values = read(bodies.NewDelivery, request)
        return self.reply(stock.save_delivery(None, act, changes=values).pk, 201)

    @extend_schema(request=bodies.DeliveryChange)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Replans. Customers whose dates slip are told after 30 minutes."""
        act, values = read(bodies.DeliveryChange, request)
        return self.reply(stock.save_delivery(int(pk), act, changes=values).pk)
