"""A day before which a machine must not arrive, and a hold with an end."""

from datetime import date

import pytest

from builds.stages import Stage
from cobaltshop.workflows import building
from harness.samples import PARCEL, order_body
from tests.stock.parts.helpers import dates, last_email, march, one
from tests.support.shop import fresh, messages, open_calls
from workshop.errors import Invalid

WHY = {"reason": "The customer is away"}


def not_before(api, build, day):
    reply = api.patch(f"/api/v1/orders/{build.order.reference}/", {"delivery": {"not_before": day}})
    assert reply.json()["delivery"]["not_before"] == day


def test_it_is_promised_for_the_working_day_before_it_may_arrive(shop, mail):
    build = shop.build(delivery={"not_before": "2027-03-22"})
    assert (dates(build), build.waiting_for) == ((march(19), march(19)), ["date"])
    shop.send()
    assert "Friday 19 March" in last_email(mail)


def test_it_cannot_be_dispatched_too_soon_and_is_never_late_for_waiting(shop, api):
    build = shop.build(at=Stage.READY, delivery={"not_before": "2027-03-22"})
    url = f"/api/v1/builds/{build.pk}/dispatch/"
    assert "must not arrive before Monday 22 March" in api.post(url, PARCEL).text
    shop.go_to(2027, 3, 19, 10)
    shop.sweep()
    assert api.post(url, PARCEL).status_code == 200
    assert (messages("delayed"), open_calls(), fresh(build).is_late) == ([], [], False)


def test_a_later_day_that_the_customer_asks_for_is_no_delay(shop, api, mail, client):
    build = shop.build()
    shop.send()
    not_before(api, build, "2027-03-22")
    shop.send(minutes=31)
    assert dates(build) == (march(19), march(19))
    assert "Friday 19 March" in last_email(mail)
    assert "sorry" not in last_email(mail) + client.get(build.order.tracking_path).text
    not_before(api, build, None)
    assert dates(build) == (march(4), march(8))
    assert (messages("delayed"), open_calls()) == ([], [])


def test_an_agreed_day_does_not_hide_a_delay_that_had_happened(shop, api):
    delivery = shop.delivery(1, march(2))
    build = one(shop)
    shop.send(hours=1)
    shop.move(delivery, expected_date=march(15))
    not_before(api, build, "2027-03-24")
    assert dates(build) == (march(23), march(10))


def test_a_machine_that_is_not_wanted_yet_leaves_the_card_for_one_that_is(shop):
    patient = shop.build(delivery={"not_before": "2027-04-20"})
    shop.delivery(1, march(22))
    assert dates(one(shop)) == (march(4), march(8))
    assert dates(patient) == (date(2027, 4, 19),) * 2


@pytest.mark.parametrize(
    "more",
    [
        {"delivery": {"not_before": "soon"}},
        {"delivery": "2027-03-22"},
        {"delivery": {"not_before": "2207-03-22"}},
        {"delivery": {"not_before": "2027-03-22"}, "needed_by": "2027-03-15"},
    ],
)
def test_a_day_that_cannot_be_meant_is_refused(api, more):
    reply = api.post("/api/v1/orders/", order_body(**more))
    assert (reply.status_code, "delivery" in reply.text) == (400, True)


def test_a_hold_with_an_end_has_a_date_and_ends_by_itself(shop):
    build = shop.build()
    shop.send()
    building.hold(build.pk, shop.act, until=march(15), **WHY)
    assert dates(build) == (march(16), march(17))
    assert "date" in fresh(build).waiting_for
    for day in (5, 9, 12):
        shop.go_to(2027, 3, day, 9)
        shop.sweep()
        assert fresh(build).is_held
    shop.go_to(2027, 3, 15, 9)
    shop.sweep()
    assert (fresh(build).is_held, dates(build)) == (False, (march(16), march(17)))
    assert (messages("delayed"), open_calls()) == ([], [])


def test_a_hold_that_is_released_early_brings_the_promise_back(shop):
    build = shop.build()
    building.hold(build.pk, shop.act, until=march(15), **WHY)
    building.release(build.pk, shop.act, **WHY)
    assert dates(build) == (march(4), march(8))


@pytest.mark.parametrize("until", [march(1), date(2028, 3, 15)])
def test_a_hold_ends_after_today_and_within_a_year(shop, until):
    with pytest.raises(Invalid, match="after today"):
        building.hold(shop.build().pk, shop.act, until=until, **WHY)
