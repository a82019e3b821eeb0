"""Looking a language model up on Hugging Face, which is done without the lock."""

import threading
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings

from cobaltshop.workflows.rate_limits import allow_request
from cobaltshop.workflows.use_case import use_case_without_replan
from sizing import services as sizing_services
from sizing.assessor import looked_up
from sizing.catalogue import Model
from sizing.model_names import repository_in
from workshop import limits
from workshop.errors import Refused

# A slow Hub must not take all four of the threads that serve customers' pages.
_AT_ONCE = threading.Semaphore(2)


@dataclass(frozen=True)
class Outcome:
    found: bool
    message: str


def look_up(typed: str, who: str, now: datetime, *, is_staff: bool) -> Outcome:
    """`who` is an account's name or a visitor's address. Strangers cannot use up staff's turns."""
    if not (repository := repository_in(typed)):
        why = "To look a model up, give its name as Hugging Face has it, such as Qwen/Qwen3-8B."
        return Outcome(found=False, message=why)
    if not looked_up(repository):
        is_allowed = allow_request(limits.LOOK_UPS_PER_VISITOR, who, now) and (
            is_staff or allow_request(limits.STRANGERS_LOOK_UPS, "everyone", now)
        )
        if not is_allowed:
            why = "There have been too many look-ups. Try later, or paste its config.json."
            return Outcome(found=False, message=why)
        # Its library is large, and most shops go for days without needing it.
        from sizing import hugging_face  # noqa: PLC0415

        if not _AT_ONCE.acquire(blocking=False):
            return Outcome(found=False, message="Other look-ups are under way. Try again shortly.")
        try:
            _remember(hugging_face.fetch(repository, settings.HF_ENDPOINT), now)
        except Refused as refusal:
            return Outcome(found=False, message=str(refusal))
        finally:
            _AT_ONCE.release()
    return Outcome(found=True, message=f"We have read {repository} from Hugging Face.")


@use_case_without_replan
def _remember(model: Model, now: datetime) -> None:
    sizing_services.remember(model, now)
