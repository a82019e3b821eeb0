import django_filters as filters
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from builds import serializers
from builds.actions.builds import BUILD
from builds.evidence.logs import MAX_LOG_BYTES
from builds.models import PassMarks, StressTest
from builds.stages import Stage
from cobaltshop.api.bodies import body_of
from cobaltshop.api.views import Resource, read
from cobaltshop.selectors import records
from cobaltshop.workflows import bench, checking, returns, shop
from returns.actions.returns import NewReturnForm
from returns.serializers import Return
from workshop.api import Settings
from workshop.models import Role


class BuildFilter(filters.FilterSet):  # type: ignore[misc]
    stage = filters.ChoiceFilter(choices=[(stage.value, stage.label) for stage in Stage])
    order = filters.CharFilter("item__order__reference")


class Builds(ListModelMixin, RetrieveModelMixin, Resource):
    reads, writes = None, Role.BUILDER
    queryset = records.builds_with_checks()
    serializer_class = serializers.Build
    action_set = BUILD
    filterset_class = BuildFilter

    @extend_schema(request=body_of(NewReturnForm), responses={201: Return})
    @action(["POST"], True, url_path="returns", writes=Role.SALES)
    def book_return(self, request: Request, pk: str) -> Response:
        """Books a return on a machine that has left, and tells the customer."""
        act, values = read(body_of(NewReturnForm), request)
        booked = returns.book(int(pk), act, **values)
        return Response(Return(booked, context={"request": request}).data, 201)


class StressTests(RetrieveModelMixin, Resource):
    reads, writes = None, Role.BUILDER
    queryset = StressTest.objects.all()
    serializer_class = serializers.StressTest

    @extend_schema(request=serializers.TestResult, responses=serializers.Build)
    @action(["POST"], True)
    def result(self, request: Request, pk: str) -> Response:
        """Enters a result by hand. A pass is refused before 24 hours, or against the evidence."""
        act, values = read(serializers.TestResult, request)
        checking.record_result(int(pk), act, **values)
        return Response(serializers.Build(records.builds_with_checks().get(tests=int(pk))).data)

    @extend_schema(request=serializers.NewLog, responses=serializers.Log)
    # JSON's escapes make a log longer than it is.
    @action(["POST"], True, body_limit=2 * MAX_LOG_BYTES)
    def logs(self, request: Request, pk: str) -> Response:
        """Adds a tool's output, of up to 10 MB. A fault in it fails the run."""
        act, values = read(serializers.NewLog, request)
        return Response(serializers.Log(bench.add_log(int(pk), act, **values)).data)


class Thresholds(Settings):
    serializer_class = serializers.PassMarks
    current = staticmethod(PassMarks.current)
    change = staticmethod(shop.change_pass_marks)
