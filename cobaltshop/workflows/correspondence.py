"""What people do about messages: customers reply or ask, and staff write, resend or test."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from django.db.models import QuerySet

from cobaltshop.selectors import enquirers
from cobaltshop.workflows.steps import bounces, enquiries, files, rewriting
from cobaltshop.workflows.steps.editing import edit_order
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from notifications import channels, keywords, rules
from notifications import messages as notification_messages
from notifications.mail_kinds import MailKind
from notifications.models import Call, Message, Reply
from notifications.queries import call_rules
from notifications.services import calls, outbox, replies
from orders.drafts import Contact, parse_contact
from orders.models import Event, File, Order
from orders.services import event_log
from orders.services import files as file_services
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Invalid, Refused
from workshop.uploads import Upload

# Most mail servers stop at 25 MB, and files grow by over a third in an email.
MOST_ATTACHED = 18_000_000
_ADDRESSES = {Message.Channel.EMAIL: "email address", Message.Channel.SMS: "phone number"}


@use_case_without_replan
def hear_reply(sid: str, phone: str, body: str, opt_out_type: str, now: datetime) -> None:
    order = Order.objects.filter(phone=phone).order_by("id").last()
    if not (reply := replies.save(sid, now, phone=phone, body=body, order=order)):
        return
    if keywords.stops_texts(opt_out_type or body):
        outbox.opt_out(phone, now)
    elif keywords.starts_texts(opt_out_type or body):
        outbox.opt_in(phone)
    if keywords.needs_reading(body):
        earlier = Call.objects.filter(phone=phone, order=None).order_by("id").last()
        who = earlier.contact if earlier and not order else Contact("", phone=phone)
        enquiries.hear_reply(reply, now, order=order, who=who)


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
    order_id: int,
    act: Act,
    *,
    text: str,
    channel: str = "",
    answers_question: bool = False,
    cc: str = "",
    uploads: Sequence[Upload] = (),
) -> Message:
    """It goes by email unless a text is asked for, or the order has only a number."""
    order = edit_order(order_id, act)
    about = Message(order=order, text=text, cc=cc, cause=f"written:{order.pk}:{order.version}")
    about.file_ids = [each.pk for each in files.attach(order, uploads, act, for_customer=True)]
    message = _write(about, channel, order.replies.all(), act)
    how = "text" if message.channel == Message.Channel.SMS else "email"
    event_log.record(act, order, Event.Kind.MESSAGE, f"Wrote to the customer by {how}:", text)
    if answers_question:
        _close_as_answered(Call.objects.filter(order=order), message, act)
    return message


@use_case_without_replan
def write_to_enquirer(
    call_id: int,
    act: Act,
    *,
    text: str,
    channel: str = "",
    answers_question: bool = False,
    cc: str = "",
    uploads: Sequence[Upload] = (),
) -> Message:
    call = Call.objects.get(pk=call_id)
    workshop_services.start_edit(call, act.version)
    rules.WRITE.check(call)
    about = Message(call=call, text=text, cc=cc, cause=f"answer:{call.pk}:{call.version}")
    about.file_ids = [file_services.add(each, act, call=call)[0].pk for each in uploads]
    theirs = enquirers.calls_of(call)
    message = _write(about, channel, Reply.objects.filter(call__in=theirs), act)
    if answers_question:
        _close_as_answered(theirs, message, act)
    return message


@use_case_without_replan
def correct_enquirer(call_id: int, act: Act, *, changes: Mapping[str, str]) -> None:
    """What failed to reach them is sent again, to the new address."""
    call = Call.objects.get(pk=call_id)
    workshop_services.refuse_if_stale(call, act.version)
    rules.WRITE.check(call)
    theirs = enquirers.calls_of(call)
    calls.change_enquirer(theirs, parse_contact(changes))
    bounces.clear_failures(Message.objects.filter(call__in=theirs), act.now)


def _write(about: Message, channel: str, heard: QuerySet[Reply], act: Act) -> Message:
    about.kind, shop = Message.Kind.WRITTEN, locked_shop()
    known = channels.addresses_now(about, shop)
    by = Message.Channel(channel or next(iter(known), Message.Channel.EMAIL))
    if by not in known:
        raise Invalid({"channel": f"There is no {_ADDRESSES[by]} for them."})
    if by == Message.Channel.EMAIL:
        # The shop never answers a machine, so an out-of-office reply starts no thread.
        emails = heard.filter(channel=Reply.Channel.EMAIL, kind=MailKind.MESSAGE, is_gone=False)
        about.answers = emails.order_by("id").last()
    elif about.cc or about.file_ids:
        raise Invalid({"channel": "A text cannot carry files, or copy anyone in."})
    if (
        sum(File.objects.filter(pk__in=about.file_ids).values_list("size", flat=True))
        > MOST_ATTACHED
    ):
        raise Invalid(
            {"uploads": f"Mail servers refuse over {MOST_ATTACHED // 10**6} MB of files."}
        )
    content = notification_messages.written(shop, about)
    if by == Message.Channel.SMS and not content.fits_in_a_text():
        raise Invalid({"text": "That is too long for a text. Keep to about 180 characters."})
    [message] = outbox.post(about, content, {by: known[by]}, act.now)
    if message.went_nowhere and message.reason not in channels.NO_PROVIDER.values():
        raise Refused(f"It cannot be sent. {message.reason}")
    return message


def _close_as_answered(theirs: QuerySet[Call], message: Message, act: Act) -> None:
    how = "text" if message.channel == Message.Channel.SMS else "email"
    for call in Call.objects.unanswered().filter(pk__in=theirs):
        calendar = locked_shop().calendar
        calls.resolve(call, Call.Outcome.DONE, f"Answered by {how}.", calendar, act.now)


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
