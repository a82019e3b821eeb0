"""What the API takes and returns."""

from typing import Any

from rest_framework import serializers as s

from builds import models
from builds import models as builds
from builds.evidence.findings import Outcome
from builds.evidence.logs import TOOLS
from builds.stages import Stage
from cobaltshop.api.fields import BlankAsNull, Body, Optional, Strict, Text


class Hold(Body):
    reason = Text()
    until = s.DateField(
        required=False, allow_null=True, help_text="Work goes on from that morning."
    )


class EndOfHold(Body):
    until = s.DateField(allow_null=True)


class PartSwap(Body):
    reason = Text()
    part = Optional(max_length=30, help_text="Its SKU, if it is counted. Another is taken for it.")
    again = s.BooleanField(required=False, help_text="The one that was just taken is faulty too.")


class Memory(Body):
    installed_gb = s.IntegerField(required=False, min_value=1, max_value=4096)
    speed_mts = s.IntegerField(required=False, min_value=1, max_value=20_000)
    dmidecode = s.CharField(required=False, max_length=200_000)


class Bench(Body):
    bench = s.IntegerField(required=False, min_value=1, help_text="Else any that is free.")


class TestResult(Body):
    passed = s.BooleanField()
    interrupted = s.BooleanField(required=False, help_text="It did not fail: it was cut short.")
    note = Optional()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        passed, interrupted = attrs.pop("passed"), attrs.pop("interrupted", False)
        if passed and interrupted:
            raise s.ValidationError({"interrupted": "An interrupted test cannot pass."})
        results = models.StressTest.Result
        otherwise = results.INTERRUPTED if interrupted else results.FAILED
        return attrs | {"result": results.PASSED if passed else otherwise}


class ToolOutput(s.CharField):
    """Kept as it came. A crash leaves NULs in a log, and that log is the one that matters."""

    def run_validation(self, data: Any = s.empty) -> str:
        if not isinstance(data, str):
            raise s.ValidationError("Give the tool's output, as text.")
        return data


class NewLog(Body):
    tool = s.ChoiceField(TOOLS)
    text = ToolOutput()


class Packing(Body):
    extras_fitted = s.BooleanField(
        required=False, help_text="Must be true for a machine with extras or a workshop note."
    )


class ChangeRead(Body):
    parts_change = s.BooleanField(help_text="If so, it is assembled and checked again.")


class FittedCard(Body):
    serial = Text(max_length=200)
    used = s.BooleanField(
        required=False, help_text="Must be true for a card that a customer has had."
    )


class Availability(s.Serializer[Any]):
    estimated_dispatch_date = s.DateField(allow_null=True)
    promised_dispatch_date = s.DateField(allow_null=True)
    reason = s.CharField(help_text="What delays it, if anything does.")


class RangeAvailability(Availability):
    """Unless a model was asked for, the dates are those of the slowest."""

    machines = s.DictField(child=Availability(), required=False, help_text="Each model's, by slug.")


class Finding(s.Serializer[Any]):
    check = s.CharField()
    outcome = s.CharField(help_text="`clean`, `failed` or `incomplete`.")
    seen = s.CharField()
    expected = s.CharField()
    text = s.CharField()


class MemoryCheck(s.Serializer[builds.MemoryCheck]):
    result = s.CharField(help_text="`passed`, `failed` or `incomplete`.")
    findings = Finding(many=True)
    profile = s.CharField()
    by_hand = s.BooleanField()
    checked_at = s.DateTimeField()


class StressTest(s.Serializer[builds.StressTest]):
    id = s.IntegerField()
    bench = s.IntegerField()
    started_at = s.DateTimeField()
    ends_at = s.DateTimeField()
    result = BlankAsNull(
        allow_null=True,
        help_text="Null while running; then `passed`, `failed`, `interrupted` or `incomplete`.",
    )
    by_hand = s.BooleanField()
    silent = s.BooleanField(help_text="The machine was reporting, and has stopped.")
    findings = Finding(many=True)


class Run(s.Serializer[builds.StressTest]):
    run = s.IntegerField(source="pk")
    reference = s.CharField(source="build")
    machine = s.CharField(source="build.item.machine")
    result = s.SerializerMethodField()
    findings = Finding(many=True)

    def get_result(self, test: builds.StressTest) -> str:
        return test.result or "running"


class Log(s.Serializer[builds.Log]):
    finding = s.ChoiceField(list(Outcome), help_text="About this log alone. Clean passes nothing.")
    findings = Finding(many=True)
    figures = s.DictField()


class Build(s.Serializer[builds.Build]):
    id = s.IntegerField()
    order = s.CharField(source="item.order.reference")
    item = s.IntegerField(source="item_id")
    machine = s.CharField(source="item.machine.slug")
    version = s.IntegerField(source="item.version")
    stage = s.ChoiceField(list(Stage))
    waiting_for = s.ListField(
        child=s.CharField(),
        help_text="Of `gpu`, `part`, `date`, `together`, `hold`, `builder`, `bench`.",
    )
    wait_reason = s.CharField()
    hold_until = s.DateField(allow_null=True)
    extras = s.ListField(source="item.extra_skus", child=s.CharField())
    extra_names = s.ListField(source="item.extra_names", child=s.CharField())
    workshop_note = s.CharField(source="item.workshop_note")
    unread_change = s.CharField(help_text="While there is one, it cannot be packed or dispatched.")
    gpu_serial = s.CharField(source="card", allow_null=True)
    estimated_dispatch_date = s.DateField(allow_null=True)
    promised_dispatch_date = s.DateField(allow_null=True)
    memory_check = MemoryCheck(source="latest_memory_check", allow_null=True)
    stress_test = StressTest(source="latest_test", allow_null=True)
    carrier = BlankAsNull(allow_null=True)
    carrier_name = BlankAsNull(allow_null=True)
    tracking_number = BlankAsNull(allow_null=True)
    dispatched_at = s.DateTimeField(allow_null=True)
    collectable_at = s.DateTimeField(allow_null=True, help_text="Since when it could be collected.")
    work = BlankAsNull(
        source="item.work",
        allow_null=True,
        help_text="If it is no sale: `repair`, `replacement`, `retest` or `resend`.",
    )


class PassMarks(Strict, s.ModelSerializer[builds.PassMarks]):
    class Meta:
        model = builds.PassMarks
        exclude = ["id"]


class MarginInForce(s.Serializer[Any]):
    basis = s.CharField(help_text="`in_shop`, `card_on_order` or `part_on_order`.")
    days = s.IntegerField()
    source = s.CharField(help_text="`starting`, `learned` or `by_hand`.")  # type: ignore[assignment]
    why = s.CharField()


class SupplierRecord(s.Serializer[Any]):
    supplier = s.CharField()
    deliveries = s.IntegerField()
    late = s.IntegerField()
    mean_days_late = s.FloatField(help_text="Of those that were late.")
    most_days_late = s.IntegerField()


class TrackRecord(s.Serializer[Any]):
    margins = MarginInForce(many=True)
    suppliers = SupplierRecord(many=True)
