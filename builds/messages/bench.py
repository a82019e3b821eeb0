"""What the builders are told about a stress test."""

from builds.models import Build, StressTest
from builds.stages import Stage
from cobaltshop.selectors import records
from notifications.content import Content
from notifications.links import admin_link
from notifications.message_kind import Draft, MessageKind
from notifications.models import Message
from workshop.models import Workshop

Alert = Message.Alert


def bench(shop: Workshop, build: Build, alert: Message.Alert, test: StressTest | None) -> Content:
    page = admin_link("Open the build", "builds_build_change", build.pk)
    details = test.problems if test and alert == Alert.RESULT else []
    news = _bench_news(build, alert, test)
    return BENCH.content(shop, [page], build=build, news=news, details=details)


def _bench_news(build: Build, alert: Message.Alert, test: StressTest | None) -> str:
    if test is None:
        return f"should start its stress test now, on bench {build.planned_bench}"
    result = (
        "passed, and needs its final check" if test.passed else f"ended its test: {test.result}"
    )
    return {
        Alert.TIME_UP: f"has run its 24 hours on bench {test.bench}",
        Alert.OVERDUE: f"is overdue for a test result, and holds bench {test.bench}",
        Alert.SILENT: f"has stopped reporting from bench {test.bench}",
        Alert.RESULT: result,
    }[alert]


def _alert_still_holds(alert: Message.Alert, build: Build, test: StressTest | None) -> bool:
    if test is None:
        is_waiting = build.stage == Stage.STRESS_TEST and not build.running_test
        return is_waiting and bool(build.planned_bench) and not build.is_kept_from_work
    if alert == Alert.RESULT:
        next_stage = Stage.FINAL_CHECK if test.passed else Stage.STRESS_TEST
        is_latest = test == build.latest_test and test.revision == build.revision
        return is_latest and build.stage == next_stage
    return test.silent if alert == Alert.SILENT else test.is_running


def _write(draft: Draft) -> Content:
    return bench(draft.shop, draft.item.build, Alert(draft.message.alert), draft.message.test)


def _is_needed(draft: Draft) -> bool:
    message = draft.message
    build = message.item and records.build_of(message.item)
    return bool(build and _alert_still_holds(Alert(message.alert), build, message.test))


BENCH = MessageKind(
    Message.Kind.BENCH, template="builds/messages/bench.txt", write=_write, is_needed=_is_needed
)
