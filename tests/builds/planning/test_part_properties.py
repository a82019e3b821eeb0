"""What holds for any queue, once parts are counted and dates are agreed."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builds.planning import Capacity, Job, Stock, Supply, plan
from builds.planning.kits import CARD, share_out
from builds.planning.supplies import NONE_DUE
from tests.builds.planning.shop import CALENDAR, MONDAY, job, march
from workshop.calendar import local_date

pytestmark = pytest.mark.slow

SKUS = ["CASE", "KIT"]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
days = st.integers(1, 25).map(march)
sometimes = st.sampled_from([None, None, None]) | days.filter(lambda day: day > march(1))
stocks = st.builds(
    Stock,
    st.just("part"),
    st.integers(0, 3),
    st.lists(st.builds(Supply, days, st.integers(1, 3)), max_size=3),
)
needs = st.dictionaries(st.sampled_from(SKUS), st.integers(1, 2)).map(lambda d: tuple(d.items()))


@dataclass(frozen=True)
class Shop:
    jobs: list[Job]
    stock: dict[str, Stock]
    capacity: Capacity

    def plan(self, enquiries=()):
        parts, cards = {sku: self.stock[sku] for sku in SKUS}, self.stock[CARD]
        return plan(
            self.jobs,
            self.capacity,
            cards.on_hand,
            cards.supplies,
            MONDAY,
            parts=parts,
            enquiries=enquiries,
        )

    def kits(self):
        return share_out(self.jobs, self.stock, CALENDAR, march(1))

    def with_more(self, sku, due_date):
        had = self.stock[sku]
        more = (
            replace(had, supplies=[*had.supplies, Supply(due_date, 1)])
            if due_date
            else replace(had, on_hand=had.on_hand + 1)
        )
        return replace(self, stock=self.stock | {sku: more})


@st.composite
def shops(draw):
    """As in a real queue, the cards that are here have gone to the front."""
    count = draw(st.integers(1, 8))
    with_cards, jobs = draw(st.integers(0, count)), []
    for id in range(count):
        until, leave = draw(sometimes), draw(sometimes)
        waits = {"held": bool(until), "held_until": until, "earliest_dispatch": leave}
        jobs.append(job(id, has_card=id < with_cards, parts=draw(needs), **waits))
    capacity = Capacity(CALENDAR, draw(st.integers(1, 2)), draw(st.integers(1, 3)))
    return Shop(jobs, {sku: draw(stocks) for sku in [CARD, *SKUS]}, capacity)


def has_all_by(kit):
    return max(
        march(1),
        kit.start_date,
        *(unit.usable_date for each in kit.units.values() for unit in each),
    )


@seeded
@given(shops())
def test_no_part_is_used_twice_or_before_it_comes(shop):
    kits, slots = shop.kits(), shop.plan()
    for sku, stock in shop.stock.items():
        there = Counter({None: stock.on_hand + (sku == CARD) * sum(j.has_card for j in shop.jobs)})
        for supply in stock.supplies:
            there[supply.due_date] += supply.quantity
        units = [unit for kit in kits.values() for unit in kit.units.get(sku, [])]
        assert Counter(unit.due_date for unit in units if unit != NONE_DUE) <= there
    for each in shop.jobs:
        kit, slot = kits[each.id], slots[each.id]
        assert {sku: len(units) for sku, units in kit.units.items()} == {
            CARD: 1,
            **dict(each.parts),
        }
        assert (slot.dispatch_date is None) == (has_all_by(kit) == date.max)
        if slot.dispatch_date:
            assert local_date(slot.assembly_at) >= has_all_by(kit)
            assert slot.dispatch_date >= (each.earliest_dispatch or date.min)


@seeded
@given(shops(), needs)
def test_a_new_order_at_the_back_moves_nobody_and_gets_the_date_it_was_quoted(shop, parts):
    new = job(99, has_card=False, parts=parts)
    before, after = shop.plan([new]), replace(shop, jobs=[*shop.jobs, new]).plan()
    assert {id: slot.dispatch_date for id, slot in before.items()} == {
        id: slot.dispatch_date for id, slot in after.items()
    }


@seeded
@given(shops(), st.sampled_from([CARD, *SKUS]), st.none() | days)
def test_more_stock_makes_nobody_later_unless_one_ahead_gained_from_it(shop, sku, due_date):
    """The reference gives this exception. The one ahead takes its turn at a bench or a shelf."""
    more = shop.with_more(sku, due_date)
    slots, kits = [each.plan() for each in (shop, more)], [each.kits() for each in (shop, more)]
    for each in shop.jobs:
        if has_all_by(kits[1][each.id]) < has_all_by(kits[0][each.id]):
            break
        was, now = (found[each.id].dispatch_date or date.max for found in slots)
        assert now <= was


@seeded
@given(shops())
def test_parts_that_are_plentiful_change_no_date(shop):
    plenty = replace(shop, stock=shop.stock | {sku: Stock("part", 99) for sku in SKUS})
    uncounted = replace(shop, jobs=[replace(each, parts=()) for each in shop.jobs])
    assert plenty.plan() == uncounted.plan()
