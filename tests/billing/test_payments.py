from datetime import date
from decimal import Decimal

import pytest

from builds.stages import Stage
from cobaltshop.workflows import dispatching, invoices, orders, payments, quotes, terms
from harness.samples import COBALT, MAX, PARCEL
from orders.models import Order
from tests.billing.books import balance, delivered, invoice, papers, pay, refund_decided, rows, said
from tests.orders.sale.selling import history, quoted
from tests.support.forms import form_with, open_action, press
from tests.support.pages import page, words
from tests.support.shop import fresh
from workshop.errors import Refused


def test_a_deposit_a_balance_and_goodwill_leave_nothing_owing(shop, api):
    order = shop.order(COBALT | {"price": "5359"})

    def post(what, **body):
        reply = api.post(f"/api/v1/orders/{order}/{what}/", body)
        assert reply.status_code == 200, reply.text
        shop.wait(days=1)
        return reply.json()

    assert post("payments", amount="3000")["balance"] == "2359.00"
    post("documents", kind="invoice", amount="3000")
    assert post("payments", amount="2359", method="card", reference="4242")["paid_at"]
    post("documents", kind="invoice")
    assert post("credits", amount="150", reason="A scratched panel")["balance"] == "-150.00"
    last = post("refunds", amount="150")
    assert (last["balance"], last["paid_amount"], last["totals"]["gross"]) == (
        "0.00",
        "5209.00",
        "5359.00",
    )

    listed = api.get("/api/v1/payments/", {"order": order}).json()["results"]
    assert sorted((row["date"], row["method"], row["amount"]) for row in listed) == [
        ("2027-03-01", "bank_transfer", "3000.00"),
        ("2027-03-03", "card", "2359.00"),
        ("2027-03-06", "card", "-150.00"),
    ]
    assert papers(order) == [
        ("INV-0001", "2500.00", "500.00"),
        ("INV-0002", "1965.83", "393.17"),
        ("CN-0001", "125.00", "25.00"),
    ]
    for what in ("not_paid", "not_invoiced", "out_of_balance"):
        assert api.get("/api/v1/orders/", {"to_settle": what}).json()["results"] == []


def test_add_payment_starts_at_the_balance_and_a_second_press_adds_nothing(shop, owner):
    order = shop.order()
    pay(shop, order, 3000)
    form = form_with("Add payment", open_action(owner, order, "pay"))
    assert form.values["amount"] == "1200.00"
    form.fill(amount="£1,200").press("Add payment"), form.press("Add payment")
    assert (rows(order), balance(order)) == ([3000, 1200], 0)


def test_a_payment_above_the_balance_is_questioned_first(shop, owner):
    order = shop.order()
    shown = press("Add payment", open_action(owner, order, "pay"), amount="42000")
    assert ("£37,800.00 more than is due" in words(shown), rows(order)) == (True, [])
    press("Add payment", shown, overpaid="for 42000")
    assert rows(order) == [42000]


def test_whoever_owes_money_is_listed_once(shop, owner):
    has_left, deposit_due, not_invoiced = delivered(shop), shop.order(), shop.order()
    invoice(shop, deposit_due, 1500), pay(shop, deposit_due, 1000)
    shown = words(owner.get("/admin/invoicing/owed/"))
    assert [shown.count(str(each)) for each in (deposit_due, not_invoiced, has_left)] == [1, 1, 1]
    assert "£500.00 due now" in shown
    invoice(shop, has_left, 700)
    assert "£700.00 due now" not in words(owner.get("/admin/invoicing/owed/"))


@pytest.mark.parametrize(
    ("what", "body", "status", "why"),
    [
        ("payments", {"amount": "0"}, 400, "0.01"),
        ("payments", {"amount": "-5"}, 400, "0.01"),
        ("payments", {"amount": "1.005"}, 400, "decimal places"),
        ("payments", {"amount": "1", "date": "2027-03-02"}, 400, "not come yet"),
        ("payments", {"amount": "1", "date": "0027-03-01"}, 400, "cannot be right"),
        ("payments", {"amount": "1", "method": "beads"}, 400, "valid choice"),
        ("refunds", {"amount": "1000.01"}, 409, "more than the £1,000.00"),
        ("credits", {"amount": "4200.01", "reason": "x"}, 409, "more than the £4,200.00"),
        ("credits", {"amount": "1"}, 400, "required"),
        ("documents", {"kind": "invoice", "amount": "4200.01"}, 400, "Only £4,200.00"),
        ("documents", {"kind": "credit_note"}, 400, "valid choice"),
    ],
)
def test_what_cannot_be_right_is_refused_and_stores_nothing(shop, api, what, body, status, why):
    order = shop.order()
    pay(shop, order, 1000)
    reply = api.post(f"/api/v1/orders/{order}/{what}/", body)
    assert (reply.status_code, why in str(reply.json())) == (status, True)
    assert (rows(order), balance(order), papers(order)) == ([1000], 3200, [])


def test_a_voided_payment_leaves_the_list_and_shuts_the_gate_again(shop, api):
    shop.set(require_payment=True)
    build = shop.build(at=Stage.READY)
    slip = pay(shop, build.order, 4200)
    assert api.post(f"/api/v1/payments/{slip.pk}/void/", {"reason": "Wrong order"}).json()[
        "voided_at"
    ]
    assert api.post(f"/api/v1/payments/{slip.pk}/void/", {"reason": "Again"}).status_code == 409
    assert api.get("/api/v1/payments/").json()["results"] == []
    assert history(build.order)[-1] == "Payment of £4,200.00 on 2 March 2027 voided. Wrong order"
    with pytest.raises(Refused, match="has not been paid for"):
        dispatching.dispatch(build.pk, shop.act, **PARCEL)


def test_a_payment_cannot_be_voided_from_under_its_refund(shop):
    order = shop.order()
    payment = pay(shop, order, 1000)
    payments.add_refund(order.pk, shop.act, amount=Decimal(400))
    with pytest.raises(Refused, match="Void the refund first"):
        payments.void(payment.pk, shop.act, reason="Slip")


def test_an_order_that_comes_to_nothing_needs_no_payment_to_leave(shop):
    shop.set(require_payment=True)
    build = shop.build(at=Stage.READY)
    terms.change_terms(build.order.pk, shop.act, discount=Decimal(100))
    assert shop.advance(build, Stage.DISPATCHED)


def test_a_refund_that_is_not_owed_must_be_explained(shop, owner):
    order, label = shop.order(), "Record a refund"
    pay(shop, order, 4200)
    asked = press(label, open_action(owner, order, "refund"), amount="150")
    assert "£150.00 more than they have overpaid" in words(asked)
    press(label, asked, goodwill="It was late")
    assert (rows(order), balance(order), bool(fresh(order).paid_at)) == ([4200, -150], 0, True)


def test_goodwill_lapses_with_a_cancelled_order_so_no_more_goes_back_than_came(shop):
    order = shop.order()
    pay(shop, order, 4200)
    payments.add_refund(order.pk, shop.act, amount=Decimal(150), goodwill="Late")
    orders.cancel_order(order.pk, shop.act, reason="Too late")
    assert balance(order) == -4050
    assert "You have paid £4,050.00, so we will refund £4,050.00." in said("cancelled")[0]


def test_a_credit_is_taken_back_by_another_row_and_only_once(shop, api):
    order = shop.order()
    payments.give_credit(order.pk, shop.act, amount=Decimal(150), reason="Late")
    address = f"/api/v1/credits/{order.credits.get().pk}/take-back/"
    assert [api.post(address, {"reason": "Slip"}).status_code for _ in range(2)] == [200, 409]
    assert (balance(order), order.credits.count()) == (4200, 2)


def test_the_invoice_route_adds_the_row_that_makes_up_the_difference(shop):
    order = shop.order(COBALT | {"price": "5359"})
    for said_so in (
        {"paid_amount": Decimal(3000)},
        {"paid": True},
        {"paid": True},
        {"paid": False},
    ):
        invoices.record_invoice(order.pk, shop.act, **said_so)
    assert (rows(order), fresh(order).paid_at) == ([3000, 2359, -5359], None)


def test_a_deposit_on_a_lost_quote_is_owed_back(shop):
    order = quoted(shop)
    pay(shop, order, 500), invoice(shop, order, 500)
    quotes.lose_quote(order.pk, shop.act)
    assert (balance(order), papers(order)[-1]) == (-500, ("CN-0001", "416.67", "83.33"))


def test_the_customers_page_says_what_is_left_and_how_to_pay_it(shop, client, api):
    shop.set(bank_details="Sort code 00-00-00")
    order = shop.order(COBALT, MAX)
    link = {"payment_link": "https://pay.example.com/abc"}
    assert api.post(f"/api/v1/orders/{order}/how-to-pay/", link).status_code == 200
    pay(shop, order, 3000)
    deposit = invoice(shop, order, 3000)
    shown = page(client, order)
    assert "Total, with VAT £9,000.00 Paid £3,000.00 To pay £6,000.00 Pay online" in shown
    assert "Sort code 00-00-00 Invoice INV-0001" in shown
    address = f"documents/{deposit.pk}.pdf"
    assert client.get(order.tracking_path + address).content.startswith(b"%PDF")
    assert client.get(shop.order(n=2).tracking_path + address).status_code == 404
    pay(shop, order, 6000, date=date(2027, 2, 28))
    assert not any(way in page(client, order) for way in ("Sort code", "Pay online"))


@pytest.mark.parametrize(
    "link", ["javascript:alert(1)", "http://pay.example.com/", "ftp://example.com"]
)
def test_a_payment_link_must_be_https(shop, api, link):
    reply = api.post(f"/api/v1/orders/{shop.order()}/how-to-pay/", {"payment_link": link})
    assert list(reply.json()) == ["payment_link"]


def test_a_payment_can_be_taken_with_the_order_on_the_phone(shop, owner):
    typed = {"name": "Test Buyer", "email": "buyer@example.com", "paid": "1000", "paid_by": "card"}
    form = form_with("Save unconfirmed", owner.get("/admin/phone-order/")).fill(**typed)
    assert "more than the total" in words(form.fill(paid="9000").press("Save unconfirmed"))
    form.fill(paid="1000").press("Save unconfirmed"), form.press("Save unconfirmed")
    assert [(row.amount, row.method) for row in Order.objects.get().payments.all()] == [
        (1000, "card")
    ]


def test_builders_see_no_money(shop, staff_as, api_as):
    order = delivered(shop)
    pay(shop, order, 4200), invoice(shop, order)
    return_ = refund_decided(shop, order)
    pages = [
        "",
        f"builds/build/{return_.build_id}/change/",
        f"returns/return/{return_.pk}/change/",
        "returns/return/",
    ]
    seen = "".join(staff_as("builder").get(f"/admin/{path}").text for path in pages)
    seen += api_as("builder").get("/api/v1/returns/").text
    assert str(return_) in seen
    assert not any(sign in seen for sign in ("£", "4200", "refund_amount"))


def test_a_refund_is_told_with_the_new_total_unless_it_is_voided_or_old(shop, mail):
    order = shop.order()
    pay(shop, order, 4200, date=date(2027, 1, 4)), shop.send()
    payments.add_refund(order.pk, shop.act, amount=Decimal(1), date=date(2027, 2, 1))
    payments.void(
        payments.add_refund(order.pk, shop.act, amount=Decimal(15)).pk, shop.act, reason="Slip"
    )
    payments.add_refund(order.pk, shop.act, amount=Decimal(150), goodwill="Late")
    shop.send()
    [told] = said("refund")
    assert ("paid you back £150.00" in told, "Total: £4,050.00" in told, said("total")) == (
        True,
        True,
        [],
    )


def test_voiding_a_refund_that_was_told_sends_a_correction(shop, mail):
    order = shop.order()
    pay(shop, order, 4300)
    slip = payments.add_refund(order.pk, shop.act, amount=Decimal(100))
    shop.send()
    payments.void(slip.pk, shop.act, reason="It was another order's")
    shop.send()
    _, correction = said("refund")
    assert "paid you back £100.00. That was our mistake" in correction
    assert "we will refund £100.00" in correction


def test_an_unpaid_deposit_invoice_is_what_is_due_now(shop, client, owner):
    order = shop.order()
    invoice(shop, order, 1000)
    assert "To pay £4,200.00 Of which, invoiced and due now £1,000.00" in page(client, order)
    slip = pay(shop, order, 3200)
    invoice(shop, order)
    assert "due now" not in page(client, order)
    assert "INV-0002 counted this payment" in words(open_action(owner, slip, "void"))
