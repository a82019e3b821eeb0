"""What a missing part does to dates, and what people are told."""

from datetime import date

import pytest

from builds.stages import Stage
from cobaltshop.workflows import parts, stock
from harness.samples import COBALT, MAX, order_body
from tests.stock.parts.helpers import dates, last_email, march, one
from tests.support.forms import open_action, press
from tests.support.shop import fresh, messages, open_calls
from workshop.errors import Invalid


def test_a_missing_case_delays_only_the_machines_that_need_it(shop, case, mail, client):
    shop.delivery(5, march(18), case)
    first, second = one(shop, MAX), one(shop, MAX)
    shop.send()
    assert "APNX C1 case" in last_email(mail)
    assert "APNX C1 case" in client.get(second.order.tracking_path).text
    assert dates(first) == dates(one(shop, COBALT)) == (march(4), march(8))
    assert dates(second) == (march(22), march(30))


def test_with_none_due_there_is_no_promise_and_a_call(shop, case, mail):
    one(shop, MAX)
    build = one(shop, MAX)
    assert (dates(build), open_calls()) == ((None, None), ["stock"])
    shop.send()
    assert "APNX C1 case" in last_email(mail)
    assert "RTX 5090 is" not in last_email(mail)
    shop.delivery(1, march(8), case)
    shop.send()
    assert (dates(build), open_calls()) == ((march(10), march(16)), [])
    assert "Tuesday 16 March" in last_email(mail)


def test_a_slip_shows_who_it_hurts_and_then_tells_them_why(shop, case, owner, mail, client):
    delivery = shop.delivery(1, march(8), case)
    safe, hurt = one(shop, MAX), one(shop, MAX)
    shop.send(hours=1)
    page = open_action(owner, delivery, "change")
    preview = press("Change delivery", page, expected_date="2027-03-22").text
    assert (hurt.order.reference in preview, safe.order.reference in preview) == (True, False)
    assert fresh(delivery).expected_date == march(8)
    shop.move(delivery, expected_date=march(22))
    shop.send(minutes=31)
    assert [message.order for message in messages("delayed", channel="email")] == [hurt.order]
    assert "APNX C1 case" in last_email(mail)
    assert "graphics card" not in last_email(mail)
    assert "graphics card" not in client.get(hurt.order.tracking_path).text


def test_a_stock_take_that_finds_too_few_is_announced(shop, case, mail):
    build = one(shop, MAX)
    shop.send()
    parts.count_part(case.pk, shop.act, on_hand=0, reason="It was dented")
    shop.send(minutes=31)
    assert dates(build) == (None, march(8))
    assert messages("delayed", status="sent")


def test_a_build_that_cannot_start_lends_its_card_if_another_is_due_in_time(shop):
    case = shop.part("APNX", 0, cobalt_max=1)
    shop.cards()
    shop.delivery(1, march(18), case)
    blocked = one(shop, MAX)
    before, able = dates(blocked), one(shop, COBALT)
    assert (bool(fresh(blocked).card), bool(fresh(able).card)) == (True, False)
    shop.delivery(1, march(15))
    assert (bool(fresh(blocked).card), bool(fresh(able).card)) == (False, True)
    assert (dates(blocked), dates(able)) == (before, (march(4), march(8)))
    shop.advance(able, Stage.ASSEMBLY)


def test_it_keeps_its_card_if_the_next_would_come_too_late(shop):
    case = shop.part("APNX", 0, cobalt_max=1)
    shop.cards()
    shop.delivery(1, march(10), case), shop.delivery(1, march(15))
    blocked, able = one(shop, MAX), one(shop, COBALT)
    assert (bool(fresh(blocked).card), bool(fresh(able).card)) == (True, False)


def test_a_part_that_is_no_longer_counted_holds_nobody_up(shop, case):
    one(shop, MAX)
    build = one(shop, MAX)
    parts.change_part(case.pk, shop.act, changes={"retired": True})
    assert dates(build) == (march(4), march(8))


def typed_delivery(shop, due_date):
    fields = {"supplier": "Example Parts", "quantity": 1, "expected_date": due_date}
    return stock.save_delivery(None, shop.act, changes=fields, typed=True)


def test_a_promise_on_a_mistyped_date_is_put_right_until_it_is_sent(shop, mail):
    build = one(shop)
    shop.send()
    delivery = typed_delivery(shop, march(2))
    assert dates(build)[1] == march(10)
    shop.send(minutes=10)
    shop.move(delivery, expected_date=march(12))
    shop.send(minutes=31)
    assert dates(build) == (march(16), march(22))
    assert "Monday 22 March" in last_email(mail)
    assert (len(mail.emails), messages("delayed"), open_calls()) == (2, [], [])
    assert fresh(delivery).first_expected_date == march(12)
    assert [message.status for message in messages("scheduled")] == ["withdrawn", "sent"]


def test_the_preview_says_when_an_unsent_promise_would_be_replaced(shop, owner):
    one(shop)
    shop.send()
    page = open_action(owner, typed_delivery(shop, march(2)), "change")
    preview = press("Change delivery", page, expected_date="2027-03-12").text
    assert "The promise of Wed 10 Mar has not been sent, and becomes Mon 22 Mar" in " ".join(
        preview.split()
    )


def test_a_typed_date_years_ahead_is_refused(shop):
    with pytest.raises(Invalid, match="Check the year"):
        typed_delivery(shop, date(2072, 3, 2))


def test_machines_that_will_leave_later_are_not_called_ahead(shop, case, client):
    one(shop, MAX), one(shop, MAX)
    assert "1 machine is ahead" in client.get(shop.order(COBALT).tracking_path).text


def test_a_promise_that_has_been_sent_stands(shop, mail):
    build = one(shop)
    delivery = typed_delivery(shop, march(2))
    shop.send(minutes=31)
    shop.move(delivery, expected_date=march(12))
    assert dates(build) == (march(16), march(10))
    assert messages("delayed")


def test_confirming_takes_no_more_queries_however_many_wait(
    shop, case, api, django_assert_max_num_queries
):
    shop.cards(30)
    shop.delivery(30, march(18), shop.part("KIT", 0, cobalt=1, cobalt_max=2))
    shop.delivery(30, march(11), case)
    for waiting in (1, 9):
        shop.order(*[MAX, COBALT] * waiting)
        reference = api.post("/api/v1/orders/", order_body(MAX)).json()["reference"]
        with django_assert_max_num_queries(32):
            assert api.post(f"/api/v1/orders/{reference}/confirm/").status_code == 200
