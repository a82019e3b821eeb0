from datetime import date
from decimal import Decimal

import pytest
from django.utils import timezone

from builds.models import Build
from cobaltshop.selectors import records, search
from cobaltshop.workflows import catalogue, orders, placing, quotes, sizing, terms
from harness.samples import COBALT, MAX, UNDERSIZED
from notifications.models import Call
from notifications.panels import CALLS
from orders.drafts import Contact, ItemDraft
from orders.models import Extra, Quote
from orders.panels import ACCEPTED_QUOTES, TO_CONFIRM
from stock.models import Card
from tests.orders.sale.selling import (
    WITH_SSD,
    change_model,
    history,
    pdf_pages,
    pdf_words,
    quoted,
    set_price,
    totals,
)
from tests.support.forms import form_with, press
from tests.support.pages import page, words
from tests.support.shop import fresh, messages, open_calls
from workshop.declarations.panel import Day
from workshop.errors import Invalid, Refused
from workshop.models import Workshop

pytestmark = pytest.mark.slow


def state(order):
    quote, today = records.latest_quote(fresh(order)), timezone.localdate()
    by_query = [each for each in Quote.State if quote in Quote.objects.in_state(each, today)]
    assert by_query == [quote.state(today)]
    return quote.state(today)


def on_today(panel):
    return panel.query(Day(Workshop.objects.get(), timezone.now())).rows


def test_a_quote_takes_no_card_promises_no_date_and_is_not_an_order_to_confirm(shop):
    shop.cards()
    order = quoted(shop)
    assert (order.status, state(order)) == ("quoted", "open")
    assert (Build.objects.count(), Card.objects.get().status) == (0, "free")
    assert on_today(TO_CONFIRM) == []
    with pytest.raises(Refused, match="Accept its quote"):
        placing.confirm_order(order.pk, shop.act)


def test_the_pdf_has_what_a_purchasing_office_needs(shop):
    shop.cards(3)
    who = {
        "name": "Siân Łuczak-Tŷ",
        "email": "buyer@example.com",
        "organisation": "Example College",
    }
    order = shop.place(WITH_SSD, WITH_SSD, MAX, customer=who, po_number="REQ-7")
    terms.change_terms(order.pk, shop.act, discount=Decimal(5))
    quote = quotes.send_quote(order.pk, shop.act, note="As we discussed.")
    [text] = pdf_pages(quote.pdf)
    for expected in [
        *(f"{order}-Q1", "1 March 2027", "Valid until 31 March 2027", "REQ-7", "As we discussed."),
        *("Example Workstations Ltd", "WV1 1AA", "VAT number GB 000 0000 00", "number 00000000"),
        *("Siân Łuczak-Tŷ", "Example College", "1 High Street", "sales@example.com"),
        *("RTX 5090 32GB, Ryzen 9 9950X, 64GB RAM", "cobalt 2 £3,500.00 £7,000.00"),
        *("SSD-4TB 2 £250.00 £500.00", "Subtotal £11,500.00", "Discount at 5% -£575.00"),
        *("Net total £10,925.00", "VAT at 20% £2,185.00", "Total, GBP £13,110.00"),
        *("The G6 Cobalt is the machine for this job", "every machine within 5 working days"),
        "This is not a VAT invoice",
    ]:
        assert expected in text
    assert order.secret not in text


def test_the_pdf_is_honest_about_sizing_and_cards(shop):
    text = pdf_words(records.latest_quote(quoted(shop, UNDERSIZED, {"machine": "cobalt"})).pdf)
    assert "this job will not run" in text
    assert "we have not checked that it suits the job" in text
    assert "We give no lead time" in text
    assert "We cannot give a lead time today" in pdf_words(records.latest_quote(quoted(shop)).pdf)


def test_typed_text_stays_text_and_a_long_quote_runs_over_pages(shop):
    typed = '<b>R&D</b> <img src="x"/> &amp;'
    items = [COBALT | {"price": 4000 + n, "extras": ["UBUNTU"]} for n in range(50)]
    order = shop.place(*items, customer={"name": typed, "email": "buyer@example.com"})
    pages = pdf_pages(quotes.send_quote(order.pk, shop.act, note="W" * 4000).pdf)
    assert typed in pages[0]
    assert all(f"{order}-Q1, page {n}" in text for n, text in enumerate(pages, 1))
    assert "Net each" in pages[1]
    assert " ".join(pages).count("Ubuntu installed") == 50


def test_it_is_emailed_with_the_very_file_that_is_kept(shop, mail):
    order = quoted(shop, WITH_SSD)
    shop.send()
    [email] = mail.emails
    [attached] = email.iter_attachments()
    assert email["Subject"] == f"Your quote {order}-Q1"
    assert attached.get_filename() == f"quote-{order}-Q1.pdf"
    assert attached.get_content() == bytes(order.quotes.get().pdf)
    body = email.get_body(["plain"]).get_content()
    for expected in ("1 x Second 4TB SSD: £250.00", "Total: £4,500.00", order.tracking_url):
        assert expected in body


def test_without_an_email_address_it_is_texted(shop, twilio):
    order = quoted(shop, customer={"name": "Test Buyer", "phone": "07700 900123"})
    shop.send()
    [text] = twilio.texts
    assert "£4,200.00 with VAT" in text["body"]
    assert text["body"].endswith(order.tracking_url)


def test_a_corrected_address_is_sent_the_quote(shop, mail):
    order = quoted(shop)
    shop.send()
    orders.change_contact(order.pk, shop.act, contact=Contact(order.name, "right@example.com"))
    shop.send()
    assert [(email["To"], len(list(email.iter_attachments()))) for email in mail.emails] == [
        ("buyer123@example.com", 1),
        ("right@example.com", 1),
    ]


def test_each_revision_is_kept_as_it_was_sent(shop, api, mail):
    order = quoted(shop)
    address = f"/api/v1/orders/{order}/"
    first = api.get(f"{address}quote.pdf").content
    shop.set(company_name="Renamed Ltd")
    assert api.post(f"{address}items/", MAX).status_code == 201
    reply = api.post(f"{address}quote/", {"valid_until": "2027-04-30"}).json()
    assert (reply["status"], reply["quote"]["number"]) == ("quoted", f"{order}-Q2")
    assert api.get(f"{address}quote.pdf?revision=1").content == first
    latest = api.get(f"{address}quote.pdf", headers={"Accept": "application/pdf"})
    assert latest["Content-Type"] == "application/pdf"
    for expected in ("Renamed Ltd", f"Replaces {order}-Q1", "£9,000.00", "30 April 2027"):
        assert expected in pdf_words(latest.content)
    listed = api.get(f"/api/v1/quotes/?order={order}").json()["results"]
    assert [(q["state"], q["totals"]["gross"]) for q in listed] == [
        ("open", "9000.00"),
        ("replaced", "4200.00"),
    ]
    assert api.get(f"{address}quote.pdf?revision=3").status_code == 404
    # The first had not gone yet, and is no longer worth sending.
    shop.send()
    assert [email["Subject"] for email in mail.emails] == [f"Your revised quote {order}-Q2"]


def test_accepting_an_expired_quote_after_a_price_rise_keeps_its_prices(shop, api):
    shop.cards()
    order = quoted(shop, WITH_SSD)
    shop.wait(weeks=5)
    set_price(shop, "cobalt", 4999)
    catalogue.change_extra(Extra.objects.get(sku="SSD-4TB").pk, shop.act, changes={"price": 350})
    shop.set(vat_rate=Decimal(25))
    shop.sweep()
    assert (fresh(order).status, state(order)) == ("quoted", "expired")
    with pytest.raises(Refused, match="was valid until 31 March 2027"):
        quotes.accept_as_customer(order.pk, shop.act, revision=1)
    reply = api.post(f"/api/v1/orders/{order}/accept/", {"po_number": "PO-99"}).json()
    assert (reply["status"], reply["po_number"]) == ("confirmed", "PO-99")
    assert reply["totals"] == {"net": "3750.00", "vat": "750.00", "gross": "4500.00"}
    assert reply["items"][0]["build"]["promised_dispatch_date"] == "2027-04-12"
    [confirmation] = messages("confirmed")
    assert "Purchase order: PO-99\nTotal: £4,500.00, including £750.00 VAT" in confirmation.body
    assert "comes with: Second 4TB SSD" in confirmation.body
    assert open_calls() == []


def test_a_revision_keeps_its_prices_unless_todays_are_asked_for(shop):
    order = quoted(shop, WITH_SSD, MAX | {"price": "4500"})
    set_price(shop, "cobalt", 4400)
    set_price(shop, "cobalt-max", 5000)
    catalogue.change_extra(Extra.objects.get(sku="SSD-4TB").pk, shop.act, changes={"price": 360})
    assert quotes.send_quote(order.pk, shop.act).total == 9000
    assert quotes.send_quote(order.pk, shop.act, todays_prices=True).total == 4400 + 360 + 4500


def test_it_is_valid_to_the_end_of_its_last_day_in_london(shop):
    order = shop.place()
    quotes.send_quote(order.pk, shop.act, valid_until=date(2027, 4, 1))
    shop.go_to(2027, 4, 1, 22, 59)
    assert state(order) == "open"
    shop.go_to(2027, 4, 1, 23, 0)
    assert state(order) == "expired"


def test_expiry_never_touches_a_quote_that_was_won_lost_or_accepted(shop):
    won, lost, accepted, cancelled = (quoted(shop, n=n) for n in range(4))
    quotes.accept_quote(won.pk, shop.act)
    quotes.lose_quote(lost.pk, shop.act, reason="Too dear")
    quotes.accept_as_customer(accepted.pk, shop.act, revision=1)
    orders.cancel_order(cancelled.pk, shop.act, reason="A duplicate")
    shop.wait(weeks=10)
    shop.sweep()
    assert [(fresh(each).status, state(each)) for each in (won, lost, accepted, cancelled)] == [
        ("confirmed", "won"),
        ("lost", "lost"),
        ("quoted", "accepted"),
        ("cancelled", "lost"),
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda shop, order: sizing.change_price(order.items.get().pk, shop.act, price=Decimal(1)),
        lambda shop, order: terms.change_terms(order.pk, shop.act, discount=Decimal(5)),
        lambda shop, order: placing.add_machines(order.pk, shop.act, items=[ItemDraft("cobalt")]),
        lambda shop, order: change_model(shop, "cobalt", cpu="A slower one"),
    ],
    ids=["price", "discount", "machine", "specification"],
)
def test_only_what_the_customer_was_sent_can_be_accepted(shop, change):
    order = quoted(shop)
    change(shop, order)
    with pytest.raises(Refused, match="Send a revised quote first"):
        quotes.accept_quote(order.pk, shop.act)
    sent = quotes.send_quote(order.pk, shop.act)
    quotes.accept_quote(order.pk, shop.act)
    assert totals(order)[2] == str(sent.total)


def test_kevin_is_asked_to_chase_it_a_week_later_and_not_before(shop):
    quoted(shop)
    assert (open_calls(), on_today(CALLS)) == (["quote"], [])
    shop.go_to(2027, 3, 8, 9)
    [[call]] = on_today(CALLS)
    assert "last day of Wednesday 31 March" in call.script


@pytest.mark.parametrize(("valid_until", "chased"), [(1, 2), (2, 2), (5, 4), (8, 5), (31, 8)])
def test_a_short_quote_is_chased_before_it_expires(shop, valid_until, chased):
    quotes.send_quote(shop.place().pk, shop.act, valid_until=date(2027, 3, valid_until))
    assert Call.objects.get().due_at.date() == date(2027, 3, chased)


def test_the_customer_accepts_on_their_page_which_asks_sales_to_confirm(shop, client):
    shop.set(adviser_email="adviser@example.com")
    order = quoted(shop, WITH_SSD)
    form = form_with("Accept the quote", client.get(order.tracking_path)).fill(po_number="PO-1")
    form.press("Accept the quote")
    assert "under purchase order PO-1" in words(form.press("Accept the quote"))
    assert (fresh(order).status, fresh(order).po_number) == ("quoted", "PO-1")
    assert (open_calls(), len(messages("call"))) == (["quote_accepted"], 1)
    assert [quote.order for quote in on_today(ACCEPTED_QUOTES)] == [order]
    assert sum("accepted on their page" in event for event in history(order)) == 1

    press("Save", client.get(order.tracking_path), po_number="PO-2")
    quotes.accept_quote(order.pk, shop.act)
    assert (fresh(order).po_number, open_calls()) == ("PO-2", ["stock"])
    assert "With Second 4TB SSD" in page(client, order)
    assert client.get(f"{order.tracking_path}quote.pdf").content.startswith(b"%PDF")
    assert client.get(f"/track/{order}/{'0' * 24}/quote.pdf").status_code == 404


@pytest.mark.parametrize(
    ("meanwhile", "why"),
    [
        (lambda shop, order: quotes.send_quote(order.pk, shop.act), "We have revised the quote"),
        (lambda shop, order: quotes.lose_quote(order.pk, shop.act), "has been closed"),
        (lambda shop, order: shop.wait(weeks=5), "was valid until 31 March 2027"),
    ],
    ids=["revised", "lost", "expired"],
)
def test_a_page_that_was_left_open_accepts_nothing_that_has_gone(shop, client, meanwhile, why):
    order = quoted(shop)
    form = form_with("Accept the quote", client.get(order.tracking_path)).fill(po_number="PO-1")
    meanwhile(shop, order)
    assert why in words(form.press("Accept the quote"))
    assert not Quote.objects.exclude(accepted_at=None).exists()
    assert fresh(order).po_number == ""


def test_the_customer_sees_what_was_sent_and_not_what_staff_are_drafting(shop, client):
    order = quoted(shop, COBALT | {"workshop_note": "Fussy buyer"})
    sizing.change_price(order.items.get().pk, shop.act, price=Decimal(1234))
    assert "£4,200.00" in page(client, order)
    assert "1,234" not in page(client, order)
    assert "Fussy" not in page(client, order) + pdf_words(order.quotes.get().pdf)


def test_a_lost_quote_closes_its_calls_tells_nobody_and_can_be_reopened(shop, api):
    order = shop.place(UNDERSIZED, COBALT, postcode="ZE1 0AA")
    orders.cancel_machine(order.items.last().pk, shop.act, reason="One will do")
    quotes.send_quote(order.pk, shop.act)
    before = open_calls()
    reply = api.post(f"/api/v1/orders/{order}/lose/", {"reason": "Bought elsewhere"}).json()
    assert (reply["status"], reply["lost_reason"]) == ("lost", "Bought elsewhere")
    assert (open_calls(), messages("cancelled")) == ([], [])
    for route in ("accept", "quote", "lose", "confirm", "items"):
        body = COBALT if route == "items" else {}
        assert api.post(f"/api/v1/orders/{order}/{route}/", body).status_code == 409
    assert api.post(f"/api/v1/orders/{order}/reopen/").json()["status"] == "quoted"
    assert (open_calls(), totals(order)[2]) == (before, "4200.00")


def test_what_cannot_be_quoted_is_refused_with_the_reason(shop):
    for day, why in [(date(2027, 2, 28), "has passed"), (date(2028, 3, 31), "more than a year")]:
        with pytest.raises(Invalid, match=why):
            quotes.send_quote(shop.place().pk, shop.act, valid_until=day)
    with pytest.raises(Refused, match="already confirmed"):
        quotes.send_quote(shop.order().pk, shop.act)
    with pytest.raises(Refused, match="no quote to accept"):
        quotes.accept_quote(shop.place().pk, shop.act)
    change_model(shop, "cobalt-max", price=None)
    with pytest.raises(Refused, match="the Cobalt Max has none"):
        quoted(shop, COBALT, MAX)
    assert not Quote.objects.exists()


@pytest.mark.postgres
def test_a_quote_is_found_by_its_number(shop):
    order = quoted(shop)
    assert search.order_ids(f"{order}-q1".lower()) == [order.pk]


def test_the_pdf_explains_its_figures_and_asks_for_payment_if_the_shop_does(shop):
    assert "rounded" not in pdf_words(quoted(shop).quotes.get().pdf)
    shop.set(require_payment=True)
    order = shop.place(*[COBALT | {"price": "4000"}] * 3)
    terms.change_terms(order.pk, shop.act, discount=Decimal("7.5"), carriage=Decimal(60))
    text = pdf_words(quotes.send_quote(order.pk, shop.act).pdf)
    assert (
        "Subtotal £9,999.99 Discount at 7.5% -£750.00 Carriage £50.00 Net total £9,299.99" in text
    )
    assert "rounded to the penny on each unit" in text
    assert "We need payment before" in text


def test_a_change_that_is_changed_back_can_be_accepted_and_leaves_no_trace(shop, client, owner):
    order = quoted(shop, COBALT, MAX)
    placing.add_machines(order.pk, shop.act, items=[ItemDraft("cobalt")])
    refused = owner.get(f"/admin/do/order/{order.pk}/accept/", follow=True)
    assert refused.redirect_chain
    assert "Send a revised quote first" in words(refused)
    orders.cancel_machine(order.items.first().pk, shop.act, reason="A mistake")
    quotes.accept_quote(order.pk, shop.act)
    assert "Cancelled" not in page(client, order)


def test_the_list_of_orders_asks_no_more_for_more_quotes(shop, api, django_assert_num_queries):
    for n in range(3):
        quoted(shop, n=n)
        with django_assert_num_queries(4):
            assert api.get("/api/v1/orders/").json()["results"][0]["quote"]["revision"] == 1


@pytest.mark.parametrize("wrong", [{"vat_number": "banana"}, {"company_number": "12"}])
def test_the_companys_numbers_are_checked(shop, wrong):
    with pytest.raises(Invalid, match="number looks like"):
        shop.set(**wrong)
