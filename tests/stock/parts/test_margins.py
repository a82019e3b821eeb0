"""The margins that the shop learns from its own record."""

import pytest

from builds.planning.margins import STARTING, Basis, Source, learn
from builds.stages import Stage
from cobaltshop.selectors import margins
from cobaltshop.workflows import building
from tests.stock.parts.helpers import dates, march, one
from tests.support.shop import fresh
from workshop.models import Workshop


@pytest.mark.parametrize(
    ("errors", "days", "source"),
    [
        pytest.param([3] * 29, 1, Source.STARTING, id="too few to go by"),
        pytest.param([0] * 30, 1, Source.LEARNED, id="never under a day"),
        pytest.param([0] * 29 + [40], 1, Source.LEARNED, id="one freak"),
        pytest.param([0] * 24 + [2] * 6, 2, Source.LEARNED, id="a fifth take two days more"),
        pytest.param([5] * 100 + [0] * 400, 1, Source.LEARNED, id="old trouble is forgotten"),
    ],
)
def test_the_workshops_margin(errors, days, source):
    margin = learn({Basis.IN_SHOP: errors}, {})[Basis.IN_SHOP]
    assert (margin.days, margin.source) == (days, source)


@pytest.mark.parametrize(
    ("lateness", "days"),
    [
        pytest.param([0] * 9, 4, id="too few to lower it"),
        pytest.param([0] * 10, 1, id="always on time"),
        pytest.param([8, 12], 10, id="two bad ones raise it at once"),
        pytest.param([0] * 20 + [60], 4.75, id="one freak"),
        pytest.param([12, 12] + [0] * 40, 1, id="old trouble is forgotten"),
    ],
)
def test_the_margin_for_cards_on_order(lateness, days):
    learned = learn({}, {Basis.CARD: lateness})
    assert learned[Basis.CARD].days == days
    assert learned[Basis.PART].days == STARTING[Basis.PART].days


@pytest.fixture
def late_supplier(shop):
    """Two deliveries came 8 working days after the date that was first given."""
    deliveries = [shop.delivery(1, march(2)) for _ in range(2)]
    shop.wait(hours=1)
    shop.move(deliveries[0], expected_date=march(12))
    shop.go_to(2027, 3, 12, 10)
    for delivery in deliveries:
        shop.cards(1, delivery)
        shop.advance(one(shop), Stage.ASSEMBLY)


def test_late_deliveries_lengthen_new_promises_and_move_no_old_one(shop, late_supplier):
    shop.delivery(2, march(15))
    before = one(shop)
    shop.sweep("margins")
    after = one(shop)
    assert (dates(before), dates(after)) == ((march(17), march(23)), (march(17), march(30)))


def test_the_owner_sees_the_margins_why_and_each_suppliers_lateness(
    shop, late_supplier, owner, api
):
    shop.sweep("margins")
    record = api.get("/api/v1/workshop/margins/").json()
    assert [(each["days"], each["source"]) for each in record["margins"]] == [
        (1, "starting"),
        (7, "learned"),
        (4, "starting"),
    ]
    assert list(record["suppliers"][0].values()) == ["Example Parts", 2, 2, 8, 8]
    page = owner.get("/admin/settings/margins/").text
    assert "was 8 working days late" in page
    assert "Example Parts" in page


def test_a_margin_that_is_fixed_by_hand_wins_until_it_is_cleared(shop, api):
    shop.delivery(2, march(15))
    api.patch("/api/v1/workshop/", {"margin_card_on_order": 2})
    assert dates(one(shop)) == (march(17), march(19))
    api.patch("/api/v1/workshop/", {"margin_card_on_order": None})
    assert dates(one(shop)) == (march(17), march(23))


def test_a_promise_keeps_what_it_was_made_from_and_only_the_plans_errors_count(shop):
    slow, held = shop.build(), shop.build()
    assert (slow.promise.estimate, slow.promise.basis) == (march(4), "in_shop")
    building.hold(held.pk, shop.act, reason="Asked to wait", until=march(8))
    shop.go_to(2027, 3, 8, 10)
    shop.sweep("dates")
    shop.advance(slow, Stage.DISPATCHED), shop.advance(held, Stage.DISPATCHED)
    assert fresh(slow).dispatched_at.date() == march(9)
    assert margins.errors(Workshop.objects.get(), shop.act.now) == {Basis.IN_SHOP: [3]}
