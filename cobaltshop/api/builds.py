import django_filters as filters
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from builds.evidence.logs import MAX_LOG_BYTES
from builds.models import StressTest
from builds.stages import Stage
from cobaltshop.api import bodies, replies
from cobaltshop.api.views import Resource, move, read
from cobaltshop.progress import records
from cobaltshop.workflows import bench, building, checking, dispatching, stock
from workshop.models import Role


class BuildFilter(filters.FilterSet):  # type: ignore[misc]
    stage = filters.ChoiceFilter(choices=[(stage.value, stage.label) for stage in Stage])
    order = filters.CharFilter("item__order__reference")


class Builds(ListModelMixin, RetrieveModelMixin, Resource):
    reads, writes = None, Role.BUILDER
    queryset = records.builds_with_checks()
    serializer_class = replies.Build
    filterset_class = BuildFilter

    start = move("start", building.start, "Starts assembly. It needs a card and no hold.")
    assembled = move("assembled", building.finish_assembly, "Moves it on to the memory check.")
    memory_check = move(
        "memory-check", checking.check_memory, "A pass moves it on to its test.", bodies.Memory
    )
    stress_tests = move("stress-tests", checking.start_test, "Starts a 24-hour run.", bodies.Bench)
    pack = move("pack", building.pack, "Records the final check, and makes it ready.")
    delivered = move("delivered", dispatching.mark_delivered, "Records its arrival.")
    correct_tracking = move(
        "correct-tracking", dispatching.correct_tracking, "Tells the customer too.", bodies.Parcel
    )
    hold = move("hold", building.hold, "Stops new work on it.", bodies.Reason, writes=None)
    release = move("release", building.release, "Lifts a staff hold.", bodies.Reason, writes=None)
    swap_card = move("swap-card", stock.swap_card, "Quarantines its card.", bodies.Reason)
    swap_part = move("swap-part", building.swap_part, "Voids its checks.", bodies.Reason)
    pass_card_on = move("pass-card-on", stock.pass_card_on, "From a held build.", writes=None)
    undo = move("undo", building.undo, "Goes back one stage.", bodies.Reason)
    # Under its own name, this would replace the method that routes every request.
    send_off = move(
        "dispatch", dispatching.dispatch, "Tells the customer.", bodies.Parcel, name="send_off"
    )


class StressTests(RetrieveModelMixin, Resource):
    reads, writes = None, Role.BUILDER
    queryset = StressTest.objects.all()
    serializer_class = replies.StressTest

    @extend_schema(request=bodies.TestResult, responses=replies.Build)
    @action(["POST"], True)
    def result(self, request: Request, pk: str) -> Response:
        """Enters a result by hand. A pass is refused before 24 hours, or against the evidence."""
        act, values = read(bodies.TestResult, request)
        checking.record_result(int(pk), act, **values)
        return Response(replies.Build(records.builds_with_checks().get(tests=int(pk))).data)

    @extend_schema(request=bodies.NewLog, responses=replies.Log)
    # JSON's escapes make a log longer than it is.
    @action(["POST"], True, body_limit=2 * MAX_LOG_BYTES)
    def logs(self, request: Request, pk: str) -> Response:
        """Adds a tool's output, of up to 10 MB. A fault in it fails the run."""
        act, values = read(bodies.NewLog, request)
        return Response(replies.Log(bench.add_log(int(pk), act, **values)).data)
