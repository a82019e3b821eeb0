"""The shop's settings."""

from collections.abc import Callable
from typing import Any

from django.db.models import Model
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ModelSerializer
from rest_framework.views import APIView

from cobaltshop.api.views import read
from cobaltshop.workflows import shop
from workshop import serializers as workshop_serializers
from workshop.models import Role, Workshop


class Settings(APIView):
    reads, writes = None, Role.OWNER
    serializer_class: type[ModelSerializer[Any]] = workshop_serializers.Workshop
    current: Callable[[], Model] = staticmethod(Workshop.objects.get)
    change: Callable[..., None] = staticmethod(shop.change_settings)

    def get(self, request: Request) -> Response:
        return Response(self.serializer_class(self.current()).data)

    def patch(self, request: Request) -> Response:
        """Changes the settings that are named."""
        act, changes = read(self.serializer_class, request, partial=True)
        self.change(act, changes=changes)
        return self.get(request)
