"""Photos and files. A builder gets only those that are about a machine."""

from typing import Any

import django_filters as filters
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request

from cobaltshop.api.views import Download, Resource
from orders.models import File
from orders.queries import files
from orders.serializers import files as serializers
from workshop.models import User


class FileFilter(filters.FilterSet):  # type: ignore[misc]
    order = filters.CharFilter("order__reference")


def _seen_by(user: object) -> Any:
    return File.objects.seen_by(user) if isinstance(user, User) else File.objects.none()


class Files(ListModelMixin, Resource):
    """Those of an order include its builds', its returns' and its emails'."""

    reads = None
    queryset = File.objects.none()
    serializer_class = serializers.File
    filterset_class = FileFilter

    def get_queryset(self) -> Any:
        return _seen_by(self.request.user).select_related("order")


class Content(Download):
    reads = None

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: str) -> HttpResponse:
        """A photo comes as the shop stored it: upright, scaled down and with no location."""
        return files.response(_seen_by(request.user).get(pk=pk))
