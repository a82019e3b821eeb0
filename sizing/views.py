"""The public sizing pages, and the one on which a buyer says what a machine is for."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from builds.queries.lead_time import current_lead_time
from cobaltshop.ip_addresses import client_ip
from cobaltshop.selectors import records
from cobaltshop.web.csrf import works_without_cookies
from cobaltshop.web.public import by_secret_link, customers_act, form_page, over_rate_limit, page
from cobaltshop.workflows import calls, look_ups, sizing
from orders.drafts import Contact
from orders.models import Order, OrderItem
from orders.queries import order_status
from sizing.forms import WorkloadForm
from sizing.queries import sizing_advice
from sizing.workload import FIELDS, Workload
from workshop import limits
from workshop.errors import Invalid
from workshop.forms import ParsedField, ShopForm, TextArea, email_field
from workshop.models import Workshop
from workshop.phones import parse_phone
from workshop.text import clean_line


class CallMeForm(ShopForm):
    name = ParsedField(
        lambda typed: clean_line(typed, 120),
        label="Your name",
        widget=forms.TextInput({"autocomplete": "name"}),
    )
    phone = ParsedField(
        parse_phone,
        label="Phone number",
        max_length=40,
        widget=forms.TelInput({"autocomplete": "tel"}),
    )
    email = email_field(label="Email (optional)", attrs={"autocomplete": "email"})
    said = TextArea("Anything to add? (optional)", required=False, limit=1000)

    @property
    def contact(self) -> Contact:
        return Contact(*(self.cleaned_data[name] for name in ("name", "email", "phone")))


def link_to(workload: Mapping[str, object], name: str = "sizing") -> str:
    return f"{reverse(name)}?{urlencode(workload or {'task': ''})}"


def look_up_for(request: HttpRequest, model: str) -> look_ups.Outcome:
    is_staff = request.user.is_authenticated
    who = request.user.get_username() if is_staff else client_ip(request)
    return look_ups.look_up(model, who, timezone.now(), is_staff=is_staff)


@csrf_exempt
@require_POST
def look_up(request: HttpRequest) -> HttpResponse:
    """For the button on a form that must stay as it is, such as an order that is half typed."""
    if refusal := over_rate_limit(request, limits.QUESTIONS_PER_VISITOR):
        return refusal
    return JsonResponse(vars(look_up_for(request, request.POST.get("model", ""))))


# The POST stores nothing of the visitor's. A pasted config is too long for an address.
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def which_machine(request: HttpRequest) -> HttpResponse:
    if request.method != "POST" and not request.GET.keys() & set(FIELDS):
        return page(request, "sizing/which_machine.html", form=WorkloadForm())
    if refusal := over_rate_limit(request, limits.QUESTIONS_PER_VISITOR):
        return refusal
    wants_look_up = "look_up" in request.POST
    outcome = look_up_for(request, request.POST.get("model", "")) if wants_look_up else None
    form = WorkloadForm(request.POST if request.method == "POST" else request.GET)
    if not form.is_valid():
        return form_page(request, "sizing/which_machine.html", form, looked_up=outcome)
    if request.method == "POST" and (outcome is None or outcome.found):
        return redirect(link_to(form.workload.as_dict()))
    return _answer(request, form.workload, outcome)


def _answer(
    request: HttpRequest, workload: Workload, outcome: look_ups.Outcome | None
) -> HttpResponse:
    shop = Workshop.current()
    answer = sizing_advice.for_workload(shop, workload, None, for_staff=False)
    options = answer.assessment.alternatives
    return page(
        request,
        "sizing/which_machine.html",
        shop=shop,
        form=WorkloadForm(initial=WorkloadForm.values_for(workload.as_dict())),
        advice=answer,
        looked_up=outcome,
        alternatives=[(o, link_to(o.workload.as_dict())) for o in options],
        lead_time=current_lead_time(timezone.now()).for_machine(answer.assessment.recommended),
        share_url=settings.PUBLIC_URL + link_to(workload.as_dict()),
        call_url=link_to(workload.as_dict(), "ask_for_call"),
        call_form=CallMeForm(),
    )


@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
def ask_for_call(request: HttpRequest) -> HttpResponse:
    about = WorkloadForm(request.GET)
    if not about.is_valid():
        return form_page(request, "sizing/which_machine.html", about)
    form = CallMeForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return form_page(request, "sizing/call_me.html", form, workload=about.workload)
    if refusal := over_rate_limit(request, limits.FORMS_PER_VISITOR):
        return refusal
    if refusal := over_rate_limit(request, limits.ENQUIRIES, "everyone"):
        return refusal
    calls.ask_for_call(form.contact, form.cleaned_data["said"], about.workload, timezone.now())
    return page(
        request,
        "sizing/call_me.html",
        asked=True,
        workload=about.workload,
        back_url=link_to(about.workload.as_dict()),
    )


@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
@by_secret_link
def declare_workload(request: HttpRequest, order: Order, position: str = "") -> HttpResponse:
    records.prefetch_machines(order)
    item = _machine_meant(order, position, request.POST.get("item", ""))
    if item is None:
        return redirect(order.tracking_path)
    posted = request.POST if request.method == "POST" else None
    form = WorkloadForm(posted, initial=WorkloadForm.values_for(item.sizing.workload))
    shown = {"order": order, "item": item, "in_time": order_status.may_change_workload(item)}
    if form.is_valid():
        if refusal := over_rate_limit(request, limits.WORKLOADS_PER_VISITOR):
            return refusal
        try:
            act = customers_act()
            shown["in_time"] = sizing.declare_workload(item.pk, act, workload=form.workload)
        except Invalid as error:
            form.reject(error.errors)
        else:
            return _verdict(request, item, form.workload, shown)
    return form_page(request, "sizing/declare_workload.html", form, **shown)


def _machine_meant(order: Order, position: str, item_id: str) -> OrderItem | None:
    """The address or the form names it. The link in a confirmation means the first unanswered."""
    items = records.sold_items(order)
    if position:
        return next((item for item in items if item.position == int(position)), None)
    if item_id:
        return next((item for item in items if str(item.pk) == item_id), None)
    return next(iter(_unanswered(order) or records.items_in_shop(order)), None)


def _unanswered(order: Order) -> list[OrderItem]:
    return [item for item in records.items_in_shop(order) if not item.sizing.workload]


def _verdict(
    request: HttpRequest, item: OrderItem, workload: Workload, shown: dict[str, Any]
) -> HttpResponse:
    shop, saved = Workshop.current(), records.items().get(pk=item.pk)
    advice = sizing_advice.for_buyer(shop, workload, saved)
    next_item = next((other for other in _unanswered(item.order) if other != item), None)
    shown |= {"advice": advice, "sizing": saved.sizing, "next_item": next_item}
    return page(request, "sizing/declare_workload.html", shop=shop, **shown)
