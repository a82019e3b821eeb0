"""What suppliers owe for the cards that were sent back to them."""

from datetime import date

from cobaltshop.workflows.steps import claims
from cobaltshop.workflows.use_case import use_case
from returns import rules
from returns.models import Claim
from workshop import services as workshop_services
from workshop.acts import Act


@use_case
def change_claim(
    claim_id: int,
    act: Act,
    *,
    supplier: str | None = None,
    rma_number: str | None = None,
    expected_date: date | None = None,
) -> None:
    """What is not given stays as it is. With a date, the plan counts on a replacement."""
    claims.change(_edit(claim_id, act), supplier, rma_number, expected_date, act)


@use_case
def settle_claim(claim_id: int, act: Act, *, outcome: str) -> None:
    claims.settle(_edit(claim_id, act), Claim.Outcome(outcome), act)


def _edit(claim_id: int, act: Act) -> Claim:
    claim = Claim.objects.get(pk=claim_id)
    workshop_services.start_edit(claim, act.version)
    rules.CHANGE_CLAIM.check(claim)
    return claim
