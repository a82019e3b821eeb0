"""What may be done about a call or a message, and when."""

from notifications.models import Call, Message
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
