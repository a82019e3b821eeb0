"""Making a form or a request safe to send twice."""

from collections.abc import Callable
from typing import Any

from cobaltshop.workflows.use_case import use_case_without_replan
from workshop import services as workshop_services
from workshop.errors import Refused
from workshop.models import ApiReply, Submission


@use_case_without_replan
def submit_once(key: str, submit: Callable[[], Submission]) -> Submission:
    """Calls `submit`, unless a form with this key has been saved. Either way, says how it went."""
    if earlier := Submission.objects.filter(key=key).first():
        return earlier
    submission = submit()
    submission.key = key
    workshop_services.record_submission(submission)
    return submission


@use_case_without_replan
def answer_once(asked: ApiReply, answer: Callable[[], tuple[int, Any]]) -> ApiReply:
    """The change and its answer are stored together. A refusal is not, so it can be tried again."""
    if earlier := ApiReply.objects.filter(key=asked.key).first():
        if earlier.fingerprint != asked.fingerprint:
            raise Refused("That Idempotency-Key was already used for a different request.")
        return earlier
    asked.status, asked.body = answer()
    if asked.status < 400:
        workshop_services.record_api_reply(asked)
    return asked
