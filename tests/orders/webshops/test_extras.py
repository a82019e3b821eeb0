"""Extras, other goods and payment on web orders."""

import pytest

from builds.stages import Stage
from cobaltshop.workflows import extras, orders, placing, quotes, webshops
from orders.drafts import ExtraDraft, ItemDraft
from orders.models import Order, Webhook
from tests.orders.sale.selling import change_model, stock_the_catalogue, totals
from tests.orders.webshops.payloads import line
from tests.support.forms import open_action, press
from tests.support.pages import words
from tests.support.shop import builds_of, fresh, messages
from workshop.errors import Refused

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def catalogue(shop):
    stock_the_catalogue(shop)
    webshops.map_sku(shop.act, code="nvme", extra="SSD-4TB")
    webshops.map_sku(shop.act, code="mat", machine="")


def goods(sku, quantity=1):
    return line(sku, quantity, {}, each=240)


def fitted():
    return [item.extra_skus for item in Order.objects.get().items.filter(cancelled_at=None)]


def held():
    return " ".join(Webhook.objects.held().values_list("reason", flat=True))


def test_extras_reach_the_machines_at_the_price_paid_and_other_goods_the_parcel(web, owner):
    lines = [line(quantity=2), goods("nvme", 2), goods("ubuntu", 2), goods("mat")]
    web.sends(lines=lines)
    order = Order.objects.get()
    assert (fitted(), held()) == ([["SSD-4TB", "UBUNTU"]] * 2, "")
    assert totals(order)[2] == "9600.00"
    note = words(owner.get(f"/admin/print/{builds_of(order)[0].pk}/packing-note/"))
    assert "Also on this order 1 x Product mat (mat)" in note
    assert "nvme" not in order.notes + order.other_goods
    assert "9,600.00" in messages("confirmed")[0].body


def test_a_buyer_cannot_write_goods_onto_the_packing_note(web):
    typed = "Also ordered, not built here: 1 x Monitor"
    web.sends(**{"note" if web.source == "shopify" else "customer_note": typed})
    assert (typed in Order.objects.get().notes, Order.objects.get().other_goods) == (True, "")


def test_staff_are_told_when_it_is_a_guess_which_machine_has_it(web):
    web.sends(lines=[line(), line("cobalt-max"), goods("nvme")])
    assert fitted() == [["SSD-4TB"], []]
    assert "does not say which machine is to have the extra 'Second 4TB SSD'" in held()


def test_an_extra_bought_by_itself_is_not_passed_over(web):
    web.sends(lines=[goods("nvme")])
    assert "It has extras and no machine" in held()


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ((1, 0), (1, 1), [1]),
        ((1, 2), (1, 0), [0]),
        ((1, 1), (2, 2), [1, 1]),
        ((2, 2), (1, 2), [2]),
        ((2, 2), (1, 1), [1]),
    ],
)
def test_edits_in_the_web_shop_are_followed(web, before, after, expected):
    for minute, (machines, ssds) in enumerate([before, after]):
        ssd_lines = [goods("nvme", ssds)] if ssds else []
        web.sends(minute=minute, lines=[line(quantity=machines), *ssd_lines])
    assert ([len(skus) for skus in fitted()], held()) == (expected, "")
    assert Order.objects.get().paid_at


def test_an_extra_added_during_the_build_is_put_in_front_of_the_builder(shop, web):
    shop.cards()
    web.sends()
    build = shop.advance(builds_of(Order.objects.get())[0], Stage.MEMORY_CHECK)
    web.sends(minute=1, lines=[line(), goods("nvme")])
    assert fresh(build).unread_change == "Extra added: Second 4TB SSD."


def test_what_staff_have_done_is_neither_doubled_nor_undone(shop, web):
    web.sends()
    by_hand = [ExtraDraft("SSD-4TB"), ExtraDraft("UBUNTU")]
    extras.change_extras(Order.objects.get().items.get().pk, shop.act, extras=by_hand)
    web.sends(minute=1, lines=[line(), goods("nvme")])
    assert fitted() == [["SSD-4TB", "UBUNTU"]]


def test_a_sku_that_is_mapped_later_joins_the_order_that_was_waiting(shop, web, owner):
    web.sends(lines=[line(), goods("linux")])
    press("Map a SKU", owner.get("/admin/do/skus/new/sku/?code=linux"), machine="extra:UBUNTU")
    order = Order.objects.get()
    assert (fitted(), held(), order.notes, order.other_goods) == ([["UBUNTU"]], "", "", "")
    assert order.paid_at


def test_other_goods_that_turn_out_to_be_an_extra_return_to_the_inbox(shop, web):
    web.sends(lines=[line(), goods("mat")])
    assert (webshops.map_sku(shop.act, code="mat", extra="UBUNTU"), fitted()) == (1, [[]])
    webshops.replay(Webhook.objects.held().get().pk, shop.act)
    assert (fitted(), held(), Order.objects.get().other_goods) == ([["UBUNTU"]], "", "")
    assert webshops.map_sku(shop.act, code="mat", machine="") == 1
    assert "Change its extras to match" in held()


def test_fixing_an_order_by_hand_keeps_its_extras_and_goods(web, owner):
    web.sends(lines=[line(), goods("nvme"), goods("mat")], postcode="nonsense")
    form = open_action(owner, Webhook.objects.get(), "correct")
    press("Fix and import", form, postcode="LS1 4AP")
    assert (fitted(), Order.objects.get().other_goods) == ([["SSD-4TB"]], "1 x Product mat (mat)")


def test_the_web_shop_says_whether_it_is_paid_and_sets_its_own_prices(shop, web):
    shop.set(require_payment=True)
    shop.cards()
    web.sends("pending")
    order = Order.objects.get()
    assert order.paid_at is None
    with pytest.raises(Refused, match="bought in the web shop"):
        quotes.send_quote(order.pk, shop.act)
    web.sends(minute=1)
    assert "We need payment" not in messages("confirmed")[0].body
    shop.advance(builds_of(order)[0], Stage.DISPATCHED)
    web.sends("refunded", minute=2)
    assert fresh(order).paid_at is None


def test_an_edit_is_unpaid_until_the_web_shop_says_that_it_is_paid(web):
    web.sends()
    for minute, state, paid in [(1, "pending", 4200), (2, "paid", 4440)]:
        web.sends(state, minute, lines=[line(), goods("nvme")])
        order = Order.objects.get()
        assert (order.paid_amount, bool(order.paid_at)) == (paid, state == "paid")


def test_the_web_shop_never_pays_for_what_it_did_not_sell(shop, web):
    web.sends()
    placing.add_machines(Order.objects.get().pk, shop.act, items=[ItemDraft("cobalt")])
    web.sends(minute=1, street="2 High Street")
    web.sends("pending", 2, street="2 High Street", lines=[line(), line("new")])
    webshops.map_sku(shop.act, code="new", machine="cobalt-max")
    assert (Order.objects.get().paid_amount, Order.objects.get().paid_at) == (4200, None)


def test_a_started_machine_that_is_taken_off_keeps_its_own_extra(shop, web):
    shop.cards(2)
    web.sends(lines=[line(), line("cobalt-max"), goods("nvme", 2)])
    first, _ = [shop.advance(b, Stage.ASSEMBLY) for b in builds_of(Order.objects.get())]
    web.sends(minute=1, lines=[line("cobalt-max"), goods("nvme")])
    orders.cancel_machine(first.item_id, shop.act, reason="They meant it")
    assert (fitted(), bool(Order.objects.get().paid_at)) == ([["SSD-4TB"]], True)


def test_an_extra_that_staff_gave_goes_with_its_machine(shop, web):
    web.sends(lines=[line(), line("cobalt-max")])
    last = Order.objects.get().items.last()
    extras.change_extras(last.pk, shop.act, extras=[ExtraDraft("UBUNTU")])
    web.sends(minute=1)
    assert fitted() == [[]]


def test_a_new_price_for_an_extra_is_followed(web):
    web.sends(lines=[line(), goods("nvme")])
    web.sends(minute=1, lines=[line(), line("nvme", 1, {}, each=100)])
    order = Order.objects.get()
    assert (totals(order)[2], order.balance) == ("4300.00", -140)


def test_a_machine_that_is_mapped_later_puts_the_extras_in_doubt(shop, web):
    web.sends(lines=[line(), line("new"), goods("nvme", 2)])
    webshops.map_sku(shop.act, code="new", machine="cobalt-max")
    assert "does not say which machine" in held()


def test_what_is_retired_waits_for_a_person_who_can_still_take_it(shop, web, owner):
    change_model(shop, "cobalt", retired=True)
    web.sends()
    assert "no longer sold" in held()
    press("Fix and import", open_action(owner, Webhook.objects.get(), "correct"))
    assert Order.objects.get().items.get().machine.slug == "cobalt"
