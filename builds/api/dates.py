"""The dates that a new order would get, and the buffers in them."""

from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from builds import serializers
from builds.queries.date_buffers import margin_rows, supplier_rows
from builds.queries.lead_time import current_lead_time
from builds.serializers import TrackRecord
from cobaltshop.api.views import Public
from orders.models import Machine
from workshop import limits
from workshop.errors import Invalid
from workshop.models import Role, Workshop


class Availability(Public):
    limit = limits.LEAD_TIMES_PER_VISITOR

    @extend_schema(
        parameters=[OpenApiParameter("machine", description="A model's slug.")],
        responses=serializers.RangeAvailability,
    )
    def get(self, request: Request) -> Response:
        """The dates for one machine confirmed now. It reserves nothing. Any page may read it."""
        lead_time = current_lead_time(timezone.now())
        as_json = serializers.Availability().to_representation
        if (asked := request.query_params.get("machine")) is not None:
            return Response(as_json(lead_time.for_machine(_slug(asked))))
        listed = (
            Machine.objects.on_sale() if request.user.is_authenticated else Machine.objects.public()
        )
        slugs = listed.values_list("slug", flat=True)
        machines = {slug: as_json(lead_time.for_machine(slug)) for slug in slugs}
        return Response(as_json(lead_time) | {"machines": machines})

    @property
    def default_response_headers(self) -> dict[str, str]:
        return {**super().default_response_headers, "Access-Control-Allow-Origin": "*"}


def _slug(asked: str) -> str:
    try:
        return Machine.slug_reader()(asked)
    except ValueError as error:
        raise Invalid({"machine": str(error)}) from None


class Margins(APIView):
    reads = Role.OWNER

    @extend_schema(responses=TrackRecord)
    def get(self, request: Request) -> Response:
        """The margins in force and each supplier's lateness. `workshop/` can fix the margins."""
        settings = Workshop.current()
        suppliers = supplier_rows(settings, timezone.localdate())
        return Response(
            TrackRecord({"margins": margin_rows(settings), "suppliers": suppliers}).data
        )
