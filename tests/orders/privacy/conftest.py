from decimal import Decimal

import pytest
from django.utils import timezone

from builds.models import StressTest
from builds.stages import Stage
from cobaltshop.workflows import (
    building,
    calls,
    checking,
    correspondence,
    dispatching,
    extras,
    invoices,
    orders,
    payments,
    quotes,
    returns,
    sizing,
    stock,
    terms,
    webshops,
)
from notifications.models import Call, Message
from orders.drafts import Address, Contact, parse_details
from orders.models import Order, Webhook
from sizing.workload import parse_workload
from stock.models import Card
from tests.orders.privacy.person import EMAIL, NAME, OLD_EMAIL, PHONE, web_order
from tests.orders.webshops.payloads import line
from tests.orders.webshops.webhooks import SECRET, send_webhook
from tests.support.shop import builds_of, fresh


@pytest.fixture
def customer(shop, settings):
    """Someone who has left their details everywhere that they can, and has no order open."""
    settings.SHOPIFY_WEBHOOK_SECRET = SECRET
    shop.set(adviser_email="adviser@example.com")
    _enquire(shop)
    _buy_and_receive(shop)
    _buy_and_cancel(shop)
    _ask_for_a_quote(shop)
    send_webhook("shopify", web_order(id=2, name="#1002", lines=[line("mat")]))
    send_webhook("shopify", web_order(id=3, name="#1003", lines=[line("mat")], email=None))
    send_webhook("shopify", f"cut short: {EMAIL}".encode())
    for webhook in Webhook.objects.held():
        webshops.dismiss(webhook.pk, shop.act)
    return Order.objects.first().customer


def _enquire(shop):
    workload = parse_workload({"model": "quillfeather-net", "params_b": 30, "task": "full"})
    call = calls.ask_for_call(
        Contact("Zebedee", phone=PHONE), f"I am {NAME}", workload, timezone.now()
    )
    calls.resolve_call(call.pk, shop.act, outcome=Call.Outcome.NO_ANSWER, note="Try Zebedee later")
    correspondence.hear_reply("SM1", PHONE, "Zebedee here", "", timezone.now())
    correspondence.send_test_message(shop.act, to={Message.Channel.EMAIL: EMAIL})


def _buy_and_receive(shop):
    shop.cards(2)
    asked = {"Model": "quillfeather-net", "Params": "30", "Task": "full", "Offload": "zero2"}
    send_webhook("shopify", web_order(email=OLD_EMAIL, lines=[line(properties=asked)]))
    order = Order.objects.get()
    [build] = builds_of(order)
    orders.change_contact(order.pk, shop.act, contact=Contact(NAME, EMAIL, PHONE, "Marrowby Labs"))
    orders.change_address(
        order.pk, shop.act, address=Address("7 Thistledown Way", "Ripon", "HG4 1AA")
    )
    orders.add_note(order.pk, shop.act, note="Zebedee is away in April")
    call = order.calls.get(reason="sizing")
    calls.resolve_call(call.pk, shop.act, outcome=Call.Outcome.KEEP, note="Zebedee is sure")
    shop.advance(build, Stage.ASSEMBLY)
    card = Card.objects.get(item=build.item)
    stock.swap_card(build.pk, shop.act, reason=f"Fan rattles, says {NAME}")
    stock.restock_card(card.pk, shop.act, reason=f"{NAME} was wrong")
    stock.quarantine_card(card.pk, shop.act, reason=f"{NAME} was right about the fan")
    shop.advance(build, Stage.STRESS_TEST)
    test = checking.start_test(build.pk, shop.act)
    checking.record_result(test.pk, shop.act, result=StressTest.Result.FAILED, note="Told Zebedee")
    contact = {"contact_name": NAME, "contact_phone": PHONE, "instructions": "Ask for Zebedee"}
    orders.change_details(order.pk, shop.act, details=contact)
    shop.advance(build, Stage.DISPATCHED)
    _send_back_and_collect(shop, build)
    correspondence.hear_reply("SM2", PHONE, "Leave it at Thistledown", "", timezone.now())
    correspondence.hear_reply("SM3", PHONE, "STOP", "", timezone.now())
    orders.resend_links(EMAIL, "", timezone.now())
    shop.sweep("calls")


def _send_back_and_collect(shop, build):
    found = returns.ask(build.pk, shop.act, kind="warranty", reason="Zebedee heard a bang")
    returns.receive(found.pk, shop.act)
    returns.decide(found.pk, shop.act, outcome="no_fault")
    orders.change_details(build.order.pk, shop.act, details={"delivery_method": "collection"})
    work = shop.advance(fresh(found).work, Stage.READY)
    dispatching.collected(work.pk, shop.act, collected_by=NAME)


def _buy_and_cancel(shop):
    shop.cards()
    who = {"name": NAME, "email": EMAIL, "phone": PHONE}
    order = shop.order(customer=who, notes="For Zebedee's birthday")
    [build] = builds_of(order)
    workload = parse_workload({"model": "quillfeather-llama-3.1-8b", "task": "inference"})
    sizing.change_workload(build.item_id, shop.act, workload=workload)
    sizing.change_price(build.item_id, shop.act, price=Decimal(4000))
    payments.give_credit(order.pk, shop.act, amount=Decimal(5), reason="Zebedee waited")
    building.start(build.pk, shop.act)
    for note in ("Engrave Zebedee", "Engrave Quillfeather"):
        extras.change_extras(build.item_id, shop.act, workshop_note=note)
    building.hold(build.pk, shop.act, reason="Zebedee is in hospital")
    orders.cancel_order(order.pk, shop.act, reason="Zebedee changed his mind")


def _ask_for_a_quote(shop):
    item = {"machine": "cobalt", "price": "4000", "workshop_note": "Hostname zebedee"}
    who = {"name": NAME, "email": EMAIL, "phone": PHONE}
    order = shop.place(item, customer=who, other_goods="Zebedee's own mouse")
    terms.change_terms(order.pk, shop.act, vat_rate=Decimal(0), vat_reason="Zebedee's certificate")
    terms.add_line(order.pk, shop.act, name="Desk for Zebedee", price=Decimal(50))
    accounts = {"name": NAME, "email": "zebedee.accounts@example.com"}
    orders.change_details(order.pk, shop.act, details=parse_details({"billing": accounts}))
    payments.change_how_to_pay(order.pk, shop.act, payment_link="https://example.com/zebedee")
    payments.add_payment(order.pk, shop.act, amount=Decimal(50), reference="ZEBEDEE")
    invoices.issue(order.pk, shop.act, kind="pro_forma")
    quotes.send_quote(order.pk, shop.act, note="As promised, Zebedee")
    correspondence.ask_question(order.pk, shop.act, question="Can it go to Thistledown?")
    correspondence.write_to_customer(order.pk, shop.act, text="Thistledown is fine")
    calls.add_call(order.pk, shop.act, due_date=timezone.localdate(), about="Ask for Zebedee")
    quotes.lose_quote(order.pk, shop.act, reason="Zebedee built his own")
