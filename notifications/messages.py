"""What staff write to customers, and what the adviser is told. Alerts name no customer."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cobaltshop.selectors.sample import sample_build
from notifications.content import Content, Link
from notifications.links import admin_link, full_url, order_url
from notifications.message_kind import Draft, MessageKind
from notifications.models import Call, Message
from notifications.queries import call_lists
from workshop.calendar import local_date
from workshop.models import Workshop

Kind = Message.Kind


def written(shop: Workshop, message: Message) -> Content:
    theirs = message.answers.subject if message.answers else ""
    facts = {
        "text": message.text,
        # Mail programs keep an answer in its thread only if the subject is the same.
        "answering": theirs and f"Re: {re.sub(r'(?i)^(re: *)+', '', theirs)}",
        "enquirer": None if message.order else message.call,
    }
    if order := message.order:
        reply = Link("Reply or ask a question", order_url("ask_question", order))
        return WRITTEN.to_customer(shop, order, [reply], **facts)
    return WRITTEN.content(shop, [], **facts)


def _write_again(draft: Draft) -> Content:
    """It is a text that does not fit only if it stands in for an email that bounced."""
    content = written(draft.shop, draft.message)
    is_too_much = draft.message.file_ids or not content.fits_in_a_text()
    if draft.message.channel == Message.Channel.SMS and is_too_much:
        return replace(content, context={**content.context, "bounced": True})
    return content


def urgent_call(shop: Workshop, call: Call) -> Content:
    page = admin_link("Open the call", "notifications_call_change", call.pk)
    return CALL.content(shop, [page], call=call)


def digest(shop: Workshop, groups: Sequence[Sequence[Call]]) -> Content:
    page = admin_link("Open the call list", "calls")
    return DIGEST.content(shop, [page], groups=groups)


def test_message(shop: Workshop) -> Content:
    return TRIAL.content(shop, [Link("Open the shop", full_url("home"))])


def _calls_for_today(draft: Draft) -> list[list[Call]]:
    return call_lists.for_morning_email(draft.shop, local_date(draft.now))


def _is_digest_needed(draft: Draft) -> bool:
    is_todays = local_date(draft.message.original.created_at) == local_date(draft.now)
    return is_todays and bool(_calls_for_today(draft))


def _write_alert(draft: Draft) -> Content:
    return urgent_call(draft.shop, draft.needs(call_lists.call_to_announce(draft.message)))


WRITTEN = MessageKind(
    Kind.WRITTEN,
    template="notifications/messages/written.txt",
    write=_write_again,
    samples=lambda shop, now: [
        written(
            shop, Message(order=sample_build(shop, now).order, text="What you write goes here.")
        )
    ],
)
CALL = MessageKind(
    Kind.CALL,
    template="notifications/messages/call.txt",
    write=_write_alert,
    is_needed=lambda draft: call_lists.call_to_announce(draft.message),
)
DIGEST = MessageKind(
    Kind.DIGEST,
    template="notifications/messages/digest.txt",
    write=lambda draft: digest(draft.shop, _calls_for_today(draft)),
    is_needed=_is_digest_needed,
)
TRIAL = MessageKind(
    Kind.TRIAL,
    template="notifications/messages/trial.txt",
    write=lambda draft: test_message(draft.shop),
)
