"""Counted parts, their ledger, and what to buy."""

from typing import Any

import django_filters as filters
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from cobaltshop.admin.actions.parts import PART
from cobaltshop.api.fields import Body, Line, Strict
from cobaltshop.api.views import Resource, read
from cobaltshop.selectors import buying
from cobaltshop.selectors.stock_levels import stock_levels
from cobaltshop.workflows import parts
from orders.models.catalogue import SKU_PATTERN
from stock import models
from stock.models.parts import MOST_ON_HAND
from workshop.calendar import local_date
from workshop.models import Workshop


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


class LedgerEntry(s.ModelSerializer[models.LedgerEntry]):
    part = s.CharField(source="part.sku")

    class Meta:
        model = models.LedgerEntry
        fields = "__all__"


class LedgerFilter(filters.FilterSet):  # type: ignore[misc]
    part = filters.CharFilter("part__sku", lookup_expr="iexact")


class Ledger(ListModelMixin, Resource):
    """Every change to a part's count."""

    reads = None
    queryset = models.LedgerEntry.objects.select_related("part")
    serializer_class = LedgerEntry
    filterset_class = LedgerFilter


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


class Buying(APIView):
    reads = None

    @extend_schema(responses=BuyingAdvice(many=True))
    def get(self, request: Request) -> Response:
        """What to order, for cards and for each counted part."""
        now = timezone.now()
        advice = buying.advice(Workshop.objects.get(), stock_levels(local_date(now)), now)
        context = {"quoted": buying.in_open_quotes(now)}
        return Response(BuyingAdvice(advice, many=True, context=context).data)
