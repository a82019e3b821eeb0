"""What staff write to customers, and what the adviser is told. Alerts name no customer."""

from collections.abc import Sequence

from cobaltshop.selectors.sample import sample_build
from notifications.content import Content, Link
from notifications.links import admin_link, full_url, order_url
from notifications.message_kind import Draft, MessageKind
from notifications.models import Call, Message
from notifications.queries import call_lists
from orders.models import Order
from workshop.calendar import local_date
from workshop.models import Workshop

Kind = Message.Kind


def written(shop: Workshop, order: Order, text: str) -> Content:
    reply = Link("Reply or ask a question", order_url("ask_question", order))
    return WRITTEN.to_customer(shop, order, [reply], text=text)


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
    write=lambda draft: written(draft.shop, draft.order, draft.message.text),
    samples=lambda shop, now: [
        written(shop, sample_build(shop, now).order, "Whatever you write to them goes here.")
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
