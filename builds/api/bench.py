"""The two routes that the machine under test calls, with its build's key in place of a token."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.utils import timezone
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from builds import keys, serializers
from builds.evidence.report import MAX_BODY_BYTES, parse_identity, parse_report
from cobaltshop.api.idempotency import ShopView
from cobaltshop.workflows import bench


class BenchKey(BaseAuthentication):
    """Lets nobody through without a key, and makes its build's id the request's `auth`."""

    def authenticate(self, request: Request) -> tuple[AnonymousUser, int]:
        key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        try:
            return AnonymousUser(), keys.verify(key, timezone.now())
        except ValueError as error:
            raise AuthenticationFailed(str(error)) from None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BenchKeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BenchKey
    name = "benchKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From the bench ticket."}


class FromTheBench(ShopView):
    authentication_classes = [BenchKey]
    permission_classes = [AllowAny]
    body_limit = MAX_BODY_BYTES
    repeats_safely = True

    @property
    def build_id(self) -> int:
        return int(str(self.request.auth))


class Start(FromTheBench):
    @extend_schema(request=OpenApiTypes.OBJECT, responses=serializers.Run)
    def post(self, request: Request) -> Response:
        """Checks the card and the memory, then starts or joins the build's stress test."""
        test = bench.start_run(self.build_id, parse_identity(request.data), timezone.now())
        return Response(serializers.Run(test).data)


class Report(FromTheBench):
    @extend_schema(request=OpenApiTypes.OBJECT, responses=serializers.Run)
    def post(self, request: Request) -> Response:
        """Takes samples and pieces of log, and gives the verdict so far. Repeats do no harm."""
        test = bench.record_report(self.build_id, parse_report(request.data), timezone.now())
        return Response(serializers.Run(test).data)
