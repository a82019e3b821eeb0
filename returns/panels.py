"""The returns and claims that need someone. A return with work under way is among the builds."""

from typing import Any

from returns.models import Claim, CourierClaim, Return
from workshop.declarations.panel import EVERYONE, Panel, Rows, Section
from workshop.models import Role


def _returns(**conditions: Any) -> Rows:
    waiting = Return.objects.not_cancelled().filter(refunded_at=None, work=None, **conditions)
    return Rows(waiting.select_related("item__order").order_by("id"))


COMING_BACK = Panel(
    Section.WORKSHOP,
    "Returns",
    query=_returns(outcome=""),
    template="returns/panels/returns.html",
    roles=EVERYONE,
    see_all="returns_return_changelist",
)
REFUNDS = Panel(
    Section.MONEY,
    "Refunds to pay",
    query=_returns(outcome=Return.Outcome.REFUND),
    template="returns/panels/returns.html",
    see_all="returns_return_changelist",
)
REFUNDS_TO_FILL_IN = Panel(
    Section.MONEY,
    "Refunds that were paid, with no amount on record",
    query=Rows(
        Return.objects.refunded_with_no_amount().select_related("item__order").order_by("id")
    ),
    template="returns/panels/returns.html",
    roles=[Role.OWNER],
)
CLAIMS = Panel(
    Section.SUPPLIES,
    "What suppliers owe",
    query=Rows(Claim.objects.owed().select_related("card", "delivery")),
    template="returns/panels/claims.html",
    see_all="stock",
)
COURIER_CLAIMS = Panel(
    Section.SUPPLIES,
    "What couriers owe",
    query=Rows(
        CourierClaim.objects.filter(outcome="")
        .select_related("loss__build__item__order")
        .order_by("deadline", "id")
    ),
    template="returns/panels/courier_claims.html",
)
