"""What people do about messages: customers reply, and staff resend, dismiss or test."""

from datetime import datetime

from django.db import transaction

from cobaltshop.progress import letters
from cobaltshop.workflows.calls import report_enquiry
from notifications import keywords
from notifications.models import Message
from notifications.services import calls, outbox
from orders import services as orders
from orders.drafts import Contact
from orders.models import Order
from workshop import services as workshop
from workshop.acts import Act
from workshop.errors import Refused
from workshop.models import Workshop


@transaction.atomic
def hear_reply(sid: str, phone: str, body: str, opt_out_type: str, now: datetime) -> None:
    shop = workshop.lock()
    order = Order.objects.filter(phone=phone).order_by("id").last()
    if not outbox.keep_reply(sid, phone, body, order, now):
        return
    if keywords.stops_texts(opt_out_type or body):
        outbox.opt_out(phone, now)
    elif keywords.starts_texts(opt_out_type or body):
        outbox.opt_in(phone)
    if keywords.needs_reading(body):
        who, script = Contact("", phone=phone), "They sent the shop a text."
        report_enquiry(shop, calls.enquire(who, script, body, shop.calendar, now, order=order), now)


@transaction.atomic
def resend(message_id: int, act: Act) -> Message:
    """A customer's goes to the details now on the order, so correct those first."""
    workshop.lock()
    message = Message.objects.get(pk=message_id)
    recipient = message.recipient
    if message.order and message.is_for_customer:
        recipient = outbox.addresses_of(message.order).get(Message.Channel(message.channel), "")
    again = outbox.repeat(message, recipient, act.now, act.now)
    if why := outbox.obstacle(again):
        raise Refused(f"It cannot be sent. {why}")
    orders.log(act, message.order, "message", f"Sent again: {message}.")
    return again


@transaction.atomic
def dismiss(message_id: int, act: Act) -> None:
    message = Message.objects.get(pk=message_id)
    if message.status != Message.Status.FAILED:
        raise Refused("Only a failed message can be dismissed.")
    outbox.dismiss(message)
    orders.log(act, message.order, "message", f"Failure dismissed: {message}.")


def send_trial(act: Act, *, to: outbox.Addresses) -> None:
    outbox.post(letters.trial(Workshop.objects.get()), to, f"trial:{act.now.isoformat()}", act.now)
