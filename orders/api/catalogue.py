"""The models and the extras that the shop sells."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from cobaltshop.api.views import Resource, read
from cobaltshop.workflows import catalogue
from orders import models
from orders.models.catalogue import SKU_PATTERN
from orders.serializers.goods import (
    Extra,
    ExtraChange,
    Machine,
    MachineChange,
    NewExtra,
    NewMachine,
)
from workshop.models import Role


class Machines(ListModelMixin, RetrieveModelMixin, Resource):
    reads = Role.SALES
    queryset = models.Machine.objects.prefetch_related("part_uses__part")
    serializer_class = Machine
    lookup_field = "slug"
    lookup_value_regex = "[A-Za-z0-9_-]{1,50}"

    @extend_schema(request=NewMachine)
    def create(self, request: Request) -> Response:
        """Adds a model to the range."""
        act, values = read(NewMachine, request)
        parts = values.pop("parts", None)
        return self.reply(catalogue.add_machine(act, changes=values, parts=parts).pk, 201)

    @extend_schema(request=MachineChange)
    def partial_update(self, request: Request, slug: str) -> Response:
        """Changes or retires a model. Orders and quotes keep their prices."""
        act, changes = read(MachineChange, request, partial=True)
        options = {
            name: changes.pop(name) for name in ("unstarted_too", "parts") if name in changes
        }
        catalogue.change_machine(pk := self.get_object().pk, act, changes=changes, **options)
        return self.reply(pk)


class Extras(ListModelMixin, RetrieveModelMixin, Resource):
    reads = Role.SALES
    queryset = models.Extra.objects.prefetch_related("part_uses__part")
    serializer_class = Extra
    lookup_field = "sku"
    lookup_value_regex = SKU_PATTERN

    def get_object(self) -> Any:
        return self.get_queryset().get(sku__iexact=self.kwargs["sku"])

    @extend_schema(request=NewExtra)
    def create(self, request: Request) -> Response:
        act, values = read(NewExtra, request)
        part = values.pop("part", None)
        return self.reply(catalogue.add_extra(act, changes=values, part=part).pk, 201)

    @extend_schema(request=ExtraChange)
    def partial_update(self, request: Request, sku: str) -> Response:
        """Changes or retires an extra. Machines that have it keep its name and price."""
        act, changes = read(ExtraChange, request, partial=True)
        part = changes.pop("part", None)
        catalogue.change_extra(pk := self.get_object().pk, act, changes=changes, part=part)
        return self.reply(pk)
