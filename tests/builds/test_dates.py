"""Promises and slips, on the database."""

from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from builds.stages import Stage
from cobaltshop.workflows import building, orders, stock
from harness.samples import COBALT, UNDERSIZED
from notifications.models import Message
from tests.support.shop import builds_of, fresh, messages, open_calls


def march(day):
    return date(2027, 3, day)


def dates(build):
    build = fresh(build)
    return build.estimated_dispatch_date, build.promised_dispatch_date


def live_delays():
    return [m for m in messages("delayed", channel="email") if m.status != "withdrawn"]


@pytest.fixture
def delivery(shop):
    return shop.delivery(2, march(8))


@pytest.fixture
def waiting(shop, delivery):
    """Two machines of one order, promised for 17 March on a delivery due on the 8th."""
    return builds_of(shop.order(COBALT, COBALT))[0]


def put_off(shop, delivery, day):
    stock.save_delivery(delivery.pk, shop.act, changes={"expected_date": day})


def test_an_idle_shop_on_the_eve_of_easter(shop, client):
    shop.go_to(2027, 3, 25, 10)
    shop.cards()
    quote = client.get("/api/v1/availability/").json()
    assert list(quote.values())[:2] == ["2027-04-01", "2027-04-05"]
    assert dates(builds_of(shop.order())[0]) == (date(2027, 4, 1), date(2027, 4, 5))
    assert "Monday 5 April" in messages("confirmed")[0].body
    assert client.get("/api/v1/availability/").json()["promised_dispatch_date"] is None


def test_with_no_card_there_is_no_date_until_one_is_due(shop):
    [build] = builds_of(shop.order())
    assert (dates(build), open_calls()) == ((None, None), ["stock"])
    assert "cannot give a date yet" in messages("confirmed")[0].body
    shop.delivery(1, march(8))
    shop.sweep()
    assert (dates(build), open_calls()) == ((march(10), march(16)), [])
    [scheduled] = messages("scheduled")
    assert "Tuesday 16 March" in scheduled.body


def test_a_held_build_is_promised_only_once_it_is_free(shop, api):
    build = shop.build(UNDERSIZED)
    assert dates(build) == (None, None)
    shop.wait(days=14)
    api.post(f"/api/v1/calls/{build.item.calls.get().pk}/resolve/", {"outcome": "keep"})
    assert dates(build) == (march(16), march(17))


def test_a_slip_sends_one_message_after_half_an_hour_and_keeps_the_promise(
    shop, delivery, waiting, mail, twilio
):
    promised = dates(waiting)[1]
    put_off(shop, delivery, march(22))
    shop.wait(minutes=29)
    shop.sweep()
    assert (twilio.texts, open_calls()) == ([], ["date_at_risk"])
    for minutes in (1, 60, 24 * 60):
        shop.wait(minutes=minutes)
        shop.sweep()
    [text], [email] = twilio.texts, [e for e in mail.emails if "delayed" in e["Subject"]]
    assert "Wednesday 24 March" in text["body"]
    assert "graphics cards due 22 March" in email.get_body(["plain"]).get_content()
    assert dates(waiting) == (march(24), promised)


def test_wobble_inside_the_promise_tells_nobody(shop, delivery, waiting):
    put_off(shop, delivery, march(10))
    assert (dates(waiting)[0], messages("delayed"), open_calls()) == (march(12), [], [])


def test_a_mistyped_date_put_right_in_time_tells_nobody(shop, delivery, waiting):
    put_off(shop, delivery, date(2027, 8, 3))
    shop.wait(minutes=10)
    put_off(shop, delivery, march(8))
    assert {message.status for message in messages("delayed")} == {"withdrawn"}
    assert open_calls() == []


def test_a_waiting_notice_follows_the_plan_and_the_order(shop, delivery, waiting):
    put_off(shop, delivery, date(2027, 8, 3))
    put_off(shop, delivery, march(22))
    orders.cancel_machine(builds_of(waiting.order)[1].item_id, shop.act, reason="One will do")
    [notice] = live_delays()
    assert "G6 Cobalt: we now expect to dispatch it on Wednesday 24 March" in notice.body


def test_further_slips_are_told_at_most_every_second_working_day(shop, delivery, waiting):
    put_off(shop, delivery, march(22))
    shop.wait(hours=1)
    put_off(shop, delivery, march(23))
    counts = []
    for _ in range(3):
        shop.sweep("dates")
        counts.append(len(live_delays()))
        shop.wait(days=1)
    assert counts == [1, 1, 2]


def test_a_cancelled_delivery_is_told_as_having_no_date(shop, delivery, waiting):
    stock.save_delivery(delivery.pk, shop.act, changes={"cancelled": True})
    assert "cannot give a new date yet" in live_delays()[0].body
    assert open_calls() == ["stock"]


def test_a_delivery_that_never_comes_is_announced_before_the_promised_day(shop, waiting, client):
    promised = dates(waiting)[1]
    shop.delivery(1, march(2))
    while not live_delays():
        shop.wait(hours=12)
        shop.sweep("dates")
    assert shop.act.now.date() <= promised
    assert client.get("/api/v1/availability/").json()["promised_dispatch_date"] is None


def test_a_delay_after_a_failed_test_says_so(shop):
    build = shop.build(at=Stage.STRESS_TEST)
    shop.go_to(2027, 3, 5, 15)
    shop.run_test(build, "failed", hours=69)
    assert "its stress test had to start again" in live_delays()[-1].body


@pytest.mark.postgres
def test_a_replan_writes_only_the_rows_that_changed(shop):
    shop.set(benches=1)
    shop.cards(8)
    builds = builds_of(shop.order(*[COBALT] * 8))
    assert len({build.planned_test_at.date() for build in builds}) == 8

    def rows_written(change):
        with CaptureQueriesContext(connection) as queries:
            change()
        writes = [q["sql"] for q in queries if q["sql"].startswith(("INSERT", "UPDATE"))]
        writes = [sql for sql in writes if "builds_leadtime" not in sql]
        return sum(sql.count('{"queued"') for sql in writes if "ON CONFLICT" in sql), len(writes)

    assert rows_written(lambda: shop.sweep("dates")) == (0, 0)
    # Its plan is written, and then what lists show of it.
    assert rows_written(lambda: building.hold(builds[-1].pk, shop.act, reason="Ask"))[0] == 2


@pytest.mark.parametrize(
    ("path", "form"),
    [
        (
            "delivery/{delivery}/change",
            {"supplier": "S", "quantity": 2, "expected_date": "2027-03-22"},
        ),
        (
            "calendar/new/time-off",
            {"first_date": "2027-03-09", "last_date": "2027-03-19", "whole_shop": "yes"},
        ),
        ("order/{behind}/move-up", {"reason": "Grant deadline"}),
    ],
)
def test_staff_see_who_would_slip_before_anything_is_saved(
    shop, owner, delivery, waiting, path, form
):
    url = f"/admin/do/{path.format(delivery=delivery.pk, behind=shop.order().pk)}/"
    last = builds_of(waiting.order)[1]
    before, written = dates(last), Message.objects.count()
    preview = owner.post(url, form)
    assert f"<b>{last}</b>" in preview.text
    assert (dates(last), Message.objects.count()) == (before, written)
    assert owner.post(url, form | {"accepted": preview.context["summary"]}).status_code == 302
    assert dates(last) != before
    assert len(live_delays()) == 1


def test_the_timeline_shows_each_machines_builder_and_bench(shop, owner):
    build = shop.build()
    page = owner.get("/admin/timeline/").text
    assert f"{build}: Assembly, Mon 1 Mar, 10:00 to Mon 1 Mar, 14:00" in page
    assert f"{build}: Stress test, Mon 1 Mar, 15:00 to Tue 2 Mar, 15:00" in page
