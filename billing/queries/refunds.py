"""What a machine that came back for a refund is worth, and how much to pay back for it."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from billing.sums import credit_for_refund
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import balance_of
from cobaltshop.selectors.bills import bill_for
from orders.models import Order
from orders.pricing import NOTHING
from returns.models import Return


class Refund(NamedTuple):
    return_: Return
    # What should stand credited for the return.
    credit: Decimal
    # These are None if the sale has no price, or its payment was never recorded.
    proposed: Decimal | None
    amount: Decimal | None


def credited_for(return_: Return) -> Decimal:
    return sum(return_.credits.values_list("amount", flat=True), NOTHING)


def work_out(order: Order, unsettled: list[Return]) -> Iterator[Refund]:
    """For these of the order's returns, oldest first, as though none had been credited yet.

    A refund never leaves the customer owing for a machine that they keep, unless staff say so.
    """
    balance = balance_of(order)
    is_unrecorded = order.paid_amount is None and records.is_past_sale(order)
    if balance.total is None or is_unrecorded:
        for each in unsettled:
            yield Refund(each, NOTHING, None, each.refund_amount if each.refund_by_hand else None)
        return
    refunded = Return.objects.not_cancelled().filter(
        item__order=order, outcome=Return.Outcome.REFUND
    )
    settled = {each.item_id for each in refunded if each not in unsettled}
    kept = [item for item in records.uncancelled_items(order) if item.pk not in settled]
    # What was held back from an earlier refund stays held back.
    held_back = sum(
        (
            max(_value(order, each) - credited_for(each), NOTHING)
            for each in refunded
            if each not in unsettled
        ),
        NOTHING,
    )
    others = balance.credits - sum(map(credited_for, unsettled), NOTHING)
    worth = max(balance.total - others, NOTHING)
    paid = balance.paid + _paid_back_early(order, unsettled)
    for each in unsettled:
        kept = [item for item in kept if item.pk != each.item_id]
        # The carriage and any one-off lines go with the last machine.
        value = min(_value(order, each), worth) if kept else max(worth - held_back, NOTHING)
        proposed = min(value, max(paid - (worth - value), NOTHING))
        by_hand = each.refund_amount if each.refund_by_hand else None
        amount = proposed if by_hand is None else min(by_hand, paid)
        credit = min(credit_for_refund(value, proposed, amount), worth)
        yield Refund(each, credit, proposed, amount)
        worth, paid = worth - credit, paid - amount
        held_back += max(value - credit, NOTHING)


def _value(order: Order, return_: Return) -> Decimal:
    machine = [item for item in order.items.all() if item.pk == return_.item_id]
    totals = bill_for(machine, order).totals
    return totals.gross if totals else NOTHING


def _paid_back_early(order: Order, unsettled: list[Return]) -> Decimal:
    """Staff may pay a refund, and record it on the order, before they come to its return.

    What was paid as goodwill, or for a return that is settled, is no part of it.
    """
    rows = list(order.payments.not_voided().filter(amount__lt=0))
    since = min(each.asked_at for each in unsettled)
    recent = -sum(r.amount for r in rows if not r.for_return_id and r.recorded_at >= since)
    settled = Return.objects.filter(
        item__order=order, refunded_at__isnull=False, refund_amount__gt=0
    )
    explained = [
        *order.credits.filter(for_return=None).values_list("amount", flat=True),
        *(each.refund_amount for each in settled if each not in unsettled),
    ]
    return max(
        min(Decimal(recent), -sum(r.amount for r in rows) - sum(explained, NOTHING)), NOTHING
    )


def left_to_pay(order: Order, return_: Return) -> Decimal:
    """The part of a return's refund that is not yet on record as paid."""
    early = _paid_back_early(order, [return_])
    return min(
        max((return_.refund_amount or NOTHING) - early, NOTHING), order.paid_amount or NOTHING
    )


def for_return(order: Order, return_: Return) -> Refund:
    """What its refund is, or would be if that were decided now."""
    due = Return.objects.refund_due().filter(item__order=order).exclude(pk=return_.pk)
    unsettled = sorted([*due, return_], key=lambda each: each.pk)
    return next(each for each in work_out(order, unsettled) if each.return_ == return_)
