"""Raising and closing the adviser's calls."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, timedelta

from django.db.models import F, QuerySet

from notifications import rules
from notifications.models import Call
from notifications.models.calls import CallQuerySet
from notifications.needed_calls import WITHIN_AN_HOUR, NeededCall
from orders.drafts import Contact
from orders.models import Order
from workshop.calendar import Calendar, local_date

TRY_AGAIN_AFTER = timedelta(hours=2)
LONGEST_SAID = 4000


def reconcile(
    among: CallQuerySet, needed_calls: Iterable[NeededCall], calendar: Calendar, now: datetime
) -> None:
    """Opens, updates and closes the calls in `among`, so that they match those needed."""
    wanted = {(p.reason.value, p.order_id, p.item_id): p for p in needed_calls}
    gone, changed = [], []
    for call in among.still_relevant():
        key = (call.reason, call.order_id or 0, call.item_id)
        needed = wanted.get(key)
        if needed and call.is_open:
            if _refresh(call, wanted.pop(key), calendar, now):
                changed.append(call)
        elif needed and needed.cause <= set(call.cause.split()):
            del wanted[key]
        else:
            gone.append(call.pk)
    if gone:
        close_all(Call.objects.filter(pk__in=gone), now)
    # An upsert, because bulk_update spends far longer building its CASE than running it.
    fields = ["version", "cause", "script", "due_at"]
    Call.objects.bulk_create(
        changed, 500, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )
    Call.objects.bulk_create((_call(p, calendar, now) for p in wanted.values()), batch_size=500)


def _call(needed: NeededCall, calendar: Calendar, now: datetime) -> Call:
    return Call(
        reason=needed.reason,
        order_id=needed.order_id,
        item_id=needed.item_id,
        cause=" ".join(sorted(needed.cause)),
        script=needed.script,
        raised_at=now,
        due_at=calendar.add_working_time(now, needed.within),
    )


def _refresh(call: Call, needed: NeededCall, calendar: Calendar, now: datetime) -> bool:
    """Changes the call in memory, and says whether it had to."""
    if (frozenset(call.cause.split()), call.script) == (needed.cause, needed.script):
        return False
    fresh = _call(needed, calendar, now)
    # A new cause raises the version, so that a page showing the old one is refused.
    call.version += call.cause != fresh.cause
    call.cause, call.script = fresh.cause, fresh.script
    call.due_at = call.due_at if call.no_answer_at else min(call.due_at, fresh.due_at)
    return True


def close_all(calls: QuerySet[Call], now: datetime) -> None:
    """Their cause has gone. If it comes back, that is a new call."""
    calls.filter(closed_at=None).update(closed_at=now)
    calls.update(cause="")


def raise_unless_open(needed: NeededCall, calendar: Calendar, now: datetime) -> Call:
    """For a call about a single event, which `reconcile` cannot work out from the facts."""
    call = Call.objects.open().filter(reason=needed.reason, order=needed.order_id).first()
    if call is None:
        call = _call(needed, calendar, now)
        call.save()
    return call


def schedule(
    reason: Call.Reason, order: Order, script: str, day: date, calendar: Calendar, now: datetime
) -> Call:
    """A call to make on that day, or on the first working day after it."""
    starts_at = calendar.next_open(max(calendar.at(day, calendar.opens), now))
    return Call.objects.create(
        reason=reason,
        order=order,
        script=script,
        raised_at=now,
        starts_at=min(starts_at, now) if day == local_date(now) else starts_at,
        due_at=calendar.at(local_date(starts_at), calendar.closes),
    )


def record_enquiry(
    who: Contact,
    script: str,
    said: str,
    calendar: Calendar,
    now: datetime,
    *,
    order: Order | None = None,
    workload: Mapping[str, object] | None = None,
) -> tuple[Call, bool]:
    """Joins an open enquiry where that loses nothing. Also says whether there is anything new."""
    waiting = Call.objects.open().filter(reason=Call.Reason.ENQUIRY, order=order)
    same = (call for call in waiting.filter(phone=who.phone) if _agrees(call, who, workload))
    # An order has only one open enquiry, so everything about it joins that.
    call = (waiting.first() if order else next(same, None)) or Call(
        reason=Call.Reason.ENQUIRY,
        order=order,
        phone=who.phone,
        raised_at=now,
        due_at=calendar.add_working_time(now, WITHIN_AN_HOUR),
    )
    is_news = not call.pk or _with_added(call.said, said) != call.said or bool(call.no_answer_at)
    call.version += 1
    call.name, call.email = call.name or who.name, call.email or who.email
    call.said = _with_added(call.said, said)
    # The script for an enquiry with a workload says all that the one without it did.
    if workload or script not in call.script:
        call.script = script if workload else _with_added(call.script, script)
    call.workload = call.workload or dict(workload or {})
    call.save()
    return call, is_news


def try_again_now(calls: CallQuerySet, now: datetime) -> None:
    """For someone who did not answer, and has since been heard from."""
    unanswered = calls.open().exclude(no_answer_at=None)
    unanswered.update(starts_at=None, due_at=now, no_answer_at=None, outcome="")


def take_back_words(call: Call, words: str, now: datetime) -> None:
    """For a message that was filed in the wrong place. With nothing else said, nobody waits."""
    call.said = "\n".join(filter(None, call.said.replace(words, "").splitlines()))
    call.version += 1
    call.closed_at = call.closed_at or (None if call.said else now)
    call.save(update_fields=["said", "version", "closed_at"])


def _agrees(call: Call, who: Contact, workload: Mapping[str, object] | None) -> bool:
    """Colleagues share a switchboard, and one person may ask about two different jobs."""
    pairs = [
        (call.name.casefold(), who.name.casefold()),
        (call.email, who.email),
        (call.workload, workload),
    ]
    return all(old == new or not (old and new) for old, new in pairs)


def _with_added(text: str, more: str) -> str:
    """A form that is sent twice adds its words once."""
    if f"\n{text}".endswith(f"\n{more}") or not more:
        return text
    return f"{text}\n{more}".strip()[-LONGEST_SAID:]


def resolve(
    call: Call, outcome: Call.Outcome, note: str, calendar: Calendar, now: datetime
) -> None:
    rules.RESOLVE.check(call)
    call.outcome, call.note = outcome, "\n".join(filter(None, [call.note, note]))
    if outcome == Call.Outcome.NO_ANSWER:
        call.starts_at = call.due_at = calendar.add_working_time(now, TRY_AGAIN_AFTER)
        call.no_answer_at = now
    else:
        call.closed_at = now
    call.save(update_fields=["outcome", "note", "starts_at", "due_at", "no_answer_at", "closed_at"])


def reword_scripts(reworded: Callable[[str], str]) -> None:
    for call in Call.objects.all():
        if (script := reworded(call.script)) != call.script:
            Call.objects.filter(pk=call.pk).update(script=script)


def add_note(call: Call, note: str) -> None:
    call.note = _with_added(call.note, note)
    call.save(update_fields=["note"])


def note_conversation(call: Call, note: str, now: datetime) -> None:
    """They have spoken, and there is more to do before the call can close."""
    add_note(call, note)
    if call.is_open:
        call.spoken_at, call.outcome, call.no_answer_at = now, "", None
        call.save(update_fields=["spoken_at", "outcome", "no_answer_at"])


def reopen(call: Call, now: datetime) -> None:
    call.closed_at, call.spoken_at, call.no_answer_at = None, now, None
    call.save(update_fields=["closed_at", "spoken_at", "no_answer_at"])


def close_as_ordered(call: Call, order: Order, now: datetime) -> None:
    call.order, call.outcome, call.closed_at = order, Call.Outcome.DONE, call.closed_at or now
    call.save(update_fields=["order", "outcome", "closed_at"])


def change_enquirer(theirs: QuerySet[Call], who: Contact) -> None:
    theirs.update(name=who.name, email=who.email, phone=who.phone, version=F("version") + 1)
