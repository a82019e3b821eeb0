"""The file of today's parcels that goes to the courier, and the report that comes back."""

import hashlib
from secrets import token_hex
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from builds.carriers import CARRIERS, OTHER
from cobaltshop.admin.links import page
from cobaltshop.admin.site import act_of, site, staff
from cobaltshop.import_export.uploads import Upload
from cobaltshop.selectors import records
from cobaltshop.workflows import courier_files
from notifications.models import Call
from shipping import labels, reports
from shipping.models import CourierSettings
from shipping.queries.outgoing import labels_file, left_behind, outgoing
from shipping.statuses import ANSWERS, Meaning, plain
from workshop.forms import ShopForm
from workshop.models import Role, Workshop
from workshop.sheets.grids import MAX_FILE_BYTES, BadFile
from workshop.sheets.tables import ReadOptions, read_headings
from workshop.text import sanitise

MOST_ASKED = 100


class ReportForm(ShopForm):
    """The first step sends `file`, and later ones the `token` that it is kept under."""

    carrier = forms.ChoiceField(
        label="Courier", choices={key: name for key, name in CARRIERS.items() if key != OTHER}
    )
    file = forms.FileField(
        label="Its report, as CSV or XLSX",
        required=False,
        allow_empty_file=True,
        widget=forms.FileInput(
            {
                "accept": ".csv,.tsv,.txt,.xlsx,.xls",
                "required": True,
                "data-most-mb": MAX_FILE_BYTES // 10**6,
            }
        ),
        help_text=f"Up to {reports.MOST_ROWS:,} rows.",
    )
    token = forms.CharField(required=False, widget=forms.HiddenInput)


@site.page("shipping/", "shipping", Role.BUILDER)
def shipping(request: HttpRequest) -> HttpResponse:
    return _parcels_page(request, None)


def _parcels_page(request: HttpRequest, report_form: ReportForm | None) -> HttpResponse:
    usual = {each.carrier: each for each in CourierSettings.objects.order_by("-used_at")}
    wanted = [request.GET.get("carrier", ""), *usual, *labels.LENGTHS]
    carrier, today = next(c for c in wanted if c in labels.LENGTHS), timezone.localdate()
    typed = (
        {}
        if report_form
        else {k: sanitise(v).strip()[:100] for k, v in request.POST.dict().items()}
    )
    service = typed.get("service", usual[carrier].service_code if carrier in usual else "")
    builds = records.builds().open().filter(stage="ready")
    services = {build.pk: typed.get(f"service{build.pk}", "") for build in builds}
    parcels = list(outgoing(carrier, today, service, services))
    if typed:
        chosen = [each for each in parcels if f"with{each.build.pk}" in typed]
        # What is lost from a label must have been on the screen when its box was ticked.
        unseen = [e for e in chosen if e.stopped_by or typed[f"with{e.build.pk}"] != e.tick]
        if behind := ", ".join(map(str, left_behind(chosen, parcels))):
            why = f"{behind} must leave with the rest of its order. Tick them all, or none."
        elif any(each.has_label for each in unseen):
            why = "Some of those labels have been downloaded already. Tick one to make it again."
        elif unseen or not chosen:
            why = "Some parcels need another look." if chosen else "Tick at least one parcel."
        else:
            ids = [each.build.pk for each in chosen]
            courier_files.record_labels(ids, act_of(request), carrier=carrier, service_code=service)
            return labels_file(chosen, carrier, today)
        messages.error(request, f"No file was made. {why}")
    shown = {
        "shop": Workshop.current(),
        "carrier": carrier,
        "carriers": {key: CARRIERS[key] for key in labels.LENGTHS},
        "service": service,
        "parcels": [(each, services.get(each.build.pk, "")) for each in parcels],
        "unanswered": set(Call.objects.unanswered().values_list("order", flat=True)),
        "collections": [build for build in builds if build.order.is_collection],
        "form": report_form or ReportForm(initial={"carrier": next(iter(usual), carrier)}),
    }
    return site.show(request, "shipping/shipping.html", "Shipping", **shown)


@site.page("shipping/report/", "courier_report", Role.BUILDER)
def courier_report(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect(page("shipping"))
    form = ReportForm(request.POST, request.FILES)
    if form.is_valid():
        file = form.cleaned_data["file"]
        upload = Upload(staff(request).pk, token_hex() if file else form.cleaned_data["token"])
        if file:
            upload.keep(file.read(MAX_FILE_BYTES + 1), timezone.now())
        try:
            if (data := upload.contents()) is None:
                raise BadFile("Choose a file. One is kept for an hour after you send it.")
            return _report_page(request, form.cleaned_data["carrier"], data, upload)
        except BadFile as error:
            form.add_error("file", error.why)
    return _parcels_page(request, form)


def _report_page(request: HttpRequest, carrier: str, data: bytes, upload: Upload) -> HttpResponse:
    headings = read_headings(data, ReadOptions())
    if request.FILES:
        columns = reports.choose_columns(headings, CourierSettings.columns_for(carrier))
    else:
        chosen = {name: request.POST.get(name, "") for name in reports.FIELDS}
        columns = {name: text if text in headings else "" for name, text in chosen.items()}
    posted = zip(request.POST.getlist("wording"), request.POST.getlist("meaning"), strict=False)
    said = {sanitise(wording): meaning for wording, meaning in posted if meaning in ANSWERS}
    # Nothing is saved with choices whose preview has not been seen.
    known = CourierSettings.statuses_for(carrier) | {plain(k): v for k, v in said.items()}
    choices = sorted((k, v) for k, v in [*columns.items(), *known.items()] if v)
    seen = hashlib.sha256(repr(choices).encode()).hexdigest()
    is_final = request.POST.get("do") == "save" and request.POST.get("seen") == seen
    shown: dict[str, Any] = {"carrier": carrier, "token": upload.token, "seen": seen}
    try:
        lines = courier_files.import_report(
            data,
            act_of(request),
            carrier=carrier,
            columns=columns,
            statuses=said,
            preview=not is_final,
        )
    except BadFile as error:
        lines, is_final, shown["error"] = [], False, error.why
    wordings = {plain(line.entry.status): line for line in lines if line.entry.status}
    asked = [ln for k, ln in wordings.items() if k in known or ln.meaning is Meaning.UNKNOWN]
    shown |= {
        "asked": sorted(asked, key=lambda ln: ln.meaning is not Meaning.UNKNOWN)[:MOST_ASKED],
        "answers": ANSWERS,
        "has_answers": bool(said),
        "headings": headings,
        "columns": [(name, label, columns.get(name)) for name, label in reports.FIELDS.items()],
        "lines": sorted(lines, key=lambda line: (not line.problem, not line.did_something)),
        "dispatched": sum(line.dispatched for line in lines),
        "delivered": sum(line.delivered for line in lines),
        "calls": sum(line.raised_call for line in lines),
        "problems": sum(bool(line.problem) for line in lines),
        "is_final": is_final,
    }
    if request.POST.get("do") == "save" and not is_final and "error" not in shown:
        messages.warning(request, "You changed something, so check this preview. Then save.")
    return site.show(
        request, "shipping/courier_report.html", f"{CARRIERS[carrier]}'s report", **shown
    )
