"""Which of a sheet's orders and cards are already here, and how they differ from what is stored."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import Any, TypeVar

from django.db.models import Exists, OuterRef

from builds.stages import Stage
from cobaltshop.import_export.order_rows import SheetOrder
from cobaltshop.import_export.orders import SOURCE, UNNUMBERED
from cobaltshop.selectors import records
from orders.drafts import Arrival
from orders.models import Event, Order
from stock.models import Card
from workshop.calendar import local_date
from workshop.sheets.questions import Question, Questions
from workshop.sheets.tables import normalise

T = TypeVar("T")

# Batches keep each query well within SQLite's limits, and keep memory use constant.
BATCH_SIZE = 500
SAME, NEW = "same", "new"
_CHOICES = {SAME: "The same order, so leave it out", NEW: "A new order"}
_DATE, _MACHINES, _PO = "date", "machines", "purchase order"
# The others are compared in a form that is not fit to show.
_QUOTED = ("email", "phone", "postcode", "organisation", "needed by", _DATE, _PO)


def batches(items: Sequence[T], size: int = BATCH_SIZE) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


@dataclass
class Matches:
    new: list[SheetOrder] = field(default_factory=list)
    # By the id of the stored order.
    known: list[tuple[int, SheetOrder]] = field(default_factory=list)
    # The external id that each order is known by, now that someone has said that it is a row's.
    new_ids: dict[int, str] = field(default_factory=dict)


def match(entries: Sequence[SheetOrder], questions: Questions) -> Matches:
    ids, matches, unknown = _stored_ids(entries), Matches(), []
    for entry in entries:
        if order_id := ids.get(entry.arrival.external_id.upper()):
            matches.known.append((order_id, entry))
        else:
            unknown.append(entry)
    unclaimed = _Unclaimed({order_id for order_id, _ in matches.known}, unknown)
    for entry in unknown:
        order = unclaimed.most_like(entry.arrival)
        if order and (question := _ask(entry, order, questions)).answer == SAME:
            unclaimed.claim(order)
            matches.known.append((order.pk, entry))
            if not question.is_guess:
                matches.new_ids[order.pk] = entry.arrival.external_id
        elif not entry.left_out_as:
            matches.new.append(entry)
    return matches


def _stored_ids(entries: Sequence[SheetOrder]) -> dict[str, int]:
    """By upper-case external id. Our own export holds references, so those are matched too."""
    alike = Order.objects.filter(source__in={entry.arrival.source for entry in entries})
    ids = {key.upper(): pk for key, pk in alike.values_list("external_id", "pk")}
    for batch in batches([entry.arrival.external_id.upper() for entry in entries]):
        ids |= dict(Order.objects.filter(reference__in=batch).values_list("reference", "pk"))
    return ids


def _people(name: str, email: str, phone: str) -> set[str]:
    return set(filter(None, [normalise(name), email.casefold(), phone]))


def _people_in(arrival: Arrival) -> set[str]:
    who = arrival.draft.customer
    return _people(who.name, who.email, who.phone)


class _Unclaimed:
    """The orders that came from rows with no reference, and that no row of this sheet matches."""

    def __init__(self, claimed: set[int], unknown: Sequence[SheetOrder]) -> None:
        wanted = {key for entry in unknown for key in _people_in(entry.arrival)}
        unnumbered = Order.objects.filter(source=SOURCE, external_id__startswith=UNNUMBERED)
        rows = unnumbered.values_list("pk", "name", "email", "phone") if wanted else []
        ids = [pk for pk, *who in rows if pk not in claimed and _people(*who) & wanted]
        # An order whose row had no date was placed as it was imported.
        placed = Event.objects.filter(
            order=OuterRef("pk"), kind=Event.Kind.PLACED, at=OuterRef("placed_at")
        )
        self.alike: dict[object, dict[int, Order]] = defaultdict(dict)
        for batch in batches(ids):
            for order in records.orders().filter(pk__in=batch).annotate(is_undated=Exists(placed)):
                for key in _keys_of(order):
                    self.alike[key][order.pk] = order

    def claim(self, order: Order) -> None:
        for key in _keys_of(order):
            del self.alike[key][order.pk]

    def most_like(self, arrival: Arrival) -> Order | None:
        draft, day = arrival.draft, arrival.placed_at and local_date(arrival.placed_at)
        facts = day, sorted(i.machine for i in draft.items), draft.po_number, draft.address.postcode
        found = (self.alike.get(key, {}) for key in _keys(_people_in(arrival), *facts))
        # A dealer has too many to compare each with each, but the likest share a narrow key.
        orders = {
            pk: each[pk] for each in found for pk in islice(each, 3 if len(each) > 50 else 50)
        }
        near = [order for order in orders.values() if _is_near(arrival, order)]
        return min(near, key=lambda o: (len(_conflicts(arrival, o)), o.pk), default=None)


def _keys(
    people: set[str], day: date | None, machines: list[str], po_number: str, postcode: str
) -> list[object]:
    facts = (day, tuple(machines), po_number, postcode)
    return [(person, *facts[:n]) for person in people for n in range(len(facts) + 1)]


def _keys_of(order: Order) -> list[object]:
    day = local_date(order.placed_at) if _has_date(order) else None
    machines = sorted(item.machine.slug for item in records.sold_items(order))
    people = _people(order.name, order.email, order.phone)
    return _keys(people, day, machines, order.po_number, order.postcode)


def _is_near(arrival: Arrival, order: Order) -> bool:
    conflicts = _conflicts(arrival, order)
    if _DATE in conflicts:
        return order.is_open and _MACHINES not in conflicts
    models = {item.machine.slug for item in records.sold_items(order)}
    return _both_have_dates(arrival, order) or any(i.machine in models for i in arrival.draft.items)


def _has_date(order: Order) -> bool:
    """A past sale whose row had no date of order was placed on the day that it left."""
    left = {build.dispatched_at for build in records.builds_of(order) if build.is_past_sale}
    return not vars(order).get("is_undated") and order.placed_at not in left


def _both_have_dates(arrival: Arrival, order: Order) -> bool:
    return arrival.placed_at is not None and _has_date(order)


def _ask(entry: SheetOrder, order: Order, questions: Questions) -> Question:
    conflicts, number = _conflicts(entry.arrival, order), str(entry.row)
    guess = SAME if len(conflicts) <= 1 and not {_DATE, _PO} & set(conflicts) else NEW
    is_finished = entry.left_out_as or entry.is_past
    if not (order.is_open or is_finished or _both_have_dates(entry.arrival, order)):
        guess = NEW
    differing = ", ".join(_differences(entry.arrival, order)) or "reference or workload"
    said = questions.answers.rows.get(number)
    hint = f"{entry.arrival.draft.customer.name} is like {order}, but for: {differing}"
    if not said:
        taken = "the same order" if guess == SAME else "a new order"
        how = "unless you say otherwise (in the preview, or with --mapping)"
        questions.issues.warn(f"Row {number}: {hint}. It is taken to be {taken}, {how}")
    return questions.ask(Question("row", number, hint, _CHOICES, said or guess, guess, not said))


def _facts(arrival: Arrival, order: Order) -> Mapping[str, tuple[Any, Any]]:
    """What the sheet says, and what is stored."""
    draft, has_date = arrival.draft, _has_date(order)
    stored = Counter(item.machine.slug for item in records.uncancelled_items(order))
    return {
        "name": (normalise(draft.customer.name), normalise(order.name)),
        "email": (draft.customer.email.casefold(), order.email.casefold()),
        "phone": (draft.customer.phone, order.phone),
        "postcode": (draft.address.postcode, order.postcode),
        _PO: (draft.po_number, order.po_number),
        _DATE: (
            arrival.placed_at and local_date(arrival.placed_at),
            has_date and local_date(order.placed_at),
        ),
        _MACHINES: (_still_to_build(arrival, order, stored), stored),
    }


def _still_to_build(arrival: Arrival, order: Order, stored: Counter[str]) -> Counter[str]:
    """A row that has left is not read, so the sheet need not list the machines that have."""
    listed = Counter(item.machine for item in arrival.draft.items)
    here = Counter(item.machine.slug for item in records.items_in_shop(order))
    return stored if listed == here else listed


def _conflicts(arrival: Arrival, order: Order) -> list[str]:
    facts = _facts(arrival, order).items()
    return [name for name, (theirs, ours) in facts if theirs and ours and theirs != ours]


def _differences(arrival: Arrival, order: Order) -> list[str]:
    """A blank cell differs from nothing, since staff may have filled the value in here."""
    draft, items = arrival.draft, records.sold_items(order)
    facts = {
        **_facts(arrival, order),
        # An order that came with no date has none to differ from.
        **({} if _has_date(order) else {_DATE: (None, None)}),
        "organisation": (draft.customer.organisation, order.organisation),
        "address": (draft.address.lines[:-1], order.address.lines[:-1]),
        "needed by": (draft.needed_by, order.needed_by),
        "price": ({i.price for i in draft.items} - {None, *(i.price for i in items)}, None),
        "workload": (
            any(
                i.workload and i.workload not in [o.sizing.workload for o in items]
                for i in draft.items
            ),
            None,
        ),
        "notes": (draft.notes not in order.notes, None),
    }
    return [
        f"{name} ({theirs} there, {ours or 'none'} here)" if name in _QUOTED else name
        for name, (theirs, ours) in facts.items()
        if theirs and theirs != ours
    ]


def _standing(entry: SheetOrder, order: Order) -> Iterator[str]:
    ended = entry.left_out_as or (Stage.DISPATCHED if entry.is_past else "")
    if ended and ended != order.status:
        yield f"status ({ended} there, {order.status} here)"
    elif not ended and not order.is_open:
        yield f"status (open there, {order.status} here)"
    elif not ended and entry.confirmed and not order.confirmed_at:
        yield "status (confirmed there, but not here)"
    if entry.paid and not order.paid_at and not ended:
        yield "payment"
    cards = {b.card.serial.upper() for b in records.builds_of(order) if b.card}
    if {machine.serial.upper() for machine in entry.machines} - {"", *cards}:
        yield "card"


def remark_on_differences(known: Sequence[tuple[int, SheetOrder]], questions: Questions) -> None:
    """The question about a near match has named its other differences already."""
    guessed = {int(each.text) for each in questions.about("row") if each.is_guess}
    for batch in batches(known):
        orders = records.orders().filter(customer__erased_at=None).in_bulk([pk for pk, _ in batch])
        for pk, entry in batch:
            if (order := orders.get(pk)) is None:
                continue
            names = [] if entry.row in guessed else _differences(entry.arrival, order)
            if names := [*names, *_standing(entry, order)]:
                text = f"Row {entry.row} differs from {order}, which was not changed"
                questions.issues.warn(f"{text}: {', '.join(names)}")


def stored_cards(serials: Sequence[str]) -> Iterator[Card]:
    return (card for batch in batches(serials) for card in Card.objects.with_serials(batch))
