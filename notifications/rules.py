"""What may be done about a call or a message, and when."""

from notifications.mail_kinds import MailKind
from notifications.models import Call, Message, Reply
from workshop.declarations.allowed import Allowed

RESOLVE = Allowed[Call](lambda call: call.is_open, "This call is already closed.")
RESEND = Allowed[Message](
    lambda message: message.can_be_resent,
    "Only a failed or unsent message that is still news can be sent again.",
)
DISMISS = Allowed[Message](
    lambda message: message.status == Message.Status.FAILED,
    "Only a failed message can be dismissed.",
)
MAKE_ENQUIRY = Allowed[Reply](
    lambda reply: (
        reply.kind == MailKind.MESSAGE
        and (reply.order_id or not reply.call_id)
        and (reply.phone or "@" in reply.sender)
    ),
    "It is an enquiry already, or no person sent it.",
)
KEEP = Allowed[Reply](
    lambda reply: reply.is_from_stranger and not reply.is_kept, "It is being kept already."
)
DELETE = Allowed[Reply](
    lambda reply: reply.is_from_stranger, "It is part of a conversation. Erase the person instead."
)
WRITE = Allowed[Call](
    lambda call: not call.order_id and (call.email or call.phone),
    "They have an order now, or have been erased. Write from their order.",
)
