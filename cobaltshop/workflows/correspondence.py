"""What people do about messages: customers reply or ask, and staff write, resend or test."""

from datetime import datetime

from cobaltshop.workflows.steps import enquiries, rewriting
from cobaltshop.workflows.steps.editing import edit_order
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from notifications import channels, keywords, rules
from notifications import messages as notification_messages
from notifications.models import Call, Message
from notifications.queries import call_rules
from notifications.services import calls, outbox
from orders.drafts import Contact
from orders.models import Event, Order
from orders.services import event_log
from workshop.acts import Act
from workshop.errors import Invalid, Refused

_ADDRESSES = {Message.Channel.EMAIL: "email address", Message.Channel.SMS: "phone number"}


@use_case_without_replan
def hear_reply(sid: str, phone: str, body: str, opt_out_type: str, now: datetime) -> None:
    order = Order.objects.filter(phone=phone).order_by("id").last()
    if not outbox.save_reply(sid, phone, body, order, now):
        return
    if keywords.stops_texts(opt_out_type or body):
        outbox.opt_out(phone, now)
    elif keywords.starts_texts(opt_out_type or body):
        outbox.opt_in(phone)
    if keywords.needs_reading(body):
        who, script = Contact("", phone=phone), call_rules.SCRIPT_FOR_A_TEXT
        enquiries.hear(who, script, body, now, order=order)


@use_case_without_replan
def ask_question(order_id: int, act: Act, *, question: str) -> None:
    """For the customer. It becomes a call, or joins the one that they are waiting for."""
    order = Order.objects.get(pk=order_id)
    last = order.events.filter(kind=Event.Kind.QUESTION).order_by("id").last()
    is_waiting = order.calls.open().filter(reason=Call.Reason.ENQUIRY).exists()
    if last and last.detail == question and is_waiting:
        return
    event_log.record(act, order, Event.Kind.QUESTION, "Asked on their page:", question)
    script = call_rules.SCRIPT_FOR_A_QUESTION
    enquiries.hear(Contact(""), script, question, act.now, order=order)


@use_case
def write_to_customer(
    order_id: int, act: Act, *, text: str, channel: str = "", answers_question: bool = False
) -> Message:
    """It goes by email unless a text is asked for, or the order has only a number."""
    order, shop = edit_order(order_id, act), locked_shop()
    about = Message(kind=Message.Kind.WRITTEN, order=order, text=text)
    about.cause = f"written:{order.pk}:{order.version}"
    known, content = (
        channels.addresses_now(about, shop),
        notification_messages.written(shop, order, text),
    )
    by = Message.Channel(channel or next(iter(known)))
    if by not in known:
        raise Invalid({"channel": f"The order has no {_ADDRESSES[by]}."})
    if by == Message.Channel.SMS and not content.fits_in_a_text():
        raise Invalid({"text": "That is too long for a text. Keep to about 180 characters."})
    [message] = outbox.post(about, content, {by: known[by]}, act.now)
    if message.went_nowhere and message.reason not in channels.NO_PROVIDER.values():
        raise Refused(f"It cannot be sent. {message.reason}")
    how = "text" if by == Message.Channel.SMS else "email"
    event_log.record(act, order, Event.Kind.MESSAGE, f"Wrote to the customer by {how}:", text)
    for call in order.calls.open().filter(reason=Call.Reason.ENQUIRY) if answers_question else []:
        calls.resolve(call, Call.Outcome.DONE, f"Answered by {how}.", shop.calendar, act.now)
    return message


@use_case_without_replan
def resend(message_id: int, act: Act) -> Message:
    """The repeat has today's words and goes to today's address."""
    message = Message.objects.get(pk=message_id)
    again = rewriting.bring_up_to_date(outbox.repeat(message, act.now, act.now), act.now)
    if again is None:
        raise Refused("There is nothing left to send: later events have overtaken this message.")
    if why := outbox.why_unsendable(again):
        raise Refused(f"It cannot be sent. {why}")
    event_log.record(act, message.order, Event.Kind.MESSAGE, f"Sent again: {message}.")
    return again


@use_case_without_replan
def dismiss(message_id: int, act: Act) -> None:
    message = Message.objects.get(pk=message_id)
    rules.DISMISS.check(message)
    outbox.dismiss(message)
    event_log.record(act, message.order, Event.Kind.MESSAGE, f"Failure dismissed: {message}.")


@use_case_without_replan
def send_test_message(act: Act, *, to: channels.Addresses) -> None:
    about = Message(cause=f"trial:{act.now.isoformat()}")
    outbox.post(about, notification_messages.test_message(locked_shop()), to, act.now)
