"""A machine that comes back."""

from datetime import date

import pytest

from builds.stages import Stage
from cobaltshop.admin.links import page_of
from cobaltshop.workflows import (
    building,
    claims,
    dispatching,
    orders,
    privacy,
    returns,
    sizing,
    stock,
)
from harness.samples import COBALT, MAX, PARCEL
from orders.drafts import Address, Contact
from returns.models import Return
from returns.queries import deadlines
from stock.models import Card
from tests.shipping.helpers import COLLECTION, ONE, pair
from tests.stock.parts.helpers import dates, last_email, ledger, one
from tests.support import pages
from tests.support.forms import open_action, press
from tests.support.pages import words
from tests.support.shop import fresh, messages, open_calls
from workshop.errors import Refused
from workshop.models import Workshop

pytestmark = pytest.mark.slow

WHY = {"reason": "No picture"}


@pytest.fixture
def sold(shop, mail, twilio):
    """It was delivered on 2 March, and it is now Monday 2 August."""
    build = shop.build(MAX | {"price": "4800"}, at=Stage.DELIVERED)
    shop.send()
    shop.go_to(2027, 8, 2, 9)
    return build


def come_back(shop, build, outcome=None, kind="warranty"):
    found = returns.book(build.pk, shop.act, kind=kind, **WHY)
    returns.receive(found.pk, shop.act)
    if outcome:
        returns.decide(found.pk, shop.act, outcome=outcome)
    return fresh(found)


def statuses():
    return list(Card.objects.order_by("id").values_list("status", flat=True))


def facts_of_the_sale(api, owner, client, build):
    order = api.get(f"/api/v1/orders/{build.order.reference}/").json()
    [item] = order["items"]
    report = owner.get("/admin/report/?days=365").context["charts"]
    return (
        {name: value for name, value in item["build"].items() if name != "version"},
        (order["status"], order["totals"]),
        client.get(f"{build.order.tracking_path}certificate/1/").text,
        [chart for chart in report if chart.title != "Returns"],
        api.get("/api/v1/sales.csv?first_date=2027-03-01&last_date=2027-03-31").content,
    )


def test_a_repair_with_a_new_card_leaves_the_first_sale_as_it_was(
    shop, sold, api, owner, client, mail
):
    before, old = facts_of_the_sale(api, owner, client, sold), sold.card
    booked = api.post(f"/api/v1/builds/{sold.pk}/returns/", {"kind": "warranty", **WHY})
    found = booked.json()
    assert (booked.status_code, found["reference"]) == (201, f"{sold.order}-R1")
    assert (found["status"], found["in_warranty"], found["work"]) == ("booked", True, None)
    url = f"/api/v1/returns/{found['id']}"
    assert api.post(f"{url}/decide/", {"outcome": "repair"}).status_code == 409
    api.post(f"{url}/receive/")
    work_id = api.post(f"{url}/decide/", {"outcome": "repair", "cause": "card"}).json()["work"]
    shop.send()
    assert "We will repair your Cobalt Max" in last_email(mail)
    assert "Cobalt Max (repair): we will dispatch it by Monday 9 August" in last_email(mail)
    assert "In the workshop's queue" in pages.page(client, sold.order)
    [new] = shop.cards()
    assert statuses() == ["fitted", "free"]
    api.post(f"/api/v1/builds/{work_id}/swap-card/", WHY)
    work = Return.objects.get().work
    assert api.post(f"/api/v1/builds/{work_id}/dispatch/", PARCEL).status_code == 409
    assert facts_of_the_sale(api, owner, client, sold) == before
    shop.advance(work, Stage.READY)
    dispatching.dispatch(work_id, shop.act, carrier="dpd", tracking_number=ONE)
    shop.send()
    assert "Your Cobalt Max (repair) has passed" in last_email(mail)
    assert facts_of_the_sale(api, owner, client, sold) == before
    assert (statuses(), api.get(f"{url}/").json()["status"]) == (
        ["quarantined", "shipped"],
        "sent_back",
    )
    assert str(new) in client.get(f"{sold.order.tracking_path}certificate/2/").text
    for card in (old, new):
        assert len(api.get("/api/v1/orders/", {"q": card.serial}).json()["results"]) == 1
    assert "Returns 100%" in words(owner.get("/admin/report/?days=365"))
    assert (messages("recalled"), messages("delayed"), open_calls()) == ([], [], [])


def test_the_work_takes_its_place_in_the_queue_and_a_delay_is_about_the_repair(shop, sold, mail):
    shop.set(benches=1)
    shop.cards(4)
    shop.order(*[COBALT] * 4, n=2)
    work = come_back(shop, sold, "repair").work
    assert dates(work)[0] > date(2027, 8, 5)
    shop.send()
    stock.swap_card(work.pk, shop.act, **WHY)
    shop.send(minutes=31)
    [delay] = messages("delayed", channel="email", order=sold.order)
    assert (delay.status, delay.subject) == (
        "sent",
        f"Your repair for order {sold.order} is delayed",
    )


@pytest.mark.parametrize(("outcome", "used"), [("repair", 0), ("no_fault", 0), ("replace", 1)])
def test_only_a_replacement_needs_a_card_and_parts(shop, sold, outcome, used):
    case = shop.part("APNX", 1, cobalt_max=1)
    shop.cards()
    shop.advance(come_back(shop, sold, outcome).work, Stage.DISPATCHED)
    assert ledger(case)[-1] == (("used", -1) if used else ("counted", 1))
    assert statuses() == (["fitted", "shipped"] if used else ["shipped", "free"])


def test_a_refunded_card_goes_to_a_new_machine_only_by_choice(shop, sold, mail, api):
    waiting = one(shop, n=2)
    found = come_back(shop, sold, "refund", kind="changed_mind")
    assert (found.work, found.status) == (None, "refund_due")
    stock.take_out_card(sold.card.pk, shop.act)
    assert (statuses(), fresh(waiting).card) == (["used"], None)
    fit = {"serial": sold.card.serial}
    assert "used one" in api.post(f"/api/v1/builds/{waiting.pk}/fit-card/", fit).text
    api.post(f"/api/v1/builds/{waiting.pk}/fit-card/", fit | {"used": True})
    urgent = one(shop, n=3)
    building.move_up(urgent.order.pk, shop.act, **WHY)
    assert (fresh(waiting).card, fresh(urgent).card) == (sold.card, None)
    orders.cancel_order(waiting.order.pk, shop.act, **WHY)
    assert (statuses(), fresh(urgent).card) == (["used"], None)
    returns.mark_refunded(found.pk, shop.act)
    with pytest.raises(Refused, match="taken back for a refund"):
        come_back(shop, sold)


def test_a_customers_own_card_is_never_taken_for_another_build(shop, sold):
    work, other = come_back(shop, sold, "repair").work, one(shop, n=2)
    shop.delivery(1, date(2027, 8, 4))
    building.hold(work.pk, shop.act, until=date(2027, 9, 1), **WHY)
    for take in (
        lambda: stock.pass_card_on(work.pk, shop.act),
        lambda: stock.fit_card(other.pk, shop.act, serial=sold.card.serial, used=True),
    ):
        with pytest.raises(Refused):
            take()
    assert (fresh(work).card, fresh(other).card) == (sold.card, None)


@pytest.mark.parametrize("first", ["repair", "replace", "refund", "no_fault"])
@pytest.mark.parametrize("then", ["repair", "replace", "refund", "no_fault"])
def test_a_decision_can_be_changed(shop, sold, first, then):
    shop.cards()
    found = come_back(shop, sold, first)
    returns.decide(found.pk, shop.act, outcome=then)
    work, keeps_card = fresh(found).work, then in ("repair", "no_fault")
    assert (work is None, bool(work and work.card == sold.card)) == (then == "refund", keeps_card)
    assert Card.objects.to_take_out().count() == (not keeps_card)
    assert statuses() == ["fitted", "reserved" if then == "replace" else "free"]
    shop.send()
    assert messages("cancelled") == []
    assert len(messages("return", status="sent") + messages("repair", status="sent")) == 1


def test_a_machine_can_come_back_twice(shop, sold):
    shop.cards()
    replacement = shop.advance(come_back(shop, sold, "replace").work, Stage.DELIVERED)
    again = come_back(shop, sold, "repair")
    assert (again.reference[-2:], again.build, again.work.card) == (
        "R2",
        replacement,
        replacement.card,
    )
    assert again.warranty_until == date(2028, 3, 2)


def test_the_warranty_is_the_one_that_it_was_sold_with(shop, sold):
    shop.set(warranty_months=36)
    shop.go_to(2028, 3, 3, 9)
    assert not come_back(shop, sold).in_warranty


@pytest.mark.postgres
def test_staff_find_it_by_serial_and_see_its_deadlines(shop, sold, owner):
    assert str(sold) in owner.get("/admin/returns/return/", {"q": sold.card.serial}).text
    page = open_action(owner, sold, "return")
    for day in ("2 March 2028", "16 March 2027", "1 April 2027"):
        assert day in page.text
    page = owner.post(page.wsgi_request.path, {"kind": "damaged", **WHY}, follow=True)
    assert "Booked, and not yet here" in page.text
    assert (
        len(
            owner.get("/admin/returns/return/", {"q": f"{sold.order}-R1"}).context["cl"].result_list
        )
        == 1
    )


def test_the_customer_asks_on_their_page_and_staff_book_it(shop, sold, client, mail):
    form = client.get(f"{sold.order.tracking_path}return/1/")
    for _ in range(2):
        page = press("Send my request", form, kind="warranty", reason="<b>Smoke</b>")
    assert "Please do not send it yet" in page.text
    assert "Ask to send it back" not in page.text
    assert open_calls() == ["return"]
    returns.accept(Return.objects.get().pk, shop.act)
    shop.send()
    assert (open_calls(), f"mark it {sold.order}-R1" in last_email(mail)) == ([], True)


def test_a_cancelled_return_leaves_the_machine_with_its_customer(shop, sold):
    returns.cancel(come_back(shop, sold).pk, shop.act, **WHY)
    assert statuses() == ["shipped"]
    assert come_back(shop, sold).reference.endswith("R2")


def test_what_cannot_be_done_to_a_machine_with_a_return(shop, sold):
    work = come_back(shop, sold, "repair").work
    for attempt in (
        lambda: returns.book(sold.pk, shop.act, kind="warranty", **WHY),
        lambda: returns.book(work.pk, shop.act, kind="warranty", **WHY),
        lambda: building.undo(sold.pk, shop.act, **WHY),
        lambda: dispatching.correct_tracking(sold.pk, shop.act, carrier="dpd", tracking_number=ONE),
        lambda: orders.cancel_machine(work.item_id, shop.act, **WHY),
        lambda: orders.cancel_order(sold.order.pk, shop.act, **WHY),
        lambda: sizing.switch_machine(work.item_id, shop.act, machine="cobalt"),
        lambda: privacy.erase_customer(sold.order.customer_id, shop.act),
    ):
        with pytest.raises(Refused):
            attempt()


def test_it_can_go_back_to_a_new_address_or_be_collected_and_needs_no_payment(
    shop, sold, api, mail
):
    shop.set(require_payment=True)
    work = come_back(shop, sold, "repair").work
    orders.change_address(sold.order.pk, shop.act, address=Address("9 New Road", "York", "YO1 7HH"))
    orders.change_contact(
        sold.order.pk, shop.act, contact=Contact("Test Buyer 123", "buyer9@example.com")
    )
    shop.send()
    assert (mail.emails[-1]["To"], "We will repair" in last_email(mail)) == (
        "buyer9@example.com",
        True,
    )
    api.patch(f"/api/v1/orders/{sold.order.reference}/", {"delivery": COLLECTION})
    shop.advance(work, Stage.READY)
    shop.send()
    assert ("is ready to collect" in last_email(mail), "payment" in last_email(mail)) == (
        True,
        False,
    )
    assert shop.advance(work, Stage.DELIVERED).was_collected


@pytest.mark.parametrize(("outcome", "status"), [("credited", "credited"), (None, "replaced")])
def test_a_supplier_owes_for_a_card_until_it_is_settled(shop, api, owner, outcome, status):
    build = shop.build()
    card = build.card
    stock.swap_card(build.pk, shop.act, **WHY)
    claim = {"supplier": "Example Parts", "rma_number": "RMA-77"}
    assert api.post(f"/api/v1/gpus/{card.pk}/send-back/", claim).status_code == 200
    assert "RMA number: RMA-77" in owner.get("/admin/stock/").text
    [owed] = api.get("/api/v1/supplier-claims/?owed=true").json()["results"]
    url = f"/api/v1/supplier-claims/{owed['id']}/"
    api.patch(url, {"expected_date": "2027-03-15"})
    assert dates(build)[0] == date(2027, 3, 17)
    if outcome:
        api.post(f"{url}settle/", {"outcome": outcome})
        assert dates(build)[0] is None
    else:
        shop.cards(1, card.claims.get().delivery)
    assert api.get(url).json()["status"] == status
    assert "RMA-77" not in owner.get("/admin/stock/").text


def test_the_same_card_coming_back_settles_its_claim(shop):
    [card] = shop.cards()
    stock.quarantine_card(card.pk, shop.act, **WHY)
    stock.return_card(card.pk, shop.act, supplier="Example", expected_date=date(2027, 3, 9))
    stock.restock_card(card.pk, shop.act, **WHY)
    assert (card.claims.get().status, card.claims.get().delivery.cancelled) == ("repaired", True)


def test_a_replacement_comes_from_the_supplier_named_on_the_claim(shop):
    [card] = shop.cards()
    stock.quarantine_card(card.pk, shop.act, **WHY)
    stock.return_card(card.pk, shop.act, supplier="Example", expected_date=date(2027, 3, 9))
    claims.change_claim(card.claims.get().pk, shop.act, supplier="Another")
    assert card.claims.get().delivery.supplier == "Another"


def test_a_machine_whose_card_was_faulty_cannot_go_back_as_having_no_fault(shop, sold):
    found = come_back(shop, sold, "repair")
    stock.swap_card(found.work.pk, shop.act, **WHY)
    with pytest.raises(Refused, match="as a repair"):
        returns.decide(found.pk, shop.act, outcome="no_fault")
    assert fresh(found).work.is_open


def test_a_refund_after_a_stopped_repair_is_shown_and_gives_back_no_part(shop, sold, owner):
    kit = shop.part("KIT", 1)
    found = come_back(shop, sold, "repair")
    building.start(found.work.pk, shop.act)
    building.swap_part(found.work.pk, shop.act, part="KIT", **WHY)
    returns.decide(found.pk, shop.act, outcome="refund")
    assert fresh(kit).on_hand == 0
    assert "came back for good" in owner.get(page_of(found)).text
    assert f"{found} Test Buyer 123 Nothing to refund" in words(owner.get("/admin/invoicing/owed/"))


def test_marking_it_delivered_months_later_gives_no_new_rights(shop):
    build = shop.build(at=Stage.DISPATCHED)
    shop.go_to(2027, 8, 2, 9)
    dispatching.mark_delivered(build.pk, shop.act)
    found = deadlines(fresh(build).item, Workshop.objects.get(), date(2027, 8, 2))
    assert (found.delivered, found.is_delivery_assumed) == (date(2027, 3, 3), True)


def test_a_number_that_is_shared_with_a_returned_machine_cannot_be_corrected(shop):
    first, second = pair(shop)
    dispatching.dispatch_order(first.order.pk, shop.act, carrier="dpd", tracking_numbers=[ONE])
    come_back(shop, first)
    with pytest.raises(Refused, match="has a return"):
        dispatching.correct_tracking(second.pk, shop.act, **PARCEL)


def test_a_dispatch_is_not_offered_for_change_while_it_has_a_return(shop, owner):
    build = shop.build(at=Stage.DISPATCHED)

    def offers():
        shown = [
            words(owner.get(page_of(each), {"open": "machine-1"})) for each in (build, build.order)
        ]
        labels = "Undo last stage", "Correct tracking number"
        return {label in text for text in shown for label in labels}

    found = returns.book(build.pk, shop.act, kind="damaged", **WHY)
    assert offers() == {False}
    from_an_old_page = owner.get(open_action(owner, build, "undo").url)
    assert f"has a return, {found}" in words(from_an_old_page)
    returns.cancel(found.pk, shop.act, **WHY)
    assert offers() == {True}
