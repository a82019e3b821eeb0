"""Calls and messages."""

import django_filters as filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from cobaltshop.api.idempotency import ShopView
from cobaltshop.api.views import Resource, read, workflow_route
from cobaltshop.workflows import calls, mail
from notifications import serializers
from notifications.actions.outbox import MESSAGE
from notifications.models import Call, Message
from orders.serializers.files import BODY_LIMIT
from workshop.models import Role


class CallFilter(filters.FilterSet):  # type: ignore[misc]
    order = filters.CharFilter("order__reference")
    reason = filters.ChoiceFilter(choices=Call.Reason.choices)
    status = filters.ChoiceFilter(method="with_status", choices=[("open", ""), ("closed", "")])

    def with_status(self, found: QuerySet[Call], name: str, value: str) -> QuerySet[Call]:
        return found.filter(closed_at__isnull=value == "open")


class Calls(ListModelMixin, RetrieveModelMixin, Resource):
    reads = writes = Role.SALES
    queryset = Call.objects.select_related("order")
    serializer_class = serializers.Call
    filterset_class = CallFilter

    # One route serves for the four buttons that end a call.
    post_resolve = workflow_route(
        "resolve",
        calls.resolve_call,
        "Records how the call went.",
        serializers.Outcome,
        Role.SALES,
    )


class MessageFilter(filters.FilterSet):  # type: ignore[misc]
    order = filters.CharFilter("order__reference")

    class Meta:
        model = Message
        fields = ["kind", "channel", "status"]


class Messages(ListModelMixin, RetrieveModelMixin, Resource):
    reads = writes = Role.SALES
    queryset = Message.objects.select_related("order").defer("html")
    serializer_class = serializers.Message
    action_set = MESSAGE
    filterset_class = MessageFilter


class Emails(ShopView):
    writes = Role.SALES
    body_limit = BODY_LIMIT
    repeats_safely = True

    @extend_schema(request=serializers.RawEmail, responses=serializers.Received)
    def post(self, request: Request) -> Response:
        """Treats one raw email as if it had come from the mailbox. A repeat changes nothing."""
        act, values = read(serializers.RawEmail, request)
        return Response(serializers.Received(mail.receive(values["file"], act.now)).data)
