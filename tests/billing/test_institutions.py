from decimal import Decimal

import pytest

from cobaltshop.workflows import extras, orders, payments, placing, quotes, sizing, terms
from harness.samples import COBALT, MAX, UNDERSIZED, order_body
from orders.drafts import ExtraDraft
from orders.models import Order
from tests.billing.books import ACCOUNTS, INSTITUTION, invoice, pay, said
from tests.orders.sale.selling import (
    add_model,
    change_model,
    pdf_words,
    totals,
)
from tests.support.forms import open_action, press
from tests.support.pages import page, words
from tests.support.shop import fresh, messages
from workshop.errors import Invalid, Refused

ADDRESS = {"line1": "1 College Road", "town": "Leeds", "postcode": "LS2 9JT"}


def with_no_address(api, **more):
    body = {"customer": INSTITUTION, "items": [COBALT], **more}
    return Order.objects.get(reference=api.post("/api/v1/orders/", body).json()["reference"])


def test_a_name_and_an_email_are_enough_for_a_quote_but_not_to_confirm(shop, api, owner):
    order = with_no_address(api)
    assert "deliver to" not in pdf_words(quotes.send_quote(order.pk, shop.act).pdf)
    with pytest.raises(Refused, match="has no address"):
        quotes.accept_quote(order.pk, shop.act)
    press("Accept quote", open_action(owner, order, "accept"), **ADDRESS)
    assert (fresh(order).status, fresh(order).postcode) == ("confirmed", "LS2 9JT")


def test_the_acceptance_page_collects_both_addresses_and_the_purchase_order(shop, api, client):
    order = with_no_address(api)
    quotes.send_quote(order.pk, shop.act)
    typed = {f"bill_{name}": value for name, value in ACCOUNTS.items()} | {"po_number": "PO-7"}
    for wrong in ({}, ADDRESS | {"bill_postcode": ""}):
        refused = press("Accept the quote", client.get(order.tracking_path), **typed | wrong)
        assert (refused.status_code, order.quotes.get().accepted_at) == (400, None)
    press("Accept the quote", client.get(order.tracking_path), **typed, **ADDRESS)
    saved = api.post(f"/api/v1/orders/{order}/accept/").json()
    assert (saved["billing"], saved["address"]["town"], saved["po_number"]) == (
        ACCOUNTS,
        "Leeds",
        "PO-7",
    )


def test_bill_to_is_remembered_for_the_organisation(shop, api, owner):
    first = shop.place(customer=INSTITUTION)
    press("Save", open_action(owner, first, "edit"), bill_email="accounts@example.com")
    colleague = {"name": "Another Buyer", "organisation": "EXAMPLE LABS", "email": "b@example.com"}
    assert shop.place(customer=colleague).bill_email == "accounts@example.com"
    assert not shop.place(customer=colleague | {"organisation": "Other Labs"}).billing
    changed = api.patch(f"/api/v1/orders/{first}/", {"billing": {"line1": "Finance Office"}})
    assert set(changed.json()) == {"billing.town", "billing.postcode"}


def test_a_repeat_of_an_order_with_no_bill_to_has_the_fingerprint_that_it_had(shop, api):
    sent = [
        api.post("/api/v1/orders/", order_body(**more), headers={"Idempotency-Key": "k"})
        for more in ({}, {"billing": {}}, {"billing": ACCOUNTS})
    ]
    assert [reply.status_code for reply in sent] == [201, 201, 409]


def test_a_one_off_line_is_on_the_quote_and_needs_a_revision(shop, owner):
    order = shop.place()
    press(
        "Add a one-off line",
        open_action(owner, order, "add-line"),
        name="Installation",
        price="120",
        quantity="2",
    )
    assert "Installation 2 £100.00 £200.00" in pdf_words(quotes.send_quote(order.pk, shop.act).pdf)
    terms.remove_line(order.pk, shop.act, name="Installation")
    assert totals(order)[2] == "4200.00"
    with pytest.raises(Refused, match="Send a revised quote"):
        quotes.accept_quote(order.pk, shop.act)


def test_advice_can_be_left_off_unless_the_job_will_not_run(shop):
    order = shop.place(MAX, UNDERSIZED)
    suits, fails = (item.sizing.assessed.headline for item in order.items.all())
    whole, brief = (
        pdf_words(quotes.send_quote(order.pk, shop.act, without_advice=w).pdf)
        for w in (False, True)
    )
    assert [suits in whole, fails in whole, suits in brief, fails in brief] == [
        True,
        True,
        False,
        True,
    ]


def test_a_name_is_printed_in_its_own_letters_or_the_form_says_that_it_cannot_be(shop, owner):
    greek, chinese = (
        shop.place(customer={"name": n, "email": "a@example.com"}) for n in ("Ελένη Nguyễn", "王伟")
    )
    assert "Ελένη Nguyễn" in pdf_words(quotes.send_quote(greek.pk, shop.act).pdf)
    assert "A PDF cannot print “王伟”" in words(open_action(owner, chinese, "quote"))
    press("Save", open_action(owner, chinese, "edit"), bill_name="Wang Wei")
    assert "Bill to Wang Wei" in pdf_words(quotes.send_quote(chinese.pk, shop.act).pdf)


def test_a_model_can_be_kept_off_the_public_pages(shop, client, api):
    add_model(shop, "Cobalt Secret", 192, price=Decimal(6000), unlisted=True)
    job = {"task": "full", "params_b": 8, "offload": "zero2"}
    public = [
        client.get(path, query).text
        for path, query in [
            ("/", {}),
            ("/sizing/", job),
            ("/api/v1/availability/", {}),
            ("/api/v1/availability/", {"machine": "x"}),
        ]
    ]
    public.append(client.post("/api/v1/sizing/", {"workload": job}, "application/json").text)
    assert "secret" not in "".join(public).lower()
    assert "cobalt-secret" in api.post("/api/v1/sizing/", {"workload": job}).json()["fit"]
    assert totals(shop.order({"machine": "cobalt-secret"}))[2] == "6000.00"
    change_model(shop, "cobalt", unlisted=True)
    with pytest.raises(Invalid, match="this is the last"):
        change_model(shop, "cobalt-max", unlisted=True)


CHANGES = {
    "carriage": (lambda s, o: terms.change_terms(o.pk, s.act, carriage=Decimal(60)), "£9,060.00"),
    "price": (
        lambda s, o: sizing.change_price(o.items.first().pk, s.act, price=Decimal(4000)),
        "£8,800.00",
    ),
    "cancel": (
        lambda s, o: orders.cancel_machine(o.items.first().pk, s.act, reason="No"),
        "£4,800.00",
    ),
    "switch": (
        lambda s, o: sizing.switch_machine(o.items.first().pk, s.act, machine="cobalt-max"),
        "£9,600.00",
    ),
    "extras": (
        lambda s, o: extras.change_extras(o.items.first().pk, s.act, extras=[ExtraDraft("UBUNTU")]),
        "£9,060.00",
    ),
    "extras, confirmed again": (
        lambda s, o: extras.change_extras(
            o.items.first().pk, s.act, extras=[ExtraDraft("UBUNTU")], notify=True
        ),
        "£9,060.00",
    ),
    "line": (lambda s, o: terms.add_line(o.pk, s.act, name="Desk", price=Decimal(5)), "£9,005.00"),
    "credit": (
        lambda s, o: payments.give_credit(o.pk, s.act, amount=Decimal(150), reason="Late"),
        "£8,850.00",
    ),
}


@pytest.mark.parametrize(("change", "total"), CHANGES.values(), ids=CHANGES)
def test_any_change_to_the_total_is_told_once(shop, mail, change, total):
    order = shop.order(COBALT, MAX)
    pay(shop, order, 1000), invoice(shop, order, 1000), shop.send()
    mail.emails.clear()
    change(shop, order)
    orders.add_note(order.pk, shop.act, note="Rang"), pay(shop, order, 1)
    shop.send(), shop.send(hours=1)
    told = [each.get_body(["plain"]).get_content() for each in mail.emails]
    assert sum(f"Total: {total}" in each for each in told) == 1


def test_a_slip_that_is_put_right_before_it_is_sent_is_never_told(shop, mail):
    order = shop.order()
    shop.send()
    for carriage in (600, 0):
        terms.change_terms(order.pk, shop.act, carriage=Decimal(carriage))
    shop.send()
    assert said("total") == []


def test_a_quotes_changes_and_a_quiet_cancellation_are_not_told(shop):
    quote, order = shop.place(), shop.order(COBALT, MAX, n=2)
    terms.change_terms(quote.pk, shop.act, carriage=Decimal(60))
    orders.cancel_machine(order.items.first().pk, shop.act, reason="Typed twice", notify=False)
    placing.confirm_order(quote.pk, shop.act)
    assert messages("total") == []


def test_only_a_consumer_is_told_of_the_right_to_cancel_in_the_owners_words(shop, client):
    shop.set(right_to_cancel="You have 30 days to change your mind.")
    consumer, institution = shop.order(), shop.order(customer=INSTITUTION)
    assert ["You have 30 days" in each for each in said("confirmed")] == [True, False]
    assert ["You have 30 days" in page(client, each) for each in (consumer, institution)] == [
        True,
        False,
    ]


def test_a_note_that_a_pdf_cannot_print_is_refused(shop):
    with pytest.raises(Refused, match="cannot print “谢”"):
        quotes.send_quote(shop.place().pk, shop.act, note="Thank you, 谢谢")
