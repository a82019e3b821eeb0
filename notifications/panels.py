"""The people who are waiting to hear from the shop."""

from notifications.models import Message
from notifications.queries import call_lists
from workshop.declarations.panel import Panel, Rows, Section, Shown

CALLS = Panel(
    Section.WAITING,
    query=lambda day: Shown(*call_lists.for_today(day.now)),
    template="notifications/panels/calls.html",
    see_all="calls",
)
FAILED_MESSAGES = Panel(
    Section.WAITING,
    "Messages that failed",
    query=Rows(
        Message.objects.needing_attention()
        .select_related("order")
        .defer("body", "html")
        .order_by("-id")
    ),
    template="notifications/panels/failed_messages.html",
    see_all="notifications_message_changelist?status__exact=failed",
)
