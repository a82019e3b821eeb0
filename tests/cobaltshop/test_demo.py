from datetime import UTC, datetime, timedelta

import pytest

from billing.models import Document, Payment
from builds.models import Build, StressTest
from builds.stages import Stage
from cobaltshop.demo.sample import build_sample_shop
from notifications.models import Call, Reply
from orders.models import Customer, File, Order, Quote

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "when",
    [(2026, 12, 25, 5), (2027, 3, 1, 0), (2027, 3, 5, 23), (2027, 3, 30, 7)],
    ids=["Christmas", "Monday night", "Friday night", "after Easter"],
)
def test_the_demo_shows_every_stage_and_the_whole_trade_whenever_it_is_run(shop, when):
    shop.go_to(*when)
    now = datetime(*when, tzinfo=UTC)
    build_sample_shop(now)
    assert set(Build.objects.values_list("stage", flat=True)) == set(Stage)
    assert sorted(test.ends_at <= now for test in StressTest.objects.running()) == [False, True]
    assert StressTest.objects.filter(result="passed", by_hand=False).count() == 3
    builds = list(Build.objects.all())
    assert min(build.dispatched_at or now for build in builds) < now - timedelta(days=75)
    assert sum(build.waiting_for[:1] == ["part"] for build in builds) == 1
    assert sum(bool(build.is_open and build.collectable_at) for build in builds) == 1
    assert [bool(build.card) for build in builds if build.item.work] == [True]
    assert any(build.is_open and build.item.extras for build in builds)
    states = {quote.state(now.date()) for quote in Quote.objects.all()}
    assert states == {"open", "won", "lost"}
    assert {each.kind for each in Document.objects.all()} == {"invoice", "credit_note"}
    assert Payment.objects.filter(amount__lt=0).count() == 1
    assert File.objects.get(for_customer=True).item.build.stage == Stage.FINAL_CHECK
    assert Reply.objects.exclude(order=None).count() == 2
    assert Call.objects.unanswered().exclude(order=None).count() == 1
    assert Customer.objects.count() == Order.objects.count()
