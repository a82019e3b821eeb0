"""A parcel that is lost or comes back, and the records that must outlast it."""

from datetime import date
from decimal import Decimal

import pytest

from builds.models import Build
from builds.stages import Stage
from cobaltshop.workflows import (
    building,
    catalogue,
    claims,
    dispatching,
    orders,
    returns,
    stock,
    undelivered,
)
from notifications.models import Call, Message
from orders.drafts import Address
from orders.models import Extra
from returns import queries
from returns.models import Claim, CourierClaim, Return
from tests.billing.books import pay
from tests.shipping.helpers import ONE, TWO, pair
from tests.shipping.test_courier_files import bring_in
from tests.support.forms import open_action, press
from tests.support.pages import words
from tests.support.shop import builds_of, fresh, messages, open_calls
from workshop.errors import Invalid, Refused
from workshop.models import Workshop

YORK = Address("9 New Road", "York", "YO1 7HH")
WHY = {"reason": "Because"}


@pytest.fixture
def sent(shop):
    build = shop.build({"machine": "cobalt", "price": "4800"}, at=Stage.DISPATCHED)
    pay(shop, build.order, 4800)
    return build


def told_since(build):
    last = messages("dispatched", order=build.order)[0]
    later = Message.objects.filter(order=build.order, pk__gt=last.pk, channel="email")
    return list(later.order_by("id").values_list("body", flat=True))


def deadlines(shop, build):
    return queries.deadlines(fresh(build).item, Workshop.current(), shop.act.now.date())


def test_a_lost_machine_is_built_again_at_the_front_and_the_courier_owes(shop, sent, api, owner):
    card = shop.build().card
    body = {"outcome": "replace", "to_front": True}
    assert api.post(f"/api/v1/builds/{sent.pk}/lost/", body).status_code == 200
    again = builds_of(sent.order)[1]
    assert (fresh(sent).card.status, again.card) == ("written_off", card)
    assert (fresh(sent).dispatched_at, fresh(sent).promised_dispatch_date) == (
        sent.dispatched_at,
        sent.promised_dispatch_date,
    )
    [message] = told_since(sent)
    assert "DPD has lost your G6 Cobalt. We will build you another." in message
    assert (
        "return"
        not in message.lower()
        + words(owner.get(sent.order.tracking_path)).lower().split("right to cancel")[0]
    )
    assert api.get("/api/v1/returns/").json()["results"] == []
    claim = CourierClaim.objects.get()
    assert (claim.value, claim.deadline) == (4800, date(2027, 3, 16))
    assert "What couriers owe" in owner.get("/admin/").text
    press("Settle", open_action(owner, claim, "settle"), outcome="paid", amount_paid="50")
    assert "What couriers owe" not in owner.get("/admin/").text
    assert api.post(f"/api/v1/builds/{sent.pk}/lost/", body).status_code == 409
    assert api.post(f"/api/v1/builds/{sent.pk}/delivered/").status_code == 409


def test_a_lost_machine_is_refunded_like_any_other_money(shop, sent, api):
    api.post(f"/api/v1/builds/{sent.pk}/lost/", {"outcome": "refund"})
    assert fresh(sent.order).balance == -4800
    api.post(f"/api/v1/orders/{sent.order}/refunds/", {"amount": "4800"})
    assert (fresh(sent.order).balance, Return.objects.get().status) == (0, "refunded")
    promised, paid = told_since(sent)
    assert "We will refund you £4,800.00." in promised
    assert "We have refunded you £4,800.00." in paid


def test_a_customers_time_starts_with_the_machine_that_arrives(shop, sent):
    undelivered.lost(sent.pk, shop.act, outcome="replace")
    shop.go_to(2027, 4, 5, 10)
    shop.cards()
    shop.advance(builds_of(sent.order)[1], Stage.DELIVERED)
    found = deadlines(shop, sent)
    assert (found.to_cancel, found.warranty) == (date(2027, 4, 20), date(2028, 4, 6))


def test_a_parcel_that_came_back_is_checked_readdressed_and_sent_again(shop, sent, owner):
    shop.wait(days=9)
    shop.sweep()
    assert "It came back undelivered" in owner.get("/admin/calls/").text
    press("It came back undelivered", open_action(owner, sent, "came-back"))
    again = builds_of(sent.order)[1]
    assert (again.stage, again.is_proven, again.card.is_used) == ("final_check", True, False)
    assert open_calls() == []
    [message] = told_since(sent)
    assert "could not deliver" in message
    assert "1 High Street" in message
    with pytest.raises(Refused):
        building.undo(again.pk, shop.act, **WHY)
    orders.change_address(sent.order.pk, shop.act, address=YORK)
    building.pack(again.pk, shop.act)
    dispatching.dispatch(again.pk, shop.act, carrier="dpd", tracking_number=TWO)
    notes = [words(owner.get(f"/admin/print/{b.pk}/packing-note/")) for b in (sent, again)]
    assert ["York" in note for note in notes] == [False, True]
    assert fresh(sent).dispatched_at == sent.dispatched_at
    assert owner.get(f"/admin/print/{again.pk}/certificate/").status_code == 200


def test_a_part_that_is_swapped_in_one_that_came_back_needs_both_checks(shop, sent):
    undelivered.came_back(sent.pk, shop.act)
    building.swap_part(builds_of(sent.order)[1].pk, shop.act, **WHY)
    again = builds_of(sent.order)[1]
    assert (again.stage, again.is_proven, fresh(sent).is_proven) == ("assembly", False, True)


@pytest.mark.parametrize("what", ["replace", "refund", "came back"])
def test_a_slip_can_be_taken_back(shop, sent, what):
    if what == "came back":
        undelivered.came_back(sent.pk, shop.act)
    else:
        undelivered.lost(sent.pk, shop.act, outcome=what)
    undelivered.take_back(Return.objects.get().pk, shop.act, **WHY)
    assert (fresh(sent).item.card.status, fresh(sent.order).balance) == ("shipped", 0)
    assert [*Build.objects.open(), *CourierClaim.objects.filter(outcome="")] == []
    assert sent.tracking_number in told_since(sent)[1]
    dispatching.mark_delivered(sent.pk, shop.act)


def test_an_address_for_a_repair_rewrites_nothing_that_has_happened(shop, sent, api, owner):
    returns.book(sent.pk, shop.act, kind="warranty", **WHY)
    orders.change_address(sent.order.pk, shop.act, address=YORK)
    orders.change_details(sent.order.pk, shop.act, details={"delivery_method": "collection"})
    pages = [
        owner.get(f"/admin/print/{sent.pk}/packing-note/"),
        owner.get(f"/admin/builds/build/{sent.pk}/change/"),
        api.get("/api/v1/sales.csv?first_date=2027-03-01&last_date=2027-03-31"),
        api.get("/api/v1/shipments/"),
    ]
    assert [b"1 High Street" in each.getvalue() for each in pages] == [True] * 4


def test_crossed_numbers_are_put_right_with_one_message(shop, api, owner):
    first, second = pair(shop)
    dispatching.dispatch_order(first.order.pk, shop.act, carrier="dpd", tracking_numbers=[ONE, TWO])
    shipment = fresh(first).parcel.shipment_id
    api.post(f"/api/v1/shipments/{shipment}/tracking/", {"tracking_numbers": [TWO, ONE]})
    assert [fresh(each).tracking_number for each in (first, second)] == [TWO, ONE]
    assert len(messages("corrected", channel="email")) == 1
    crossed = {"tracking_number": ONE, f"with{second.pk}": TWO}
    press("Correct tracking number", open_action(owner, first, "correct-tracking"), **crossed)
    assert [fresh(each).tracking_number for each in (first, second)] == [ONE, TWO]


@pytest.mark.parametrize(("numbers", "other"), [([ONE], "delivered"), ([ONE, TWO], "dispatched")])
def test_every_machine_in_a_parcel_arrives_with_it(shop, numbers, other):
    first, second = pair(shop)
    dispatching.dispatch_order(first.order.pk, shop.act, carrier="dpd", tracking_numbers=numbers)
    dispatching.say_it_arrived(first.pk, shop.act)
    assert (fresh(first).stage, fresh(second).stage) == ("delivered", other)


def test_the_fourteen_days_run_from_the_orders_last_delivery(shop):
    first, second = pair(shop)
    shop.advance(first, Stage.DELIVERED)
    assert deadlines(shop, first).may_cancel_later
    shop.go_to(2027, 3, 17, 10)
    shop.advance(second, Stage.DELIVERED)
    assert deadlines(shop, first).to_cancel == date(2027, 3, 31)


def test_the_thirty_days_stand_still_during_a_repair(shop):
    build = shop.build(at=Stage.DELIVERED)
    shop.go_to(2027, 3, 5, 10)
    repair = returns.book(build.pk, shop.act, kind="warranty", **WHY)
    returns.receive(repair.pk, shop.act)
    returns.decide(repair.pk, shop.act, outcome="repair")
    shop.go_to(2027, 3, 15, 10)
    assert deadlines(shop, build).to_reject == date(2027, 4, 12)


def test_an_extra_or_the_owner_can_lengthen_a_warranty(shop, api):
    extra = {"sku": "W3", "name": "Three years", "price": Decimal(299)}
    catalogue.add_extra(shop.act, changes=extra)
    build = shop.build({"machine": "cobalt", "extras": ["W3"]}, at=Stage.DELIVERED)
    catalogue.change_extra(Extra.objects.get().pk, shop.act, changes={"warranty_months": 36})
    catalogue.change_extra(Extra.objects.get().pk, shop.act, changes={"warranty_months": 24})
    assert deadlines(shop, build).warranty == date(2030, 3, 2)
    api.post(f"/api/v1/builds/{build.pk}/warranty/", {"until": "2031-01-01", **WHY})
    assert returns.book(build.pk, shop.act, kind="warranty", **WHY).warranty_until.year == 2031


def test_a_kept_machines_parts_go_back_on_the_shelf_and_come_off_it_again(shop):
    case, memory = shop.part("CASE", 1, cobalt=1), shop.part("RAM", 2, cobalt=2)
    came = returns.book(shop.build(at=Stage.DELIVERED).pk, shop.act, kind="warranty", **WHY)
    returns.receive(came.pk, shop.act)
    for _ in range(2):
        returns.decide(came.pk, shop.act, outcome="refund", parts_back=["RAM"])
    assert (fresh(case).on_hand, fresh(memory).on_hand) == (0, 2)
    returns.decide(came.pk, shop.act, outcome="repair", parts_back=["RAM"])
    assert fresh(memory).on_hand == 0


@pytest.fixture
def claim(shop):
    [card] = shop.cards()
    stock.quarantine_card(card.pk, shop.act, **WHY)
    stock.return_card(card.pk, shop.act, supplier="Example Parts", expected_date=date(2027, 3, 9))
    return Claim.objects.get()


def test_a_claim_whose_date_is_cleared_is_settled_by_scanning_its_replacement(shop, claim, owner):
    press("Change", open_action(owner, claim, "change"), expected_date="")
    assert (fresh(claim).awaited, fresh(claim).status) == (None, "owed")
    page = owner.get("/admin/stock/goods-in/")
    assert "choose the delivery" in press("Receive", page, serial="GX-9001").text
    press("Receive", page, serial="GX-9001", delivery=f"claim{claim.pk}")
    assert fresh(claim).status == "replaced"


def test_a_claim_that_was_settled_wrongly_can_be_opened_again(shop, claim):
    claims.settle_claim(claim.pk, shop.act, outcome="refused")
    claims.reopen_claim(claim.pk, shop.act)
    assert (fresh(claim).status, fresh(claim).awaited.expected_date) == ("owed", date(2027, 3, 9))


def test_a_lost_parcel_that_is_delivered_after_all_raises_one_call(shop, sent):
    undelivered.lost(sent.pk, shop.act, outcome="refund")
    row = (sent.order.reference, sent.tracking_number, "Delivered", "")
    assert [bring_in(shop, row)[0].raised_call for _ in range(2)] == [True, False]
    assert "recorded as lost" in Call.objects.open().get(reason="parcel_wrong").script
    shop.send()
    undelivered.take_back(Return.objects.get().pk, shop.act, **WHY)
    shop.send()
    assert not Call.objects.open().filter(reason="parcel_wrong").exists()
    assert messages("total") == []


def test_the_pages_follow_the_couriers_bad_news(shop, sent, client, staff_as):
    bring_in(shop, (sent.order.reference, sent.tracking_number, "Lost", ""))
    page = client.get(sent.order.tracking_path).text
    assert ("problem with the delivery" in page, "On its way" in page) == (True, False)
    page = staff_as("sales").get(f"/admin/orders/order/{sent.order.pk}/change/").text
    assert "sent, with a delivery problem" in page


def test_a_courier_cannot_pay_more_than_was_claimed(shop, sent):
    undelivered.lost(sent.pk, shop.act, outcome="refund")
    claim = CourierClaim.objects.get()
    with pytest.raises(Invalid, match="4,800"):
        undelivered.settle_claim(claim.pk, shop.act, outcome="paid", amount_paid=Decimal(48_000))


def test_the_order_says_that_a_parcel_came_back_and_offers_nothing_more(shop, sent, staff_as):
    owner, address = staff_as("owner"), f"/admin/orders/order/{sent.order.pk}/change/"
    assert "Something is wrong" in words(owner.get(address))
    undelivered.came_back(sent.pk, shop.act)
    shown = words(owner.get(address))
    assert ("Something is wrong" in shown, "For machine 1" in shown) == (False, True)


def test_a_number_is_unusual_only_as_it_was_ticked(shop, staff_as):
    build, typed = shop.build(at=Stage.READY), {"carrier": "dpd", "tracking_number": "12345"}
    asked = press("Dispatch", open_action(staff_as("builder"), build, "dispatch"), **typed)
    assert 'value="for 12345"' in asked.text
    press("Dispatch", asked, unusual="for 12345", tracking_number="98765")
    assert fresh(build).stage == Stage.READY
    press("Dispatch", asked, unusual="for 12345")
    assert fresh(build).tracking_number == "12345"
