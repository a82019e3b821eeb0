from notifications.models.calls import Call
from notifications.models.messages import Message, OptOut, Reply

__all__ = ["Call", "Message", "OptOut", "Reply"]
