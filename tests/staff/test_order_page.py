"""An order's page says where it stands and what to do next, and keeps the rest one press away."""

import re
from datetime import date

import pytest

from builds.stages import Stage
from cobaltshop.workflows import building, checking, invoices, orders
from harness.samples import COBALT, MAX, UNDERSIZED
from tests.orders.sale.selling import quoted, stock_the_catalogue
from tests.returns.test_returns import come_back
from tests.shipping.helpers import COLLECTION
from tests.support.forms import open_action, press
from tests.support.pages import words
from tests.support.shop import builds_of, fresh


@pytest.fixture(autouse=True)
def priced(shop):
    stock_the_catalogue(shop)


def opened(client, order, query=""):
    return client.get(f"/admin/orders/order/{order.pk}/change/{query}")


def buttons_in_sight(response):
    """Each with whether it is the primary one. Those under More are out of sight."""
    page = response.text.partition("<main")[2]
    page = re.sub(r"(?s)(<details.*?</summary>).*?</details>", r"\1", page)
    found = re.findall(r'class="btn( [^"]*)?"[^>]*>\s*([^<]*?)\s*<', page)
    return [(label, "main" in tone) for tone, label in found]


def on_test(shop, hours):
    build = shop.build(at=Stage.STRESS_TEST)
    checking.start_test(build.pk, shop.act)
    shop.wait(hours=hours)
    shop.sweep("dates")
    return build.order


def held(shop):
    build = shop.build()
    building.hold(build.pk, shop.act, reason="Waiting for a call")
    return build.order


def paid(shop):
    order = shop.build(at=Stage.DELIVERED).order
    invoices.record_invoice(order.pk, shop.act, paid=True)
    return order


def cancelled(shop):
    order = shop.order()
    orders.cancel_order(order.pk, shop.act, reason="No budget")
    return order


def one_of_two_packed(shop):
    shop.cards(2)
    return shop.advance(builds_of(shop.order(COBALT, MAX))[0], Stage.READY).order


@pytest.mark.parametrize(
    ("arrange", "headline", "next_step"),
    [
        (lambda shop: shop.place(), "to confirm · £4,200", "Confirm order"),
        (quoted, "quote open · £4,200", "Accept quote"),
        (
            lambda shop: shop.order(),
            "waiting for a card · no date · £4,200 to pay",
            "Make the call",
        ),
        (
            lambda shop: shop.build().order,
            "queued · leaves Thursday · £4,200 to pay",
            "Start assembly",
        ),
        (held, "on hold · no date · £4,200 to pay", "Release hold"),
        (
            lambda shop: on_test(shop, 1),
            "testing · leaves Thursday · £4,200 to pay",
            "Add payment",
        ),
        (
            lambda shop: on_test(shop, 25),
            "testing · leaves Thursday · £4,200 to pay",
            "Enter result",
        ),
        (
            one_of_two_packed,
            "1 packed, 1 queued · last leaves Thursday · £9,000 to pay",
            "Dispatch",
        ),
        (
            lambda shop: shop.build(at=Stage.READY, delivery=COLLECTION).order,
            "packed · ready to collect · £4,200 to pay",
            "Mark as collected",
        ),
        (paid, "delivered · paid", None),
        (
            lambda shop: come_back(shop, shop.build(at=Stage.DELIVERED)).order,
            "back with us · £4,200 to pay",
            "Decide what to do",
        ),
        (cancelled, "cancelled", None),
    ],
)
def test_the_first_line_and_the_next_step(shop, owner, arrange, headline, next_step):
    page = opened(owner, arrange(shop))
    assert re.search(r"<h1>(.*)</h1>", page.text)[1] == f"Test Buyer 123 · {headline}"
    [primary] = [label for label, is_main in buttons_in_sight(page) if is_main] or [None]
    assert primary == next_step


def test_eight_buttons_show_at_most_however_many_machines_there_are(shop, owner):
    shop.set(benches=9), shop.cards(8)
    order = shop.order(*[COBALT] * 7, UNDERSIZED)
    for build, stage in zip(
        builds_of(order),
        [Stage.DELIVERED, Stage.DISPATCHED, Stage.READY, Stage.READY],
        strict=False,
    ):
        shop.advance(build, stage)
    come_back(shop, builds_of(order)[0])
    for query in ("", "?open=machine-3", "?open=machine-8"):
        assert 3 < len(buttons_in_sight(opened(owner, order, query))) <= 8


def test_a_machine_opens_for_its_detail_and_its_own_buttons(shop, owner):
    order = one_of_two_packed(shop)
    first, second = builds_of(order)
    assert first.card.serial in words(opened(owner, order))
    assert f"/do/build/{second.pk}/hold/" not in opened(owner, order).text
    assert f"/do/build/{second.pk}/hold/" in opened(owner, order, "?open=machine-2").text


def test_the_systems_own_events_are_folded_away_and_notes_are_not(shop, owner):
    order = shop.order()
    orders.add_note(order.pk, shop.act, note="Prefers mornings")
    folded, unfolded = (words(opened(owner, order, query)) for query in ("", "?open=history"))
    assert ("Prefers mornings" in folded, "Order confirmed." in folded) == (True, False)
    assert ("Prefers mornings" in unfolded, "Order confirmed." in unfolded) == (True, True)


def test_one_edit_changes_the_customer_the_address_and_the_delivery(shop, owner):
    order = shop.order()
    typed = {"organisation": "Example Labs", "postcode": "ls2 9jt", "not_before": "2027-04-01"}
    press("Save", open_action(owner, order, "edit"), **typed)
    order = fresh(order)
    assert (order.organisation, order.postcode) == ("Example Labs", "LS2 9JT")
    assert order.not_before == date(2027, 4, 1)


def test_an_edit_with_one_mistake_saves_nothing(shop, owner):
    order = shop.order()
    page = press(
        "Save", open_action(owner, order, "edit"), organisation="Example Labs", postcode="?"
    )
    assert 'value="Example Labs"' in page.text
    assert fresh(order).version == order.version


def test_an_edit_that_changes_nothing_records_and_sends_nothing(shop, owner):
    order = shop.order()
    before = order.events.count(), order.messages.count()
    press("Save", open_action(owner, order, "edit"))
    assert (order.events.count(), order.messages.count()) == before


def test_a_collection_becomes_a_delivery_with_its_address_in_one_edit(shop, owner):
    order = shop.order(delivery=COLLECTION)
    address = {"line1": "2 Example Lane", "town": "York", "postcode": "YO1 7HH"}
    press("Save", open_action(owner, order, "edit"), method="courier", **address)
    assert (fresh(order).is_collection, fresh(order).postcode) == (False, "YO1 7HH")


def test_the_list_counts_machines_of_one_model(shop, owner):
    shop.order(*[COBALT] * 8, MAX)
    assert "8 \N{MULTIPLICATION SIGN} G6 Cobalt, Cobalt Max £38,400.00" in words(
        owner.get("/admin/orders/order/")
    )
