"""Conversations, calls, and the messages that the shop has sent and received."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Case, QuerySet, When
from django.db.models.functions import Coalesce, Concat
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.text import Truncator

from cobaltshop.admin import links
from cobaltshop.admin.record_lists import OrderColumn, ReadOnlyAdmin
from cobaltshop.admin.site import site
from cobaltshop.registry.messages import MESSAGE_KINDS
from notifications.actions.conversations import unanswered
from notifications.models import Call, Message, Reply
from notifications.queries import call_lists, conversations, mail_matching
from notifications.transports import mailbox
from orders.queries import files
from sizing.queries import sizing_advice
from sizing.workload import Workload
from workshop.models import Role, Workshop

Kind = Message.Kind


@admin.register(Call, site=site)
class CallAdmin(OrderColumn, ReadOnlyAdmin):
    role = Role.SALES
    list_display = ["reason", "who", "reference", "raised_at", "status", "outcome"]
    list_select_related = ["order"]
    list_filter = ["reason", "outcome"]

    @admin.display(ordering=Coalesce("order__name", "name"))
    def who(self, call: Call) -> str:
        return call.who

    @admin.display(ordering=Case(When(closed_at=None, then=1), default=0))
    def status(self, call: Call) -> str:
        return call.status.capitalize()

    def page_context(self, request: HttpRequest, call: Call) -> dict[str, Any]:
        shown: dict[str, Any] = {}
        if call.item and call.reason == Call.Reason.SIZING:
            [(_, shown["advice"])] = sizing_advice.for_items([call.item])
        elif call.workload:
            shop, workload = Workshop.current(), Workload.from_dict(call.workload)
            shown["advice"] = sizing_advice.for_workload(shop, workload, None, for_staff=True)
        if call.reason == Call.Reason.ENQUIRY:
            order = call.order
            shown["with_whom"], shown["asked"] = order or call, unanswered(order or call)
            shown["thread"] = (
                conversations.of_order(order, files.of_order(order))
                if order
                else conversations.of_enquirer(call)
            )
        return shown


@admin.register(Message, site=site)
class MessageAdmin(OrderColumn, ReadOnlyAdmin):
    role = Role.SALES
    list_display = ["kind", "channel", "reference", "recipient", "status", "reason", "created_at"]
    list_select_related = ["order"]
    list_filter = ["status", "kind", "channel"]


@admin.register(Reply, site=site)
class ReplyAdmin(OrderColumn, ReadOnlyAdmin):
    role = Role.SALES
    list_display = ["received_at", "sent_by", "reference", "words"]
    list_select_related = ["order"]
    search_fields = ["sender", "sender_name", "phone", "subject", "body"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Reply]:
        is_list = str(getattr(request.resolver_match, "url_name", "")).endswith("changelist")
        return (Reply.objects.shown() if is_list else Reply.objects.all()).order_by("-id")

    @admin.display(description="From", ordering=Concat("sender_name", "sender", "phone"))
    def sent_by(self, reply: Reply) -> str:
        return reply.who

    @admin.display(ordering=Concat("subject", "body"))
    def words(self, reply: Reply) -> str:
        return Truncator(f"{reply.subject} {reply.body}".strip()).chars(160)

    def page_context(self, request: HttpRequest, reply: Reply) -> dict[str, Any]:
        return {"named": mail_matching.order_named_in(reply) if reply.is_from_stranger else None}


@site.page("inbox/", "conversations", Role.SALES)
def conversations_page(request: HttpRequest) -> HttpResponse:
    waiting = Call.objects.unanswered().select_related("order")
    answered = Reply.objects.shown().filter(call__closed_at__isnull=False).defer("quoted")
    shown = {
        "waiting": Paginator(waiting, 50).get_page(request.GET.get("page")),
        "answered": answered.select_related("call__order").order_by("-id")[:10],
        "reads_mail": mailbox.is_set_up(),
    }
    return site.show(request, "notifications/conversations.html", "Conversations", **shown)


@site.page("inbox/other-mail/", "other_mail", Role.SALES)
def other_mail(request: HttpRequest) -> HttpResponse:
    mail = Reply.objects.from_strangers().defer("quoted").order_by("-id")
    shown = Paginator(mail, 50).get_page(request.GET.get("page"))
    return site.show(request, "notifications/other_mail.html", "Other mail", mail=shown)


MOST_CALLS = 50


@site.page("calls/", "calls", Role.SALES)
def calls(request: HttpRequest) -> HttpResponse:
    groups, later = call_lists.most_urgent(MOST_CALLS)
    title = f"{Workshop.current().adviser}'s calls"
    return site.show(request, "notifications/calls.html", title, groups=groups, later=later)


@site.page("settings/messages/", "previews", Role.OWNER)
def previews_page(request: HttpRequest) -> HttpResponse:
    shown = all_previews(shop := Workshop.current(), timezone.now())
    return site.show(
        request, "notifications/previews.html", "What customers are sent", previews=shown, shop=shop
    )


@dataclass(frozen=True)
class Preview:
    kind: str
    always_texted: bool
    sms: str
    subject: str
    text: str
    html: str


def all_previews(shop: Workshop, now: datetime) -> list[Preview]:
    return [
        Preview(
            "Back on time" if content.context.get("back_on_time") else Kind(content.kind).label,
            bool(kind.urgent_news) or bool(content.context.get("back_on_time")),
            content.sms(),
            *content.email(),
        )
        for kind in MESSAGE_KINDS
        for content in kind.samples(shop, now)
    ]


@site.page("calls/for-order/<int:pk>/", "call_for", Role.SALES)
def call_for(request: HttpRequest, pk: int) -> HttpResponse:
    """From Today, the call that one of the order's machines is waiting for."""
    blocking = Call.objects.open().filter(
        order=pk, reason__in=[*Call.BEFORE_DISPATCH, Call.Reason.SIZING]
    )
    call, today = blocking.first(), links.page("index")
    return redirect(f"{links.page_of(call)}?next={today}" if call else today)
