"""The returns and claims that need someone. A return with work under way is among the builds."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet

from returns.models import Claim, Return
from workshop.declarations.panel import EVERYONE, Day, Panel, Section


def _returns(**conditions: Any) -> Callable[[Day], QuerySet[Return]]:
    waiting = Return.objects.not_cancelled().filter(refunded_at=None, work=None, **conditions)
    return lambda day: waiting.select_related("item__order").order_by("id")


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
CLAIMS = Panel(
    Section.SUPPLIES,
    "What suppliers owe",
    query=lambda day: Claim.objects.owed().select_related("card", "delivery"),
    template="returns/panels/claims.html",
    see_all="stock",
)
