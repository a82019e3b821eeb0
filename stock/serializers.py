"""What the API takes and returns."""

from typing import Any

from django.utils import timezone
from rest_framework import serializers as s

from cobaltshop.api.fields import Body, Line, Optional, SellersOnly, Strict, Text, amount
from stock import models
from stock import models as stock
from stock.models.parts import MOST_ON_HAND
from stock.queries import buying
from workshop.calendar import local_date


class Serial(Strict):
    serial = Text(max_length=200)


class NewCard(Serial):
    delivery = s.IntegerField(required=False, allow_null=True, min_value=1)


class CardDelivery(Strict):
    delivery = s.IntegerField(source="delivery_id", allow_null=True, min_value=1)


class CardCost(Strict):
    cost = amount(allow_null=True, help_text="Before VAT. Null for the cost on its delivery.")


class NewDelivery(Strict):
    part = Optional(
        max_length=30, allow_null=True, help_text="A SKU. Without it, this is of cards."
    )
    supplier = Text(max_length=100)
    quantity = s.IntegerField(min_value=1, max_value=10_000)
    expected_date = s.DateField()
    unit_cost = amount(required=False, allow_null=True, help_text="Of each, before VAT.")


class DeliveryChange(Body):
    supplier = Text(max_length=100, required=False)
    quantity = s.IntegerField(min_value=1, max_value=10_000, required=False)
    expected_date = s.DateField(required=False)
    unit_cost = amount(required=False, allow_null=True)
    cancelled = s.BooleanField(required=False, help_text="No more will come.")


class StockTake(Body):
    reason = Text()
    on_hand = s.IntegerField(min_value=0, max_value=MOST_ON_HAND, help_text="Set aside or not.")


class Card(s.Serializer[stock.Card]):
    id = s.IntegerField()
    serial = s.CharField()
    status = s.ChoiceField(stock.Card.Status.values)
    item = s.IntegerField(source="item_id", allow_null=True)
    delivery = s.IntegerField(source="delivery_id", allow_null=True)
    received_at = s.DateTimeField()
    is_used = s.BooleanField(help_text="A customer has had it.")
    cost = SellersOnly()


class Delivery(s.Serializer[stock.Delivery]):
    id = s.IntegerField()
    version = s.IntegerField()
    supplier = s.CharField()
    part = s.CharField(source="part.sku", allow_null=True, help_text="Null for cards.")
    quantity = s.IntegerField()
    received = s.IntegerField()
    expected_date = s.DateField()
    unit_cost = SellersOnly()
    cancelled = s.BooleanField()
    status = s.SerializerMethodField(
        help_text="`due`, `overdue`, `received`, `short`, `cancelled`."
    )

    def get_status(self, delivery: stock.Delivery) -> str:
        return delivery.status(local_date(timezone.now()))


class Part(s.ModelSerializer[models.Part]):
    class Meta:
        model = models.Part
        exclude = ["id"]


class PartFields(Strict):
    name = Line(max_length=60)
    lead_days = s.IntegerField(
        required=False, min_value=0, max_value=250, help_text="Working days."
    )


class NewPart(PartFields):
    sku = Line(max_length=30)
    on_hand = s.IntegerField(required=False, min_value=0, max_value=MOST_ON_HAND)


class PartChange(Body, PartFields):
    retired = s.BooleanField(required=False, help_text="It is no longer counted.")


class LedgerEntry(s.ModelSerializer[models.LedgerEntry]):
    part = s.CharField(source="part.sku")

    class Meta:
        model = models.LedgerEntry
        fields = "__all__"


class BuyingAdvice(s.Serializer[Any]):
    part = s.CharField(source="part.sku", allow_null=True, help_text="Null for cards.")
    name = s.CharField()
    on_hand = s.IntegerField(source="cover.on_hand")
    needed = s.IntegerField(source="cover.needed", help_text="By confirmed machines.")
    due = s.IntegerField(source="cover.total_due")
    weekly_use = s.FloatField(source="cover.weekly_use")
    weeks_of_cover = s.FloatField(source="cover.weeks", allow_null=True)
    in_open_quotes = s.SerializerMethodField()
    lead_days = s.IntegerField(source="cover.lead_days")
    order_now = s.IntegerField(source="cover.order_now")
    runs_out = s.BooleanField(source="cover.runs_out", help_text="Before a new order would come.")

    def get_in_open_quotes(self, advice: buying.Advice) -> int:
        return int(self.context["quoted"][advice.sku])
