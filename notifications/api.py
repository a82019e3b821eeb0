"""Calls and messages."""

import django_filters as filters
from django.db.models import QuerySet
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin

from cobaltshop.api.views import Resource, workflow_route
from cobaltshop.workflows import calls
from notifications import serializers
from notifications.actions.outbox import MESSAGE
from notifications.models import Call, Message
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
