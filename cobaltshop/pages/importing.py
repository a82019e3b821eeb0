"""Importing a sheet: upload it, read the preview, then say yes."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, replace
from secrets import token_hex
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils import timezone

from cobaltshop.admin import links
from cobaltshop.admin.site import act_of, require, site, staff
from cobaltshop.import_export.options import ImportOptions
from cobaltshop.import_export.results import ImportResult
from cobaltshop.import_export.uploads import Upload, delete_abandoned
from cobaltshop.workflows.card_imports import import_cards
from cobaltshop.workflows.imports import import_orders
from orders.models import Machine
from workshop.models import Role
from workshop.sheets import grids
from workshop.sheets.answers import Answers, key
from workshop.sheets.questions import FIGURES, answers_from
from workshop.sheets.tables import ReadOptions
from workshop.text import sanitise


class Kind(NamedTuple):
    label: str
    role: Role
    run: Callable[..., ImportResult]
    list_page: str


KINDS = {
    "orders": Kind("Orders", Role.SALES, import_orders, "orders_order_changelist"),
    "cards": Kind("Card serials", Role.BUILDER, import_cards, "stock_card_changelist"),
}
ENCODINGS = {
    "": "Work it out",
    "utf-8": "UTF-8",
    "cp1252": "Windows, Western Europe",
    "cp1250": "Windows, Central Europe",
    "cp1251": "Windows, Cyrillic",
    "mac-roman": "Macintosh",
    "cp850": "MS-DOS",
}


ONLY_FOR_ORDERS = ("confirm", "history", "advised")
MOST_MB = grids.MAX_FILE_BYTES // 10**6
UNANSWERED = "?"
# Django accepts a form of 1,000 fields. The rest are asked once these have been answered.
MOST_QUESTIONS = 300


def _tick(label: str, **kwargs: Any) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False, **kwargs)


class ImportForm(forms.Form):
    """Serves every step. The first sends `file`, and later ones the `token` of its preview."""

    kind = forms.ChoiceField(label="What is in it")
    file = forms.FileField(
        required=False,
        allow_empty_file=True,
        widget=forms.FileInput(
            {"accept": ".csv,.tsv,.txt,.xlsx", "required": True, "data-most-mb": MOST_MB}
        ),
        help_text=f"Up to {grids.MAX_ROWS:,} rows and {MOST_MB} MB.",
    )
    sheet = forms.CharField(required=False, help_text="If a workbook has several that would do.")
    encoding = forms.ChoiceField(choices=ENCODINGS, required=False, help_text="Of a CSV file.")
    confirm = _tick("Confirm every new order")
    history = _tick("Bring in past sales too, so that a return can find its machine")
    advised = _tick("They have all been advised on sizing, so raise no sizing calls")
    month_first = _tick("Dates have the month first, as in the United States")
    notify = _tick("Tell customers their dates")
    token = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST or None, request.FILES or None)
        user = staff(request)
        allowed = {name: kind.label for name, kind in KINDS.items() if user.holds(kind.role)}
        self.fields["kind"].choices = allowed  # type: ignore[attr-defined]
        if not user.sells:
            for name in (*ONLY_FOR_ORDERS, "month_first"):
                del self.fields[name]

    @property
    def options(self) -> list[forms.BoundField]:
        """Those that a preview lets someone change."""
        is_cards = self.cleaned_data["kind"] == "cards"
        hidden = {"kind", "file", *(ONLY_FOR_ORDERS if is_cards else [])}
        return [field for field in self.visible_fields() if field.name not in hidden]

    def choices(self, *, dry_run: bool) -> ImportOptions:
        said = self.cleaned_data
        hints = ReadOptions(said["sheet"], said["encoding"], said.get("month_first", False))
        ticked = {field.name for field in self.options if said[field.name]}
        flags = {name: name in ticked for name in ("notify", *ONLY_FOR_ORDERS)}
        return ImportOptions(hints, dry_run, **flags, answers=self.answers())

    def answers(self) -> Answers:
        """Each question's field is named `ask:` and then its own name."""
        asked = ((name.split(":", 2), sanitise(str(self.data[name]))) for name in self.data)
        return answers_from(
            {
                (sanitise(parts[1]), sanitise(parts[2])): answer
                for parts, answer in asked
                if parts[0] == "ask" and len(parts) == 3 and answer != UNANSWERED
            }
        )


@site.page("import/", "import", None)
def import_page(request: HttpRequest) -> HttpResponse:
    delete_abandoned(timezone.now())
    if kind := KINDS.get(request.POST.get("kind", "")):
        require(request, kind.role)
    form = ImportForm(request)
    if not (kind and form.is_valid()):
        return _show(request, form)
    upload = Upload(staff(request).pk, form.cleaned_data["token"])
    if (file := form.cleaned_data["file"]) is not None:
        upload = Upload(staff(request).pk, token_hex())
        upload.keep(file.read(grids.MAX_FILE_BYTES + 1), timezone.now())
    if (data := upload.contents()) is not None:
        step = "preview" if file is not None else request.POST.get("do", "import")
        return _take_step(step, request, form, kind, data, upload)
    again = "That preview has been imported, or is over an hour old. " * bool(upload.token)
    form.add_error("file", f"{again}Choose a file.")
    return _show(request, form)


@site.page("import/progress/", "import_progress", None)
def import_progress(request: HttpRequest) -> HttpResponse:
    return JsonResponse(_watched(request).progress())


def _take_step(
    step: str, request: HttpRequest, form: ImportForm, kind: Kind, data: bytes, upload: Upload
) -> HttpResponse:
    # Nothing is stored with choices whose preview has not been seen.
    chosen = _digest(form, form.answers())
    if step == "import" and request.POST.get("seen", chosen) == chosen:
        return _store(request, form, kind, data, upload)
    outcome = _run(request, kind, data, form.choices(dry_run=True))
    if step == "download":
        headers = {"Content-Disposition": 'attachment; filename="mapping.json"'}
        text = outcome.questions.as_answers().as_json()
        return HttpResponse(text, content_type="application/json", headers=headers)
    if step == "import":
        messages.warning(request, "You changed something, so check this preview. Then import.")
    return _preview(request, form, outcome, upload)


def _preview(
    request: HttpRequest, form: ImportForm, outcome: ImportResult, upload: Upload
) -> HttpResponse:
    asked = outcome.questions
    groups = {
        "Are these already here?": asked.about("row")[:MOST_QUESTIONS],
        "What do your words mean?": sorted(
            (
                q
                for q in asked.about_words
                if q.about != FIGURES and key(q.text) != key(q.usual or "")
            ),
            key=lambda each: each.answer is not None,
        )[:MOST_QUESTIONS],
        "How should these figures be read?": asked.about(FIGURES),
        "Which column is which?": asked.about("column"),
    }
    shown = {(q.about, key(q.text)): q.answer for group in groups.values() for q in group}
    file = form.cleaned_data["file"]
    return _show(
        request,
        form,
        outcome=outcome,
        token=upload.token,
        most_mb=MOST_MB,
        models=dict(Machine.objects.values_list("slug", "name")).items(),
        file_name=file.name if file is not None else request.POST.get("file_name", "")[:200],
        groups={heading: questions for heading, questions in groups.items() if questions},
        seen=_digest(form, answers_from(shown)),
    )


def _digest(form: ImportForm, answers: Answers) -> str:
    options = replace(form.choices(dry_run=False), answers=answers.over(Answers()))
    return hashlib.sha256(json.dumps(asdict(options), sort_keys=True).encode()).hexdigest()


def _store(
    request: HttpRequest, form: ImportForm, kind: Kind, data: bytes, upload: Upload
) -> HttpResponse:
    outcome = _run(request, kind, data, form.choices(dry_run=False))
    if outcome.issues.problems:
        return _preview(request, form, outcome, upload)
    upload.discard()
    # The remarks about the file were in the preview.
    messages.success(request, " ".join([outcome.summary, outcome.aftermath]))
    return redirect(links.page(kind.list_page))


def _run(request: HttpRequest, kind: Kind, data: bytes, choices: ImportOptions) -> ImportResult:
    watched = _watched(request)
    try:
        return kind.run(data, act_of(request), choices, watched.note_progress)
    finally:
        watched.end_progress()


def _watched(request: HttpRequest) -> Upload:
    return Upload(staff(request).pk, request.GET.get("watch", ""))


def _show(request: HttpRequest, form: ImportForm, **context: Any) -> HttpResponse:
    return site.show(
        request, "pages/import.html", "Import", form=form, watch=token_hex(8), **context
    )
