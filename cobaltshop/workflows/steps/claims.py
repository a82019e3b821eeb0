"""Keeping a claim on a supplier in step with the delivery of its replacement."""

from datetime import date

from cobaltshop.workflows.steps import cards, deliveries
from cobaltshop.workflows.steps.locking import step
from returns import services
from returns.models import Claim
from stock.models import Delivery
from workshop.acts import Act
from workshop.errors import Invalid


@step
def change(
    claim: Claim, supplier: str | None, rma_number: str | None, due_date: date | None, act: Act
) -> None:
    given = {"supplier": supplier, "rma_number": rma_number}
    services.update(claim, **{name: text for name, text in given.items() if text is not None})
    if rma_number:
        cards.record(act, claim.card, None, "has an RMA number:", rma_number)
    if due_date:
        if not claim.supplier:
            raise Invalid({"supplier": "Say who is sending the replacement."})
        delivery = claim.delivery or Delivery(
            quantity=1, unit_cost=claim.card.cost, ordered_at=act.now
        )
        changes = {"supplier": claim.supplier, "expected_date": due_date, "cancelled": False}
        deliveries.save(delivery, changes, act, typed=True)
        services.update(claim, delivery=delivery)
    elif claim.awaited and claim.supplier not in ("", claim.awaited.supplier):
        deliveries.save(claim.awaited, {"supplier": claim.supplier}, act)


@step
def clear_date(claim: Claim, act: Act) -> None:
    """The replacement is still owed, but the plan no longer counts on it."""
    if delivery := claim.awaited:
        deliveries.save(delivery, {"cancelled": True}, act)
        services.update(claim, delivery=None)


@step
def reopen(claim: Claim, act: Act) -> None:
    if claim.delivery and claim.delivery.cancelled:
        deliveries.save(claim.delivery, {"cancelled": False}, act, typed=True)
    services.update(claim, outcome="")
    cards.record(act, claim.card, None, "had its claim opened again")


@step
def settle(claim: Claim, outcome: Claim.Outcome, act: Act) -> None:
    if delivery := claim.awaited:
        deliveries.save(delivery, {"cancelled": True}, act)
    services.update(claim, outcome=outcome)
    cards.record(act, claim.card, None, f"had its claim settled. {outcome.label}")
