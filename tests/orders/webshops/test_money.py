"""A web order's total, VAT, payments and refunds are the web shop's own."""

from decimal import Decimal
from itertools import permutations

import pytest

from builds.models import Build
from cobaltshop.selectors.bills import bill_of
from cobaltshop.workflows import webshops
from orders.models import Order, Webhook
from tests.billing.books import pay
from tests.orders.webshops.payloads import (
    REFUND,
    SHIPPING,
    line,
    woocommerce,
    woocommerce_fee,
    woocommerce_line,
)
from tests.orders.webshops.test_inbox import correct
from tests.orders.webshops.webhooks import send_webhook
from tests.support.shop import messages, open_calls


def figures():
    order = Order.objects.get()
    return order.total, bill_of(order).totals.vat, order.paid_amount, order.balance


def rows():
    return list(Order.objects.get().payments.not_voided().values_list("amount", flat=True))


def held():
    return "".join(Webhook.objects.held().values_list("reason", flat=True))


def test_delivery_and_other_goods_are_lines_of_the_order(web, shop):
    webshops.map_sku(shop.act, code="mat")
    goods = [line(), line("mat", 2, {}, each=15)]
    web.sends(lines=goods, shipping_lines=[SHIPPING[web.source]("Next day", 60)])
    assert (figures(), held()) == ((4290, 715, 4290, 0), "")
    lines = bill_of(Order.objects.get()).lines
    assert [(each.kind, each.quantity, each.price) for each in lines] == [
        ("machine", 1, 4200),
        ("one_off", 2, 15),
        ("carriage", 1, 60),
    ]


def test_a_fee_is_a_line_and_the_pennies_of_a_quantity_are_shared_out(shop):
    three = line(quantity=3, each=Decimal(14000) / 3)
    send_webhook("woocommerce", woocommerce(lines=[three], fee_lines=[woocommerce_fee("Rush", 90)]))
    assert (figures(), held()) == ((14090, Decimal("2348.33"), 14090, 0), "")


def test_lines_that_do_not_add_up_are_placed_and_a_person_is_told(shop):
    send_webhook("woocommerce", woocommerce(total="4320.00", total_tax="720.00"))
    assert (Order.objects.get().status, figures()) == ("confirmed", (4320, 720, 4320, 0))
    assert "£4,200.00" in held()


def test_a_sale_without_vat_has_none(shop):
    untaxed = woocommerce_line(line()) | {"total": "3500.00", "total_tax": "0.00"}
    send_webhook("woocommerce", woocommerce(line_items=[untaxed], total="3500", total_tax="0"))
    assert (figures(), held()) == ((3500, 0, 3500, 0), "")


@pytest.mark.parametrize("sku", ["", "renamed", "cobalt-max"])
def test_no_change_of_sku_touches_the_machine(web, sku):
    web.sends(lines=[line(id=7)])
    web.sends(minute=1, lines=[line(sku, id=7)])
    assert [build.item.machine.slug for build in Build.objects.open()] == ["cobalt"]
    assert (figures(), held(), messages("cancelled")) == ((4200, 700, 4200, 0), "", [])


@pytest.mark.parametrize("arrival", list(permutations(range(3))))
def test_refunds_of_money_are_recorded_once_in_whatever_order_they_come(web, arrival):
    refunds = [REFUND[web.source](500), REFUND[web.source](25, 2)]
    for n in [*arrival, *arrival]:
        web.sends(minute=n, refunds=refunds[:n])
    assert (sorted(rows()), figures()) == ([-500, -25, 4200], (4200, 700, 3675, 0))
    assert (Build.objects.open().count(), open_calls(), held()) == (1, ["stock"], "")


def test_a_refund_of_a_machines_price_asks_which_machine(web):
    web.sends(lines=[line(quantity=2)])
    web.sends(minute=1, lines=[line(quantity=2)], refunds=[REFUND[web.source](4200)])
    assert (rows(), open_calls()) == ([8400, -4200], ["cancellation", "stock"])


def test_money_that_staff_recorded_first_is_not_counted_twice(web, shop):
    web.sends("pending")
    pay(shop, Order.objects.get(), 4200)
    web.sends("paid", 1)
    assert rows() == [4200]
    assert "same money" in held()


@pytest.mark.slow
def test_a_corrected_order_is_paid_and_follows_later_edits(web, staff_as):
    both = [line(), line("CM-128", each=5400)]
    web.sends(lines=both, postcode="LS1")
    chosen = {"machine0": "cobalt", "machine1": "cobalt-max", "postcode": "LS1 4AP"}
    assert correct(staff_as("sales"), Webhook.objects.get(), **chosen).status_code == 302
    assert (figures(), held()) == ((9600, 1600, 9600, 0), "")
    web.sends(minute=1, lines=both[:1], postcode="LS1", refunds=[REFUND[web.source](5400)])
    assert [build.item.machine.slug for build in Build.objects.open()] == ["cobalt"]
    assert figures() == (4200, 700, 4200, 0)


def test_the_billing_address_becomes_bill_to(shop):
    body = woocommerce()
    body["shipping"] |= {"address_1": "2 Low Road", "city": "York", "postcode": "YO1 7HH"}
    body["billing"]["company"] = "Example Labs"
    send_webhook("woocommerce", body)
    order = Order.objects.get()
    assert (str(order.billing), order.town) == (
        "Example Labs, 1 High Street, Leeds, LS1 4AP",
        "York",
    )
