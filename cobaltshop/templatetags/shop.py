"""Filters that every template has."""

from collections.abc import Mapping
from datetime import date, datetime
from functools import cache

from django import template
from django.templatetags.static import static
from django.utils.html import format_html, format_html_join

from builds.queries import delay_reasons
from cobaltshop.selectors import labels
from orders import totals
from sizing.assessor import whole_catalogue
from sizing.workload import Workload
from workshop import money, phones
from workshop.calendar import LONDON, local_date, spoken, written

register = template.Library()
register.filter("phone", phones.format_phone)
register.filter("machine_name", labels.name_of)
register.filter("why_late", delay_reasons.why_late)
register.filter("model_name", labels.model_name)
register.filter("summary", totals.summary)
register.filter("pounds", money.pounds)
register.filter("percent", money.percent)
register.filter("written", written)
register.filter("local_date", local_date)
# Every page asks for the same few files, whose addresses never change.
register.simple_tag(cache(static), name="static")


@register.filter
def day(value: date | None) -> str:
    """Thursday 1 April"""
    return spoken(value) if value else ""


@register.filter
def short_day(value: date | None) -> str:
    """Thu 1 Apr"""
    return f"{value:%a} {value.day} {value:%b}" if value else ""


@register.filter
def moment(value: datetime | None) -> str:
    """Thu 1 Apr, 09:30"""
    local = value and value.astimezone(LONDON)
    return f"{short_day(local)}, {local:%H:%M}" if local else ""


@register.simple_tag
def known_models() -> str:
    names = sorted(whole_catalogue().names, key=str.lower)
    options = format_html_join("", '<option value="{}">', ([name] for name in names))
    return format_html('<datalist id="known-models">{}</datalist>', options)


@register.filter
def described(workload: Mapping[str, object]) -> str:
    return Workload.from_dict(workload).describe()
