"""Which machine do I need?"""

from collections.abc import Mapping
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from cobaltshop.presenters import sizing_advice
from cobaltshop.selectors.lead_time import current_lead_time
from cobaltshop.web.csrf import works_without_cookies
from cobaltshop.web.forms import CallMeForm
from cobaltshop.web.pages import form_page, over_rate_limit, page
from cobaltshop.workflows import calls
from cobaltshop.workload_form import WorkloadForm
from sizing.workload import FIELDS, Workload
from workshop import limits
from workshop.models import Workshop


def link_to(workload: Mapping[str, object], name: str = "sizing") -> str:
    return f"{reverse(name)}?{urlencode(workload or {'task': ''})}"


# The POST stores nothing. It is there because a pasted config is too long for an address.
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def which_machine(request: HttpRequest) -> HttpResponse:
    if request.method != "POST" and not request.GET.keys() & set(FIELDS):
        return page(request, "web/sizing.html", form=WorkloadForm())
    if refusal := over_rate_limit(request, limits.QUESTIONS_PER_VISITOR):
        return refusal
    form = WorkloadForm(request.POST if request.method == "POST" else request.GET)
    if not form.is_valid():
        return form_page(request, "web/sizing.html", form)
    if request.method == "POST":
        return redirect(link_to(form.workload.as_dict()))
    return _answer(request, form.workload)


def _answer(request: HttpRequest, workload: Workload) -> HttpResponse:
    shop = Workshop.objects.get()
    answer = sizing_advice.for_workload(shop, workload, None, for_staff=False)
    options = answer.assessment.alternatives
    return page(
        request,
        "web/sizing.html",
        shop=shop,
        form=WorkloadForm(initial=WorkloadForm.values_for(workload.as_dict())),
        advice=answer,
        alternatives=[(o.text, link_to(o.workload.as_dict())) for o in options],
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
        return form_page(request, "web/sizing.html", about)
    form = CallMeForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return form_page(request, "web/call_me.html", form, workload=about.workload)
    if refusal := over_rate_limit(request, limits.FORMS_PER_VISITOR):
        return refusal
    if refusal := over_rate_limit(request, limits.ENQUIRIES, "everyone"):
        return refusal
    calls.ask_for_call(form.contact, form.cleaned_data["said"], about.workload, timezone.now())
    return page(
        request,
        "web/call_me.html",
        asked=True,
        workload=about.workload,
        back_url=link_to(about.workload.as_dict()),
    )
