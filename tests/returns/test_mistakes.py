"""Slips and changes of mind around a return lose no card, and tell the customer nothing false."""

import pytest

from builds.stages import Stage
from cobaltshop.admin.links import page_of
from cobaltshop.workflows import returns, stock
from notifications.models import Call
from tests.returns.test_returns import WHY, come_back
from tests.stock.parts.helpers import last_email
from tests.support.forms import open_action, press
from tests.support.pages import page, words
from tests.support.shop import fresh
from workshop.errors import Invalid


@pytest.fixture
def sold(shop):
    return shop.build(at=Stage.DELIVERED)


def test_a_receipt_can_be_taken_back(shop, sold, owner, client, mail):
    found = come_back(shop, sold)
    shop.send()
    assert "Returned to us" in page(client, sold.order)
    press("It has not arrived", open_action(owner, found, "undo-receipt"))
    shop.send()
    assert (fresh(found).status, fresh(sold.card).status) == ("booked", "shipped")
    assert "We are expecting your" in last_email(mail)
    assert "Returned to us" not in page(client, sold.order)
    returns.receive(found.pk, shop.act)
    assert fresh(sold.card).status == "fitted"


@pytest.mark.parametrize(("cause", "status"), [("card", "quarantined"), ("memory", "used")])
@pytest.mark.parametrize("way", ["taken out", "taken out before the cause is known", "swapped"])
def test_a_card_that_was_the_fault_never_goes_on_the_shelf(shop, sold, way, cause, status):
    outcome = "repair" if way == "swapped" else "refund"
    found, card = come_back(shop, sold, outcome), sold.card
    if way == "taken out before the cause is known":
        stock.take_out_card(card.pk, shop.act)
    returns.decide(found.pk, shop.act, outcome=outcome, cause=cause)
    if way == "taken out":
        stock.take_out_card(card.pk, shop.act)
    elif way == "swapped":
        stock.fit_card(found.work.pk, shop.act, serial=shop.cards()[0].serial)
    assert (fresh(card).status, str(found) in fresh(card).fault) == (status, cause == "card")


def test_no_fault_found_has_no_cause(shop, sold):
    found = come_back(shop, sold)
    returns.decide(found.pk, shop.act, outcome="repair", cause="card")
    with pytest.raises(Invalid, match="no fault was found"):
        returns.decide(found.pk, shop.act, outcome="no_fault", cause="card")
    returns.decide(found.pk, shop.act, outcome="no_fault")
    assert fresh(found).cause == ""


def test_a_second_return_is_offered_only_once_the_first_is_over(shop, sold, owner):
    paths = [
        page_of(sold),
        f"{page_of(sold.order)}?open=machine-1",
        f"/admin/returns/return/?q={sold.order}",
    ]

    def offers():
        return {f"/do/build/{sold.pk}/return/" in owner.get(path).text for path in paths}

    work = come_back(shop, sold, "repair").work
    assert offers() == {False}
    shop.advance(work, Stage.DISPATCHED)
    assert offers() == {True}


def test_a_stopped_repair_says_why_and_shows_no_promise(shop, sold, owner):
    found = come_back(shop, sold, "repair")
    returns.decide(found.pk, shop.act, outcome="refund")
    shown = words(owner.get(page_of(found.work)))
    assert f"Stopped, as the decision on {found} changed" in shown
    assert "Promised " not in shown.split("History")[0]


def test_a_repair_gets_its_own_card_back_if_that_was_good(shop, sold):
    work = come_back(shop, sold, "repair").work
    stock.swap_card(work.pk, shop.act, **WHY)
    assert "due for the repair." in Call.objects.open().get(reason="stock").script
    stock.restock_card(sold.card.pk, shop.act, **WHY)
    assert (fresh(work).card, fresh(sold.card).status) == (sold.card, "fitted")
    assert shop.advance(work, Stage.DISPATCHED).card == sold.card
