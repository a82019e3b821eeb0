"""A line that is neither a known machine nor known other goods reaches a person."""

import html
import re

import pytest
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from builds.models import Build
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.workflows import orders, webshops
from harness.samples import order_body
from orders.models import Order, Sku, Webhook
from orders.queries.webshop_orders import unknown_lines_of
from tests.orders.webshops.payloads import line
from tests.support.forms import press
from tests.support.pages import words
from workshop.errors import Refused

pytestmark = pytest.mark.slow

TRAINING = {"Model": "Llama-3.2-3B", "Task": "full", "Offload": "zero2", "Colour": "Black"}


def basket(maxes=2, sku="CM-128"):
    return [line(), line(sku, maxes, TRAINING, each=5400, title="Cobalt Max")]


def built():
    return sorted(Build.objects.open().values_list("item__machine__slug", flat=True))


def reasons():
    return "\n".join(Webhook.objects.held().values_list("reason", flat=True))


@pytest.fixture
def map_sku(shop):
    return lambda code="CM-128", machine="cobalt-max": webshops.map_sku(
        shop.act, code=code, machine=machine
    )


@pytest.mark.parametrize("sku", ["CM-128", ""])
def test_the_owner_goes_from_today_to_the_missing_machines(web, owner, sku):
    web.sends(lines=basket(sku=sku))
    order = Order.objects.get()
    for path in ("", f"orders/order/{order.pk}/change/"):
        assert "Not on the order yet: 2 x Cobalt Max" in words(owner.get(f"/admin/{path}"))
    inbox = owner.get(f"/admin/orders/webhook/{Webhook.objects.get().pk}/change/")
    form = owner.get(html.unescape(re.search(r'href="([^"]+)">\s*Map this SKU', inbox.text)[1]))
    assert "Choose a machine" in words(press("Map a SKU", form))
    press("Map a SKU", form, machine="cobalt-max")

    assert (built(), reasons()) == (["cobalt", "cobalt-max", "cobalt-max"], "")
    order = records.orders().get()
    added = order.items.all()[2]
    assert (added.price, added.sizing.workload["offload"]) == (5400, "zero2")
    assert order.notes == "Options for Cobalt Max: Colour: Black"


def test_mapping_it_as_other_goods_clears_the_inbox_and_builds_nothing(web, map_sku):
    web.sends(lines=basket())
    map_sku(machine="")
    assert (built(), reasons()) == (["cobalt"], "")
    assert "not built here: 2 x Cobalt Max" in Order.objects.get().notes


def test_each_unknown_sku_waits_for_its_own_answer(web, map_sku):
    web.sends(lines=[*basket(), line("mat")])
    map_sku()
    assert (len(built()), "mat" in reasons(), "Max" in reasons()) == (3, True, False)


def test_machines_are_added_once_however_often_it_is_tried(web, shop, map_sku):
    web.sends("pending", lines=basket())
    web.sends("paid", 1, lines=basket())
    webhook = Webhook.objects.held().get()
    assert "2 x Cobalt Max" in webshops.replay(webhook.pk, shop.act)
    map_sku()
    map_sku()
    assert webshops.replay(webhook.pk, shop.act) == ""
    web.sends("paid", 2, lines=basket())
    assert (len(built()), reasons()) == (3, "")


def test_a_line_that_is_added_later_is_raised_too(web, map_sku):
    web.sends()
    web.sends("paid", 1, lines=basket(1))
    assert "1 x Cobalt Max" in reasons()
    map_sku()
    assert built() == ["cobalt", "cobalt-max"]


def test_a_cancellation_clears_it_and_a_later_payment_brings_it_back(web):
    web.sends(lines=basket())
    web.sends("cancelled", 1, lines=basket())
    assert reasons() == ""
    web.sends("paid", 2, lines=basket())
    assert "2 x Cobalt Max" in reasons()


def test_an_order_that_has_left_cannot_take_them_and_says_so(web, shop, map_sku):
    shop.cards()
    web.sends(lines=basket())
    shop.advance(Build.objects.get(), Stage.DISPATCHED)
    map_sku()
    assert (built(), "Take it as a new order" in reasons()) == ([], True)


def test_a_dismissed_line_is_added_only_when_staff_try_again(web, shop, map_sku):
    web.sends(lines=basket())
    webhook = Webhook.objects.held().get()
    webshops.dismiss(webhook.pk, shop.act)
    web.sends("paid", 1, lines=basket())
    assert reasons() == ""
    assert (map_sku(), built()) == (1, ["cobalt"])
    webshops.replay(Webhook.objects.held().get().pk, shop.act)
    with pytest.raises(Refused):
        webshops.replay(webhook.pk, shop.act)
    assert len(built()) == 3


@pytest.mark.parametrize("alone", [False, True])
def test_a_machine_that_was_mapped_as_other_goods_is_recovered(web, shop, map_sku, alone):
    web.sends(lines=basket()[alone:])
    map_sku(machine="")
    assert (map_sku(), built().count("cobalt-max")) == (1, 0)
    webshops.replay(Webhook.objects.held().get().pk, shop.act)
    assert (built().count("cobalt-max"), reasons(), map_sku()) == (2, "", 0)


@pytest.mark.parametrize("meant", ["cobalt-max", ""])
def test_machines_that_were_placed_under_a_wrong_mapping_are_pointed_out(web, map_sku, meant):
    map_sku(machine="cobalt")
    web.sends(lines=basket())
    assert (map_sku(machine=meant), built()) == (1, ["cobalt"] * 3)
    assert "Switch or cancel its machines" in reasons()


@pytest.mark.parametrize(("first", "mistake"), [("cobalt", "cobalt-max"), ("", "cobalt-max")])
@pytest.mark.parametrize("alone", [False, True])
def test_mapping_a_sku_back_withdraws_what_the_inbox_said(web, map_sku, first, mistake, alone):
    map_sku(machine=first)
    web.sends(lines=basket()[alone:])
    before = built()
    assert map_sku(machine=mistake) == 1
    assert (map_sku(machine=first), reasons(), built()) == (0, "", before)


def test_removing_a_sku_withdraws_what_the_inbox_said(web, shop, map_sku):
    map_sku(machine="cobalt")
    web.sends(lines=basket())
    map_sku()
    webshops.remove_sku(Sku.objects.get().pk, shop.act)
    assert reasons() == ""


def test_two_lines_of_one_sku_keep_their_own_prices_and_workloads(web, map_sku):
    huge = line("CM-128", 1, {"Task": "full", "Params": "70"}, each=6000)
    web.sends(lines=[line(), huge, basket(1)[1]])
    map_sku()
    maxes = Build.objects.filter(item__machine__slug="cobalt-max").order_by("id")
    assert [(b.item.price, b.held_for_sizing) for b in maxes] == [(6000, True), (5400, False)]


@pytest.mark.parametrize("mapped_meanwhile", [False, True])
def test_lines_outlast_a_cancellation_that_a_started_build_survived(
    web, shop, map_sku, mapped_meanwhile
):
    shop.cards()
    web.sends(lines=basket())
    shop.advance(Build.objects.get(), Stage.ASSEMBLY)
    web.sends("cancelled", 1, lines=basket())
    assert reasons() == ""
    if mapped_meanwhile:
        map_sku()
    web.sends("paid", 2, lines=basket())
    webhook = Webhook.objects.held().get()
    map_sku()
    webshops.replay(webhook.pk, shop.act)
    assert (len(built()), reasons()) == (3, "")


@pytest.mark.parametrize("updates", [0, 1])
def test_a_known_machine_that_is_swapped_for_an_unknown_one_is_built_once(web, map_sku, updates):
    web.sends()
    for minute in range(1, 2 + updates):
        web.sends("paid", minute, lines=basket(1)[1:])
    map_sku()
    web.sends("paid", 5, lines=basket(1)[1:])
    assert (built(), reasons()) == (["cobalt-max"], "")


def test_no_more_are_added_than_were_paid_for(web, shop, map_sku):
    map_sku(machine="")
    web.sends(lines=basket())
    map_sku()
    for minute, maxes in [(1, 3), (2, 2)]:
        web.sends("paid", minute, lines=basket(maxes))
    webshops.replay(Webhook.objects.held().get().pk, shop.act)
    assert len(built()) == 3


def test_lines_that_were_dismissed_from_a_cancelled_order_are_not_added_to_its_successor(
    web, shop, map_sku
):
    web.sends(lines=basket())
    webshops.dismiss((dismissed := Webhook.objects.get()).pk, shop.act)
    web.sends("cancelled", 1, lines=basket())
    web.sends("paid", 2, lines=basket())
    map_sku()
    webshops.replay(dismissed.pk, shop.act)
    assert len(built()) == 3


def test_the_buyer_gets_a_confirmation_with_every_machine(web, shop, mail, map_sku):
    shop.cards(3)
    web.sends(lines=basket())
    shop.send()
    map_sku()
    shop.send()
    first, second = (email.get_body(["plain"]).get_content() for email in mail.emails)
    assert (first.count("Cobalt Max"), second.count("Cobalt Max")) == (0, 2)


def test_a_line_that_staff_settled_keeps_its_meaning(web, shop):
    web.sends(lines=basket(1), postcode="LS1")
    both = order_body({"machine": "cobalt"}, {"machine": "cobalt-max"})
    [unknown] = unknown_lines_of(webhook := Webhook.objects.get())
    webshops.correct(webhook.pk, shop.act, order=both, lines={unknown.key: "cobalt-max"})
    web.sends("paid", 1, lines=basket(1), postcode="LS1")
    assert reasons() == ""
    web.sends("paid", 2, lines=basket(2), postcode="LS1")
    assert built() == ["cobalt", "cobalt-max", "cobalt-max"]


def test_another_reason_outlasts_the_mapping_and_staffs_notes_are_kept(web, shop, map_sku):
    web.sends(lines=basket())
    order = Order.objects.get()
    orders.change_details(order.pk, shop.act, details={"notes": f"{order.notes}\nRing first"})
    web.sends("paid", 1, lines=basket(), postcode="soon")
    web.sends("paid", 2, lines=basket(), postcode="soon")
    map_sku()
    assert (len(built()), Order.objects.get().notes) == (3, "Ring first")
    assert ("postcode" in reasons(), "Max" in reasons()) == (True, False)


@pytest.mark.slow
@settings(
    max_examples=25,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=4), st.data())
def test_whenever_the_sku_is_mapped_the_order_ends_with_what_was_paid_for(
    web, map_sku, counts, data
):
    steps = data.draw(st.permutations([*enumerate(counts), None]))
    with transaction.atomic():
        for step in steps:
            if step:
                web.sends("paid", step[0], lines=basket(step[1]))
            else:
                map_sku()
        outcome = built(), reasons()
        transaction.set_rollback(True)
    assert outcome == (["cobalt"] + ["cobalt-max"] * counts[-1], "")
