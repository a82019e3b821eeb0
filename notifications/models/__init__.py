from notifications.models.calls import Call
from notifications.models.messages import Message, OptOut
from notifications.models.replies import Mailbox, Reply

__all__ = ["Call", "Mailbox", "Message", "OptOut", "Reply"]
