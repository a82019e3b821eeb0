"""Template tags that draw the actions which this reader may take on a record."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any
from urllib.parse import quote

from django import template
from django.db.models import Model
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from builds.models import Build, StressTest
from builds.queries.charts import charts
from cobaltshop.admin import list_table
from cobaltshop.admin.links import action_page, page, page_of
from cobaltshop.admin.site import staff
from cobaltshop.registry.actions import ACTION_SETS
from cobaltshop.selectors import records
from orders.models import Order, OrderItem
from returns.models import Return
from workshop.declarations.action import Action

register = template.Library()
register.filter("page", page_of)
register.filter("table", list_table.table)
register.filter("filters", list_table.filters)
register.filter("pages", list_table.pages)
register.filter("charts", charts)


@register.simple_tag
def flags(record: Order | OrderItem | Build) -> str:
    """What staff should notice about it, as its last change left it."""
    if isinstance(record, Order):
        stored = record.sale_flags + record.queue_flags
    elif isinstance(record, Build):
        stored = record.item.flags + record.flags
    else:
        stored = record.flags + (build.flags if (build := records.build_of(record)) else [])
    return format_html_join(" ", '<span class="tag {1}">{0}</span>', stored)


@register.simple_tag(takes_context=True)
def buttons(context: template.Context, record: Model | str, *only: str, form: str = "act") -> str:
    """`only` takes action names or tones. A string `record` names an action set with no model."""
    return buttons_for(context["request"], record, *only, form=form)


@register.simple_tag(takes_context=True)
def links(context: template.Context, record: Model, *only: str) -> str:
    """Its actions as small links, for a row that should not compete with the page's buttons."""
    here = context["request"].get_full_path()
    named = (
        (action_page(record, a.name, here), a.button.label)
        for a in offered(context["request"], record, *only)
    )
    return format_html_join(" ", '<a class="quiet" href="{}">{}</a>', named)


@register.simple_tag(takes_context=True)
def address(context: template.Context, record: Model, name: str) -> str:
    """For a page that draws an action's form itself. Empty if the reader may not take it."""
    request = context["request"]
    is_offered = offered(request, record, name)
    return action_page(record, name, request.get_full_path()) if is_offered else ""


def offered(request: HttpRequest, record: Model | str, *only: str) -> list[Action[Any]]:
    user = staff(request)
    return [
        action
        for action in ACTION_SETS[_kind(record)].actions
        if (
            action.name in only
            or (action.button.on_record_page and (not only or action.button.tone in only))
        )
        and user.holds(action.role)
        and action.allowed(record)
        and (action.button.survives_erasure or not _is_erased(record))
    ]


def buttons_for(request: HttpRequest, record: Model | str, *only: str, form: str = "act") -> str:
    return draw(request, record, offered(request, record, *only), form=form)


def draw(
    request: HttpRequest,
    record: Model | str,
    actions: Iterable[Action[Any]],
    *,
    form: str = "act",
    tone: str = "",
) -> str:
    """Each leads back to this page. `tone` is for a page that ranks its buttons for itself."""
    kind, pk = _kind(record), "new" if isinstance(record, str) else record.pk
    # A call's page leads back to wherever it was opened from.
    is_call = getattr(request.resolver_match, "url_name", "") == "notifications_call_change"
    back = quote((is_call and request.GET.get("next")) or request.get_full_path())
    drawn = (
        _button(
            action.button.label,
            tone or action.button.tone,
            f"{page('index')}do/{kind}/{pk}/{action.name}/?next={back}",
            ACTION_SETS[kind].version(record),
            form if action.posts_at_once(record) else "",
        )
        for action in actions
    )
    return SafeString("".join(drawn))


def _kind(record: Model | str) -> str:
    return record if isinstance(record, str) else str(record._meta.model_name)


def _is_erased(record: Model | str) -> bool:
    if isinstance(record, StressTest):
        return _is_erased(record.build)
    if isinstance(record, Build):
        return not record.is_open and records.is_frozen(record.order)
    order = record.order if isinstance(record, OrderItem | Return) else record
    return isinstance(order, Order) and records.is_frozen(order)


def _button(label: str, tone: str, url: str, version: int | None, form: str) -> SafeString:
    """With no form to submit, it is a link to the action's own."""
    if not form:
        return format_html('<a class="btn {}" href="{}">{}</a>', tone, url, label)
    # It submits a form that stands elsewhere on the page, so it can sit inside any other.
    return format_html(
        '<button class="btn {}" form="{}" formaction="{}" name="version" value="{}">{}</button>',
        *(tone, form, url, version or "", label),
    )


@register.filter
def hours_done(test: StressTest, now: datetime) -> int:
    return test.hours_done(now)


def next_to_act_on(build: Build) -> Build | StressTest:
    """While a test runs, the way forward is its result."""
    return (None if build.unread_change else build.running_test) or build


@register.simple_tag(takes_context=True)
def next_step(context: template.Context, build: Build) -> str:
    """The one button that moves a machine on."""
    return buttons(context, next_to_act_on(build), "main")
