"""Taking counted parts off the shelf for a build, and putting them back."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from builds.models import Build
from builds.services import moves
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.parts import CountedParts
from cobaltshop.workflows.steps.locking import step
from orders.models import OrderItem
from stock.models import LedgerEntry
from stock.services import ledger
from workshop.acts import Act

Kind = LedgerEntry.Kind


@step
def use_for_assembly(build: Build, act: Act) -> None:
    parts = CountedParts()
    if needed := parts.for_item(build.item):
        _take(build, needed, parts, act)
        moves.set_parts(build, needed, Counter())


@step
def fit_what_is_owed(build: Build, parts: CountedParts, act: Act) -> None:
    owed = parts.still_needed(build)
    _take(build, owed, parts, act)
    moves.set_parts(build, Counter(build.parts_fitted) + owed, Counter())
    if owed and build.stage == Stage.ASSEMBLY:
        moves.restart_assembly(build, act.now)


def _take(build: Build, counts: Counter[str], parts: CountedParts, act: Act) -> None:
    for sku, count in counts.items():
        ledger.record(parts.by_sku[sku], -count, Kind.USED, act, item=build.item)


@step
def give_back_all(build: Build, why: str, act: Act) -> None:
    """For a build that had been started."""
    parts = CountedParts()
    _give_back(build, _inside(build, parts), parts, why, act)
    moves.set_parts(build, Counter(), Counter())


def _inside(build: Build, parts: CountedParts) -> Counter[str]:
    """It also has the parts that went in before they were counted, unless its list has changed."""
    fitted, needed = Counter(build.parts_fitted), parts.for_item(build.item)
    if fitted - needed:
        return fitted
    known = {*fitted, *build.parts_owed}
    return fitted + Counter({sku: count for sku, count in needed.items() if sku not in known})


def _give_back(build: Build, counts: Counter[str], parts: CountedParts, why: str, act: Act) -> None:
    for sku, count in counts.items():
        if part := parts.by_sku.get(sku):
            ledger.record(part, count, Kind.GIVEN_BACK, act, reason=why, item=build.item)


@step
@contextmanager
def following_change(item: OrderItem, why: str, act: Act) -> Iterator[None]:
    """For a change of model or extras. The replan gives a started build what it now lacks."""
    build = records.build_of(item)
    if build is None or not build.is_started:
        yield
        return
    parts = CountedParts()
    before, fitted = parts.for_item(item), _inside(build, parts)
    yield
    after, owed = parts.for_item(item), Counter(build.parts_owed)
    dropped = before - after
    taken_out = (dropped - owed) & fitted
    _give_back(build, taken_out, parts, why, act)
    moves.set_parts(build, fitted - taken_out, owed - dropped + (after - before))


@step
def replace_faulty(build: Build, sku: str) -> None:
    """The faulty one does not go back on the shelf."""
    one = Counter([sku])
    moves.set_parts(build, Counter(build.parts_fitted) - one, Counter(build.parts_owed) + one)
