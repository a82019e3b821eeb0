"""What the API's views have in common."""

from collections.abc import Callable
from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework.viewsets import GenericViewSet

from cobaltshop.api.bodies import body_of
from cobaltshop.api.fields import Strict
from cobaltshop.api.idempotency import ShopView
from cobaltshop.api.parsers import BODY_LIMIT
from cobaltshop.api.permissions import VisitorThrottle
from workshop.acts import Act
from workshop.declarations.action import ActionSet
from workshop.declarations.action_forms import ActionForm
from workshop.models import Role


def read(
    body: type[serializers.Serializer[Any]], request: Request, *, partial: bool = False
) -> tuple[Act, dict[str, Any]]:
    """The act, and the rest of the body as a workflow's keyword arguments."""
    given = body(data=request.data, partial=partial)
    given.is_valid(raise_exception=True)
    values = dict(given.validated_data)
    return act_of(request, values.pop("version", None)), values


def act_of(request: Request, version: int | None = None) -> Act:
    return Act(request.user.get_username(), timezone.now(), version)


class Resource(ShopView, GenericViewSet[Any]):
    reads: Role | None = Role.OWNER
    writes: Role | None = Role.OWNER
    body_limit = BODY_LIMIT
    lookup_value_regex = "[0-9]{1,18}"
    # Each of its actions that has a route gets it here, under the record's address.
    action_set: ActionSet[Any] | None = None

    def __init_subclass__(cls) -> None:
        for each in cls.action_set.actions if cls.action_set else []:
            if route := each.route:
                body = route.body or each.form or ActionForm
                view = workflow_route(
                    route.path or each.name,
                    each.workflow,
                    route.summary,
                    body_of(body) if issubclass(body, ActionForm) else body,
                    each.role,
                    route.body_limit or BODY_LIMIT,
                )
                setattr(cls, view.__name__, view)

    def target(self) -> int:
        """The id of the record in the address."""
        return int(self.kwargs["pk"])

    def reply(self, pk: int, status: int = 200) -> Response:
        """The record as it stands once the workflow has committed."""
        return Response(self.get_serializer(self.get_queryset().get(pk=pk)).data, status)


def workflow_route(
    path: str,
    workflow: Callable[..., object],
    summary: str,
    body: type[serializers.Serializer[Any]],
    role: Role | None,
    body_limit: int = BODY_LIMIT,
) -> Any:
    """A POST route that passes its body to one workflow and returns the record."""

    def post(self: Resource, request: Request, **_: str) -> Response:
        act, values = read(body, request)
        pk = self.target()
        workflow(pk, act, **values)
        return self.reply(pk)

    # Without the prefix, `dispatch` would replace the method that routes every request.
    post.__name__, post.__doc__ = f"post_{path.replace('-', '_')}", summary
    routed = action(
        ["POST"], True, url_path=path, url_name=path, writes=role, body_limit=body_limit
    )(post)
    return extend_schema(request=body)(routed)


class IgnoreAcceptHeader(DefaultContentNegotiation):
    """A caller who accepts only PDF or CSV must still get the file, and refusals are JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Download(APIView):
    content_negotiation_class = IgnoreAcceptHeader

    def asked(self, shape: type[Strict]) -> dict[str, Any]:
        given = shape(data=self.request.query_params.dict())
        given.is_valid(raise_exception=True)
        return dict(given.validated_data)


class Public(ShopView):
    repeats_safely = True
    permission_classes = [AllowAny]
    throttle_classes = [VisitorThrottle]
