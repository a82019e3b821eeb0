"""What suppliers owe for the cards that were sent back to them."""

from datetime import date
from types import EllipsisType

from cobaltshop.workflows.steps import cards, claims
from cobaltshop.workflows.use_case import use_case
from returns import rules
from returns.models import Claim
from stock.models import Card
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.declarations.allowed import Allowed


@use_case
def change_claim(
    claim_id: int,
    act: Act,
    *,
    supplier: str | None = None,
    rma_number: str | None = None,
    expected_date: date | EllipsisType | None = ...,
) -> None:
    """What is not given stays as it is. With a date, the plan counts on a replacement."""
    claim = _edit(claim_id, act)
    if expected_date is None:
        claims.clear_date(claim, act)
    claims.change(claim, supplier, rma_number, None if expected_date is ... else expected_date, act)


@use_case
def receive_replacement(claim_id: int, act: Act, *, serial: str) -> Card:
    """For one that came with no date given. It gets a delivery, so that it can be undone."""
    claim = _edit(claim_id, act)
    if not claim.awaited:
        claims.change(claim, claim.supplier or "Not named", None, local_date(act.now), act)
    return cards.receive([serial], claim.delivery, act)[0]


@use_case
def reopen_claim(claim_id: int, act: Act) -> None:
    claims.reopen(_edit(claim_id, act, rules.REOPEN_CLAIM), act)


@use_case
def settle_claim(claim_id: int, act: Act, *, outcome: str) -> None:
    claims.settle(_edit(claim_id, act), Claim.Outcome(outcome), act)


def _edit(claim_id: int, act: Act, allowed: Allowed[Claim] = rules.CHANGE_CLAIM) -> Claim:
    claim = Claim.objects.get(pk=claim_id)
    workshop_services.start_edit(claim, act.version)
    allowed.check(claim)
    return claim
