"""Machines that a sheet says are being built, or have left."""

from datetime import date

import pytest

from builds.models import Build
from builds.stages import Stage
from cobaltshop.admin.links import page_of
from cobaltshop.workflows import building, checking, dispatching, returns, stock
from harness.samples import PARCEL
from notifications.models import Call, Message
from orders.models import Machine, Order
from stock.models import Card
from tests.import_export.samples import issue_text, run_card_import, run_import, sheet
from tests.import_export.test_own_sheets import FEB, ROW
from tests.returns.test_returns import come_back
from tests.stock.parts.helpers import last_email
from tests.support import pages
from tests.support.forms import open_action, press
from tests.support.shop import fresh, messages
from workshop.errors import Refused

pytestmark = pytest.mark.usefixtures("shop")
BUILDING = ROW | {"Status": "Building", "GPU serial": "SN-9001"}
PAST = ROW | {"Ref": "100", "Date": date(2027, 2, 1), "Shipped": FEB, "Serial": "SN-9001"}


@pytest.mark.parametrize(
    ("word", "stage"),
    [
        ("Building", "assembly"),
        ("Built", "memory_check"),
        ("On test", "stress_test"),
        ("Packed", "stress_test"),
    ],
)
def test_it_comes_in_at_its_stage_with_its_card_and_needs_both_checks(shop, word, stage):
    kit = shop.part("KIT", 1, cobalt=1)
    run_import(sheet(BUILDING | {"Status": word}))
    build = Build.objects.get()
    assert (build.stage, str(build.card), build.card.status) == (stage, "SN-9001", "fitted")
    assert (bool(build.promised_dispatch_date), fresh(kit).on_hand) == (True, 1)
    for too_soon in (checking.start_test, building.pack):
        with pytest.raises(Refused):
            too_soon(build.pk, shop.act)
    with pytest.raises(Refused):
        dispatching.dispatch(build.pk, shop.act, **PARCEL)
    assert not Message.objects.exists()
    if build.owes_memory_check:
        checking.check_memory(build.pk, shop.act, installed_gb=64, speed_mts=6000)
    assert shop.advance(build, Stage.DISPATCHED).is_proven


def test_its_card_is_taken_from_a_build_that_had_only_reserved_it(shop):
    waiting = shop.build()
    run_import(sheet(BUILDING | {"GPU serial": waiting.card.serial.lower()}))
    assert (fresh(waiting).card, Card.objects.get().status) == (None, "fitted")


def test_a_later_sheet_that_takes_a_card_sends_no_apology_for_a_date_never_given(shop):
    [card] = shop.cards()
    shop.delivery(1, date(2027, 3, 22))
    run_import(sheet(ROW | {"Ref": "1", "Paid": "y"}))
    first = Build.objects.get()
    outcome = run_import(sheet(BUILDING | {"Ref": "2", "GPU serial": card.serial}))
    shop.send(minutes=31)
    assert f"is taken from {first}" in issue_text(outcome)
    assert (fresh(first).promised_dispatch_date > date(2027, 3, 22), Message.objects.count()) == (
        True,
        0,
    )


def test_undoing_and_starting_again_takes_no_second_set_of_parts(shop):
    kit = shop.part("KIT", 5, cobalt=1)
    run_import(sheet(BUILDING))
    building.undo(pk := Build.objects.get().pk, shop.act, reason="Wrong")
    building.start(pk, shop.act)
    assert fresh(kit).on_hand == 5


def test_a_past_sale_with_no_serial_gives_it_when_it_comes_back(shop, api, owner):
    run_import(sheet(PAST | {"Serial": ""}), history=True)
    [spare] = shop.cards()
    found = returns.book(Build.objects.get().pk, shop.act, kind="warranty", reason="Fan")
    assert "serial" in api.post(f"/api/v1/returns/{found.pk}/receive/").json()
    press("Mark as received", open_action(owner, found, "receive"), serial="SN-77")
    returns.decide(found.pk, shop.act, outcome="no_fault")
    assert (str(fresh(found).work.card), fresh(spare).status) == ("SN-77", "free")


def test_a_row_on_hold_is_held():
    run_import(sheet(ROW | {"Status": "On hold", "Paid": "y"}))
    assert Build.objects.get().is_held


def test_with_no_serial_it_is_given_no_card_as_though_that_were_in_it(shop):
    shop.cards()
    outcome = run_import(sheet(BUILDING | {"GPU serial": "SN-9001", "Qty": 2}))
    found = [(build.stage, build.card.status) for build in Build.objects.order_by("id")]
    assert found == [("assembly", "fitted"), ("queued", "reserved")]
    assert "no card's serial" in issue_text(outcome)


def test_a_card_cannot_be_in_two_machines(shop):
    fitted = shop.build(at=Stage.ASSEMBLY).card
    for rows, why in [
        ([BUILDING, BUILDING], "also in row 2"),
        ([BUILDING | {"GPU serial": fitted.serial}], "is fitted"),
        ([BUILDING | {"GPU serial": "SN-1, SN-2"}], "more serials than machines"),
    ]:
        assert why in issue_text(run_import(sheet(*rows)))
    assert Order.objects.count() == 1


def test_a_past_sale_tells_nobody_and_is_in_no_figure(shop, owner, api, client):
    too_big = {"Postcode": "ZE1 0AA", "params_b": 70, "task": "full", "Price": 4000}
    before = owner.get("/admin/report/").context["charts"]
    outcome = run_import(sheet(PAST | too_big), history=True, notify=True)
    shop.wait(days=10), shop.sweep()
    order = Order.objects.get()
    assert (outcome.summary, order.status) == ("Added 1 order, 1 past sale.", "dispatched")
    assert (Message.objects.count(), Call.objects.count()) == (0, 0)
    assert owner.get("/admin/report/").context["charts"] == before
    assert order.reference not in owner.get("/admin/invoicing/").text
    sales = api.get("/api/v1/sales.csv?first_date=2027-01-01&last_date=2027-12-31")
    assert order.reference not in sales.content.decode()
    assert "Tuesday 9 February 2027" in pages.page(client, order)
    build = Build.objects.get()
    for page in (page_of(order), page_of(build), f"/api/v1/orders/{order.reference}/"):
        assert (api if "api" in page else owner).get(page).status_code == 200
    with pytest.raises(Refused):
        building.undo(build.pk, shop.act, reason="Wrong")
    assert issue_text(run_import(sheet(PAST | too_big), history=True)).count("differs") == 0


@pytest.mark.postgres
def test_a_return_finds_a_past_sale_by_its_serial(shop, owner, mail):
    run_import(sheet(PAST), history=True)
    sold = Build.objects.get()
    assert str(sold) in owner.get("/admin/returns/return/?q=SN-9001").text
    found = come_back(shop, sold, "repair")
    assert (found.warranty_until, str(found.work.card)) == (date(2028, 2, 9), "SN-9001")
    shop.advance(found.work, Stage.DISPATCHED)
    shop.send()
    assert "(repair) has passed" in last_email(mail)


def test_a_past_sale_needs_only_a_name_a_machine_and_a_date():
    bare = PAST | dict.fromkeys(["Email", "Address", "Postcode", "Serial"], "")
    undated = bare | {"Date": "", "Shipped": "yes"}
    assert "needs a date" in issue_text(run_import(sheet(undated), history=True))
    Machine.objects.update(price=4299)
    outcome = run_import(sheet(bare | {"Paid": "invoiced"}), history=True)
    assert (outcome.past, Build.objects.get().item.price) == (1, None)
    assert "has left, and is not paid in full" in issue_text(outcome)


def test_the_sheet_of_cards_says_which_went_in_which_order(shop):
    run_import(sheet(PAST | {"Serial": ""}, ROW | {"Ref": "101", "Paid": "y"}), history=True)
    [spare] = shop.cards()
    run_card_import(
        sheet(*({"Serial": f"SN-{n}", "Used in order": f"#{n}"} for n in (99, 100, 101)))
    )
    found = [(str(build.card), build.card.status) for build in Build.objects.order_by("id")]
    assert found == [("SN-100", "shipped"), ("SN-101", "reserved")]
    assert (Card.objects.count(), fresh(spare).status) == (3, "free")


def test_an_order_of_which_half_has_left_confirms_only_the_rest(shop):
    run_import(sheet(PAST, {"Ref": "100", "Machine": "Max"}), history=True, notify=True)
    assert list(Build.objects.order_by("id").values_list("stage", flat=True)) == [
        "delivered",
        "queued",
    ]
    [confirmation] = messages("confirmed")
    assert (Order.objects.get().status, len(confirmation.dates)) == ("confirmed", 1)


@pytest.mark.parametrize("is_reserved", [False, True])
def test_a_past_sale_that_comes_back_cannot_take_a_new_card(shop, owner, is_reserved):
    run_import(sheet(PAST | {"Serial": ""}), history=True)
    found = returns.book(Build.objects.get().pk, shop.act, kind="warranty", reason="Fan")
    card = shop.build().card if is_reserved else shop.cards()[0]
    reply = press("Mark as received", open_action(owner, found, "receive"), serial=card.serial)
    assert f"Card {card} is recorded as new" in pages.words(reply)
    assert (fresh(found).status, fresh(card).status) == ("booked", card.status)
    stock.strike_off_card(card.pk, shop.act)
    returns.receive(found.pk, shop.act, serial=card.serial)
    assert fresh(found).build.card.serial == card.serial


def test_the_customer_sees_no_time_or_check_that_the_sheet_did_not_give(shop, client):
    run_import(sheet(BUILDING | {"Status": "On test"}))
    build = Build.objects.get()

    def steps():
        [machine] = client.get(build.order.tracking_path).context["machines"]
        return [(step.state, step.at) for step in machine.steps[:4]]

    assert steps() == [("done", None), ("done", None), ("now", None), ("todo", None)]
    shop.wait(hours=1)
    checking.check_memory(build.pk, shop.act, installed_gb=64, speed_mts=6000)
    assert steps()[2:] == [("done", None), ("now", shop.act.now)]


def test_a_past_sale_claims_no_advice_debt_or_way_of_delivery(shop, owner):
    run_import(sheet(PAST | {"Address": "", "Postcode": "", "Price": 4000}), history=True)
    sold = Build.objects.get()
    shown = pages.words(owner.get(page_of(sold.order)))
    assert "Payment not recorded" in shown
    assert not any(text in shown for text in ("Not paid", "Advised on", "cannot size"))
    form = open_action(owner, come_back(shop, sold), "decide")
    assert "no address, so the customer would be told to collect" in pages.words(form)
