"""Taking a person out of messages and calls. That each one happened, and when, stays."""

from datetime import datetime

from django.db.models import CharField, F, QuerySet, Value
from django.db.models.functions import Cast, Concat

from notifications.models import Call, Message, OptOut
from notifications.services import calls


def erase_messages(messages: QuerySet[Message]) -> None:
    messages.filter(status__in=Message.UNFINISHED).update(status=Message.Status.WITHDRAWN)
    messages.update(
        **dict.fromkeys(["recipient", "subject", "body", "html", "text", "cc"], ""),
        file_ids=[],
        reason="The customer's details were erased.",
        # Two with one cause differed only by recipient, and would now collide.
        cause=Concat(Value("erased:"), Cast("pk", CharField())),
        overtaken=True,
        dealt_with=True,
    )


def erase_calls(theirs: QuerySet[Call], now: datetime) -> None:
    calls.close_all(theirs, now)
    blanks = dict.fromkeys(["script", "name", "phone", "email", "said", "note"], "")
    theirs.update(**blanks, workload={}, version=F("version") + 1)


def forget_opt_outs(opt_outs: QuerySet[OptOut]) -> None:
    """Twilio goes on blocking the number, and its refusal records the opt-out again if need be."""
    opt_outs.delete()
