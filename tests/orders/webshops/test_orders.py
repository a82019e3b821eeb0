import re
from urllib.parse import urlsplit

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from builds.models import Build
from builds.stages import Stage
from cobaltshop.selectors import records, search
from cobaltshop.selectors.order_reader import order_reader
from cobaltshop.workflows import calls, orders, placing
from cobaltshop.workflows.webshops import process_inbox
from harness.samples import order_body
from notifications.models import Call, Message
from orders.drafts import Address, Arrival
from orders.models import Order, Webhook
from tests.orders.webshops.payloads import (
    WOOCOMMERCE_ID,
    line,
    shopify,
    shopify_shipping,
    woocommerce,
    woocommerce_option,
)
from tests.orders.webshops.webhooks import post, send_webhook
from tests.support.shop import builds_of, fresh, messages, open_calls

pytestmark = pytest.mark.slow


def the_order():
    return records.orders().get()


def machines(order=None):
    return sorted(item.machine.slug for item in records.uncancelled_items(order or the_order()))


def test_an_unpaid_order_waits_and_is_confirmed_once_when_paid(web):
    web.sends("pending")
    assert (the_order().status, the_order().source) == ("received", web.source)
    web.sends("paid", 1)
    web.sends("paid", 2)
    assert (the_order().status, len(messages("confirmed"))) == ("confirmed", 1)


@pytest.mark.postgres
@pytest.mark.parametrize("typed", ["#1001", "1001", "Shopify #1001"])
def test_staff_find_it_by_the_number_that_the_customer_knows(web, typed):
    web.sends()
    assert search.order_ids(typed) == [the_order().pk]


@pytest.mark.parametrize("ending", ["cancelled", "refunded"])
def test_a_cancellation_or_refund_cancels_a_build_not_yet_started(web, ending):
    web.sends()
    web.sends(ending, 1)
    assert (the_order().status, Build.objects.get().stage) == ("cancelled", "cancelled")
    assert len(messages("cancelled")) == 1


def test_an_order_that_was_never_confirmed_is_cancelled_with_no_message(web):
    web.sends("cancelled", 1)
    web.sends("paid")
    assert (the_order().status, Message.objects.count()) == ("cancelled", 0)


def test_cancelling_opens_one_call_for_a_started_build_and_cancels_an_unstarted_one(web, shop):
    shop.cards(2)
    web.sends(lines=[line(quantity=2)])
    shop.advance(builds_of(the_order())[0], Stage.ASSEMBLY)
    web.sends("cancelled", 1, lines=[line(quantity=2)])
    assert [build.stage for build in builds_of(the_order())] == ["assembly", "cancelled"]
    calls.resolve_call(
        Call.objects.open().get(reason="cancellation").pk, shop.act, outcome=Call.Outcome.DONE
    )
    web.sends("refunded", 2, lines=[line(quantity=2)])
    assert open_calls() == []


def test_payment_after_a_cancellation_closes_the_call(web, shop):
    shop.cards()
    web.sends()
    shop.advance(Build.objects.get(), Stage.ASSEMBLY)
    web.sends("cancelled", 1)
    web.sends("paid", 2)
    assert (the_order().status, open_calls()) == ("confirmed", [])


def test_an_order_paid_after_the_web_shop_cancelled_it_is_placed_again(web):
    post(web.source, web.payload("cancelled"))
    post(web.source, web.payload("paid", 1))
    web.sends("paid", 2)
    assert [order.status for order in Order.objects.order_by("id")] == ["cancelled", "confirmed"]


def test_an_order_that_staff_cancelled_stays_cancelled_and_its_payment_is_shown(web, shop):
    web.sends("pending")
    orders.cancel_order(the_order().pk, shop.act, reason="They rang.")
    web.sends("paid", 1)
    assert the_order().status == "cancelled"
    assert "paid for since" in Webhook.objects.held().get().reason


@pytest.mark.parametrize(
    ("arrivals", "live"),
    [
        ("deleted", 0),
        ("deleted restored", 1),
        ("deleted restored deleted", 0),
        ("deleted restored deleted restored", 1),
        ("deleted deleted restored", 1),
        ("deleted restored restored deleted", 0),
        ("restored deleted", 1),
        ("restored deleted deleted", 0),
    ],
)
def test_a_deleted_order_is_cancelled_unless_it_is_restored(shop, arrivals, live):
    send_webhook("woocommerce", woocommerce())
    for event in arrivals.split():
        body = {"id": WOOCOMMERCE_ID} if event == "deleted" else woocommerce(minute=5)
        send_webhook("woocommerce", body, f"order.{event}")
    assert (Build.objects.open().count(), Webhook.objects.held().count()) == (live, 0)


@pytest.mark.parametrize("status", ["checkout-draft", "auto-draft"])
@pytest.mark.parametrize("street", ["1 High Street", ""])
def test_an_abandoned_checkout_makes_no_order_and_no_work(shop, status, street):
    send_webhook("woocommerce", woocommerce(status, street=street, lines=[line(properties={})]))
    assert (Order.objects.count(), open_calls(), Webhook.objects.held().count()) == (0, [], 0)
    send_webhook("woocommerce", {"id": WOOCOMMERCE_ID}, "order.deleted")
    assert (Order.objects.count(), Webhook.objects.held().count()) == (0, 0)


@pytest.mark.parametrize("draft_first", [True, False])
def test_a_finished_checkout_takes_nothing_from_its_draft(shop, draft_first):
    draft = woocommerce("checkout-draft", street="9 Old Road", lines=[line(quantity=3)])
    for payload in [draft, woocommerce("pending")][:: 1 if draft_first else -1]:
        send_webhook("woocommerce", payload)
    assert (the_order().line1, machines()) == ("1 High Street", ["cobalt"])


def test_a_job_given_in_global_attributes_holds_a_machine_that_cannot_run_it(shop):
    options = [("pa_task", "full", "Task", "Full"), ("pa_model-size", "70b", "Model size", "70B")]
    meta_data = [woocommerce_option(*option) for option in options]
    send_webhook("woocommerce", woocommerce(lines=[line(meta_data=meta_data)]))
    assert Build.objects.get().held_for_sizing


def test_the_purchase_order_and_shipping_method_reach_whoever_needs_them(shop, owner, api):
    shop.cards()
    send_webhook("shopify", shopify(po_number="PO-1"))
    early = [shopify_shipping("Before noon", 25)]
    send_webhook("shopify", shopify(minute=1, po_number="PO-2", shipping_lines=early))
    order = api.get(f"/api/v1/orders/{the_order()}/").json()
    assert (order["po_number"], order["shipping_method"]) == ("PO-2", "Before noon (£25.00)")
    build = shop.advance(Build.objects.get(), Stage.READY)
    for path in (
        f"orders/order/{the_order().pk}/change",
        f"do/build/{build.pk}/dispatch",
        f"print/{build.pk}/packing-note",
    ):
        assert "Before noon (£25.00)" in owner.get(f"/admin/{path}/").text


def test_the_owner_can_switch_off_the_call_for_a_web_order_with_no_workload(web, shop):
    shop.cards(4)
    web.sends(lines=[line(properties={})])
    assert open_calls() == ["sizing"]
    shop.set(call_web_orders_without_workload=False)
    assert open_calls() == []

    web.sends(id=2, lines=[line(properties={})])
    email = messages("confirmed")[-1]
    assert (open_calls(), "/workload/" in email.body, "Please call" in email.body) == (
        [],
        True,
        False,
    )
    web.sends(id=3, lines=[line(properties={"Task": "full", "Params": "70"})])
    shop.order({"machine": "cobalt"})
    assert open_calls() == ["sizing", "sizing"]


def test_a_change_in_the_web_shop_is_copied_to_the_order(web):
    web.sends()
    changed = line(properties={"Task": "lora", "Params": "8"}, each=3000)
    web.sends("paid", 1, street="2 Low Road", lines=[changed], note="Ring", customer_note="Ring")
    order = the_order()
    [item] = order.items.all()
    assert (order.line1, order.notes, item.price) == ("2 Low Road", "Ring", 3000)
    assert item.sizing.workload == {"task": "lora", "params_b": 8}


def test_a_later_webhook_never_overwrites_a_staff_edit(web, shop):
    web.sends()
    ours = Address("9 Staff Street", "York", "YO1 7HH")
    orders.change_address(the_order().pk, shop.act, address=ours)
    orders.change_details(the_order().pk, shop.act, details={"notes": "Ours"})
    web.sends("paid", 1)
    assert not Webhook.objects.held().exists()
    web.sends("paid", 2, street="2 Low Road", note="Theirs", customer_note="Theirs")
    assert (the_order().address, the_order().notes) == (ours, "Ours")
    assert "2 Low Road" in Webhook.objects.held().get().reason


def test_an_unreadable_change_is_held_and_does_not_stop_the_payment(web):
    web.sends("pending")
    web.sends("paid", 1, postcode="soon")
    assert (the_order().status, the_order().postcode) == ("confirmed", "LS1 4AP")
    assert "not a full UK postcode" in Webhook.objects.held().get().reason
    web.sends("paid", 2, postcode="YO1 7HH")
    assert the_order().postcode == "YO1 7HH"


def test_machines_added_and_removed_in_the_web_shop_are_synced(shop):
    send_webhook("shopify", shopify(lines=[line(quantity=2)]))
    send_webhook(
        "shopify",
        shopify(minute=1, lines=[line(quantity=2, current_quantity=1), line("cobalt-max")]),
    )
    assert machines() == ["cobalt", "cobalt-max"]
    assert Build.objects.open().count() == 2


def test_a_machine_cancelled_on_both_sides_is_cancelled_once(web, shop):
    web.sends(lines=[line(quantity=2)])
    orders.cancel_machine(the_order().items.all()[0].pk, shop.act, reason="They rang.")
    web.sends("paid", 1, lines=[line(quantity=1)])
    assert machines() == ["cobalt"]


def test_a_webhook_with_no_lines_removes_no_machine(web):
    web.sends("pending")
    web.sends("paid", 1, line_items=None)
    assert (the_order().status, machines()) == ("confirmed", ["cobalt"])


def test_an_imported_order_is_confirmed_and_otherwise_left_alone(shop):
    draft = order_reader()(order_body(postcode="YO1 7HH"))
    order = placing.place_order(Arrival(draft, "shopify", str(shopify()["id"]), "sheet"), shop.act)
    send_webhook("shopify", shopify(lines=[line("unknown")]))
    assert (fresh(order).status, the_order().postcode) == ("confirmed", "YO1 7HH")
    assert search.order_ids("#1001") == [order.pk]


def test_the_customer_declares_a_missing_workload_from_the_email_and_it_stands(web, shop, client):
    shop.cards()
    web.sends(lines=[line(properties={})])
    [email] = messages("confirmed")
    path = urlsplit(re.search(r"\S+/workload/", email.body)[0]).path
    answer = client.post(path, {"task": "full", "params_b": "30B", "offload": "zero2"})
    assert answer.status_code == 200
    assert Build.objects.get().held_for_sizing
    web.sends("paid", 1, lines=[line(properties={"Task": "inference", "Params": "8"})])
    assert the_order().items.get().sizing.workload["params_b"] == 30


def state():
    live = records.orders().exclude(status="cancelled")
    return {
        "orders": [(order.status, order.line1, machines(order)) for order in live],
        "builds": Build.objects.open().count(),
        "calls": open_calls(),
        "unsettled": Webhook.objects.exclude(status="done").count(),
    }


def state_after(source, webhooks):
    with transaction.atomic():
        for payload, sweep in webhooks:
            post(source, payload)
            if sweep:
                process_inbox(timezone.now())
        process_inbox(timezone.now())
        reached = state()
        transaction.set_rollback(True)
    return reached


CHANGES = st.fixed_dictionaries(
    {
        "state": st.sampled_from(["pending", "paid", "paid", "cancelled", "refunded"]),
        # Few minutes, so that many snapshots share their second.
        "minute": st.integers(0, 3),
        "street": st.sampled_from(["1 High Street", "2 Low Road"]),
        "lines": st.lists(st.sampled_from([line(), line("cobalt-max")]), min_size=1, max_size=2),
    }
)


# Shrinking would replay hundreds of histories on the database.
@pytest.mark.slow
@settings(
    max_examples=20,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(CHANGES, min_size=2, max_size=5), st.data())
def test_shuffled_and_repeated_webhooks_end_in_the_same_state(web, changes, data):
    payloads = [web.payload(**change) for change in sorted(changes, key=lambda c: c["minute"])]
    repeats = data.draw(st.lists(st.sampled_from(payloads), max_size=3))
    shuffled = [
        (p, data.draw(st.booleans())) for p in data.draw(st.permutations(payloads + repeats))
    ]
    in_turn = state_after(web.source, [(payload, True) for payload in payloads])
    assert state_after(web.source, shuffled) == in_turn
    assert len(in_turn["orders"]) <= 1
    assert in_turn["unsettled"] == 0
