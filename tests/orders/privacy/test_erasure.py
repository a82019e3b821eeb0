import json
import re
from base64 import b64decode

import pytest
from django.utils import timezone

from cobaltshop.admin.menu import MENU
from cobaltshop.admin.site import site
from cobaltshop.api.urls import router
from cobaltshop.registry.actions import ACTION_SETS
from cobaltshop.workflows import calls, correspondence, privacy
from cobaltshop.workflows.webshops import process_inbox
from notifications.models import Call, Message, OptOut
from orders.drafts import Contact
from orders.models import Event, Order, OrderItem, Webhook
from orders.services import inbox
from sizing.workload import Workload
from tests.orders.privacy.person import DETAILS, EMAIL, NAME, PHONE, traces, web_order
from tests.orders.sale.selling import pdf_words
from tests.orders.webshops.payloads import line, shopify
from tests.orders.webshops.webhooks import SECRET, post, send_webhook
from tests.support.shop import builds_of, fresh
from workshop.errors import Refused

pytestmark = pytest.mark.slow


def facts():
    return list(
        OrderItem.objects.order_by("id").values_list(
            *["order__reference", "order__status", "order__placed_at", "order__external_id"],
            *["machine", "price", "card__serial", "build__dispatched_at", "build__tracking_number"],
        )
    )


@pytest.mark.postgres
def test_erasure_leaves_no_trace_in_any_column_and_keeps_the_sale(shop, customer):
    tables = {trace.partition(".")[0] for trace in traces()}
    assert tables >= {
        *["Customer", "Order", "Event", "Webhook", "Sizing", "StressTest", "Card"],
        *[
            "Call",
            "Message",
            "Reply",
            "OptOut",
            "Quote",
            "OrderItem",
            "Payment",
            "Credit",
            "Document",
        ],
    }
    secrets = re.compile("|".join(order.secret for order in Order.objects.all()))
    sold, history = facts(), Event.objects.count()
    privacy.erase_customer(customer.pk, shop.act)
    assert traces() | traces(secrets) == set()
    assert (facts(), Event.objects.count()) == (sold, history + 3)


def test_nothing_sent_again_brings_it_back(shop, customer):
    privacy.erase_customer(customer.pk, shop.act)
    for payload in (web_order(), web_order(minute=9), web_order(id=2), web_order(id=3)):
        assert post("shopify", payload).status_code == 200
    correspondence.hear_reply("SM1", PHONE, "Zebedee here", "", timezone.now())
    assert traces() == set()
    # As if it had been stored while the erasure was yet to commit.
    inbox.save(inbox.from_request("shopify", "", json.dumps(web_order()).encode(), timezone.now()))
    process_inbox(timezone.now())
    shop.wait(days=1)
    shop.sweep()
    assert (traces(), Order.objects.count()) == (set(), 3)


@pytest.mark.slow
def test_every_page_and_route_still_opens(shop, customer, owner, api, client):
    old_link = Order.objects.first().tracking_path
    privacy.erase_customer(customer.pk, shop.act)
    build = builds_of(Order.objects.first())[0]
    pages = [place.path for places in MENU.values() for place in places]
    pages += [f"/admin/print/{build.pk}/{p}/" for p in ("ticket", "packing-note", "certificate")]
    pages += [f"/admin/tests/{test.pk}/" for test in build.tests.all()]
    for model in site._registry:
        listing = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        pages += [listing, *(f"{listing}{row.pk}/change/" for row in model.objects.all())]
    for kind, subject in ACTION_SETS.items():
        for row in subject.model.objects.all()[:2] if subject.model else []:
            offered = [action for action in subject.actions if action.allowed(row)]
            pages += [f"/admin/do/{kind}/{row.pk}/{action.name}/" for action in offered]
    pages += [order.tracking_path for order in Order.objects.all()]
    replies = {page: owner.get(page, follow=True) for page in pages}
    for prefix, view, _ in router.registry:
        keys = view.queryset.values_list(view.lookup_field, flat=True)
        routes = [f"/api/v1/{prefix}/"] if hasattr(view, "list") else []
        routes += [f"/api/v1/{prefix}/{key}/" for key in keys if hasattr(view, "retrieve")]
        replies |= {route: api.get(route) for route in routes}
    assert [page for page, reply in replies.items() if reply.status_code != 200] == []
    assert [page for page, reply in replies.items() if DETAILS.search(reply.text)] == []
    assert client.get(old_link).status_code == 404


def test_an_open_order_refuses_it_and_nothing_changes(shop, customer, api):
    order, before = shop.place(customer={"name": NAME, "email": EMAIL}), traces()
    reply = api.post(f"/api/v1/customers/{customer.pk}/erase/")
    assert (reply.status_code, traces()) == (409, before)
    assert order.reference in reply.json()["detail"]


def test_a_web_order_still_in_the_inbox_refuses_it(shop, customer):
    send_webhook("shopify", web_order(id=4, name="#1004", lines=[line("G6")]))
    with pytest.raises(Refused, match="#1004"):
        privacy.erase_customer(customer.pk, shop.act)


def test_other_people_keep_their_details_even_on_a_shared_number(shop, customer):
    colleague = shop.order(customer={"name": "Jo Bloggs", "email": f"jo.{EMAIL}", "phone": PHONE})
    Call.objects.open().filter(order=None).update(closed_at=timezone.now())
    call = calls.ask_for_call(
        Contact("Jo Bloggs", phone=PHONE), "Hello", Workload(), timezone.now()
    )
    send_webhook("shopify", shopify(id=5, email=f"jo.{EMAIL}", lines=[line("mat")]))
    privacy.erase_customer(customer.pk, shop.act)
    assert (fresh(colleague).contact, fresh(call).said) == (colleague.contact, "Hello")
    assert OptOut.objects.filter(phone=PHONE).exists()
    assert Webhook.objects.held().get().external_id == "5"


def test_a_message_yet_to_go_is_withdrawn(shop, mail):
    order = shop.build(at="dispatched").order
    privacy.erase_customer(order.customer_id, shop.act)
    shop.sweep("messages")
    assert set(Message.objects.filter(channel="email").values_list("status", flat=True)) == {
        "withdrawn"
    }


def test_someone_who_comes_back_is_a_new_customer(shop, customer):
    privacy.erase_customer(customer.pk, shop.act)
    assert shop.place(customer={"name": NAME, "email": EMAIL}).customer != customer


def test_the_export_holds_all_that_erasure_takes_and_nobody_else(shop, customer, owner, api):
    shop.order()
    exported = api.get(f"/api/v1/customers/{customer.pk}/data/").json()
    assert owner.get(f"/admin/customer-data/{customer.pk}/").json() == exported
    holding = {name for name, rows in exported.items() if DETAILS.search(json.dumps(rows))}
    assert holding == exported.keys() - {"exported_at", "files"}
    assert NAME in pdf_words(b64decode(exported["quotes"][0]["pdf"]))
    assert (len(exported["web_shop_deliveries"]), exported["machines"][0]["price"]) == (
        4,
        "4200.00",
    )
    assert "buyer123" not in json.dumps(exported)


def test_the_owner_erases_from_the_customer_s_page_after_ticking_the_box(customer, owner):
    erase = f"/admin/do/customer/{customer.pk}/erase/"
    assert erase in owner.get(f"/admin/orders/customer/{customer.pk}/change/").text
    owner.post(erase)
    assert fresh(customer).erased_at is None
    assert "was erased on" in owner.post(erase, {"understood": "on"}, follow=True).text
    assert traces() == set()


@pytest.mark.parametrize("role", ["sales", "builder"])
def test_only_the_owner_exports_or_erases(shop, staff_as, api_as, role):
    pk, browser, api = shop.place().customer_id, staff_as(role), api_as(role)
    replies = [
        browser.get(f"/admin/customer-data/{pk}/"),
        browser.post(f"/admin/do/customer/{pk}/erase/", {"understood": "on"}),
        api.get(f"/api/v1/customers/{pk}/data/"),
        api.post(f"/api/v1/customers/{pk}/erase/"),
    ]
    assert [reply.status_code for reply in replies] == [403] * 4


def test_a_buyer_who_never_became_a_customer_is_erased_from_the_inbox(owner, settings):
    settings.SHOPIFY_WEBHOOK_SECRET = SECRET
    for minute in (0, 1):
        send_webhook("shopify", web_order(minute=minute, lines=[line("mat")]))
    held = Webhook.objects.held().get()
    for action in ("dismiss", "erase"):
        owner.post(f"/admin/do/webhook/{held.pk}/{action}/")
    send_webhook("shopify", web_order(minute=2))
    assert traces() == set()
