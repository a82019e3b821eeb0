"""The one view behind every button."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme

from cobaltshop import kept_forms
from cobaltshop.admin import stale_forms
from cobaltshop.admin.facts_shown import facts
from cobaltshop.admin.links import action_page, page
from cobaltshop.admin.site import act_of, require, site, staff
from cobaltshop.registry.actions import ACTION_SETS
from cobaltshop.selectors import history
from cobaltshop.workflows.planning import Slip, who_would_slip
from cobaltshop.workflows.submissions import submit_once
from workshop.acts import Act
from workshop.declarations.action import Action, ActionSet
from workshop.declarations.action_forms import ActionForm
from workshop.errors import Invalid, Refused, Stale
from workshop.models import Submission

_FIGURES = (forms.IntegerField, forms.DateField, forms.TimeField)
REMOVED = "It has been removed since you opened this page."

kept_forms.register("do")


@site.page("do/<slug:kind>/<slug:pk>/<slug:name>/", "do", None)
def run_action(request: HttpRequest, kind: str, pk: str, name: str) -> HttpResponse:
    action_set = ACTION_SETS.get(kind)
    action = action_set.action(name) if action_set else None
    if action_set is None or action is None:
        raise Http404
    require(request, action.role)
    try:
        record = action_set.model._default_manager.get(pk=pk) if action_set.model else None
    except (ObjectDoesNotExist, ValueError):
        # The first press may have been what removed it.
        if repeated := _if_repeated(request, f"Done: {action.button.label}."):
            return repeated
        if not request.POST.get("page_key"):
            raise Http404 from None
        messages.error(request, f"{REMOVED} Nothing was saved.")
        return HttpResponseRedirect(page("index"))
    require(request, action_set.role_for(record))
    return ActionView(request, action_set, action, record).respond()


class ActionView:
    def __init__(
        self, request: HttpRequest, action_set: ActionSet[Any], action: Action[Any], record: Any
    ) -> None:
        self.request, self.action_set, self.action = request, action_set, action
        self.load(record, request.POST if request.method == "POST" else kept_forms.take(request))
        back = request.GET.get("next", "")
        is_ours = back.startswith(page("index")) and url_has_allowed_host_and_scheme(back, None)
        self.back = back if is_ours else action_set.home(record)

    def load(self, record: Any, data: QueryDict | None) -> None:
        self.record, self.data = record, data or QueryDict()
        self.form = (self.action.form or ActionForm)(
            data, self.request.FILES or None, record=record
        )
        seen = self.data.get("version", "")
        self.version = int(seen) if seen.isdecimal() and len(seen) < 10 else None
        if data is None:
            self.version = self.action_set.version(record)
            asked = self.request.GET
            self.form.initial.update(
                {name: asked[name] for name in self.form.suggestible if name in asked}
            )

    def respond(self) -> HttpResponse:
        # This comes first, because a form that was valid once may not be valid a second time.
        if repeated := _if_repeated(self.request, self._success):
            return repeated
        if self.form.already_done:
            messages.warning(self.request, self.form.already_done)
            return HttpResponseRedirect(self.back)
        if self.request.method != "POST" or not self.form.is_valid() or self.form.asks_more:
            return self._show()
        try:
            if "preview" in self.data and self.form.has_preview:
                return HttpResponse(self.form.preview(), content_type="application/pdf")
            return self._run()
        except Invalid as error:
            self.form.reject(error.errors)
            return self._show()
        except Stale:
            return self._show_what_changed()
        except ObjectDoesNotExist:
            return _if_repeated(self.request, self._success) or self._refuse(REMOVED)
        except Refused as error:
            return _if_repeated(self.request, self._success) or self._refuse(str(error))

    def _run(self) -> HttpResponse:
        """Both guards are here, so that every action has them."""
        is_typed = any(isinstance(field, _FIGURES) for field in self.form.fields.values())
        act = replace(act_of(self.request, self.version), typed=is_typed)
        save, saved = partial(self._save, act, self.form.arguments()), []
        if self.action.repeats_safely:
            return self._report_saved(save())
        is_likely = self.action.shows_any_slip or "accepted" in self.data
        slips = who_would_slip(
            lambda: saved.append(save()), act.now, keep_if=self._accepts, is_likely=is_likely
        )
        if not self._accepts(slips):
            return self._show(slips=slips, summary=_summary(slips))
        return self._report_saved(saved[-1])

    def _report_saved(self, submission: Submission) -> HttpResponse:
        # The message names the record, and the action may have changed its name or removed it.
        if self.record:
            found = type(self.record)._default_manager.filter(pk=self.record.pk).first()
            self.record = found or self.record
        return _report(self.request, submission, self._success)

    def _accepts(self, slips: list[Slip]) -> bool:
        """Consent covers the slips that were shown, and not those of a later edit."""
        matters = any(self.action.shows_any_slip or slip.breaks_promise for slip in slips)
        return not matters or self.data.get("accepted") == _summary(slips)

    def _fresh_record(self) -> Any:
        return self.record and type(self.record)._default_manager.get(pk=self.record.pk)

    def _require_same_facts(self) -> None:
        """A button that posts at once showed none, and has only its record's version."""
        if (shown := self.data.get("facts")) is not None and set(shown.split()) != set(
            facts(self.request, self.action, self._fresh_record())
        ):
            raise Stale

    def _save(self, act: Act, arguments: Mapping[str, Any]) -> Submission:
        target = [self.record.pk] if self.record else []

        def submit() -> Submission:
            self._require_same_facts()
            warning = self.action.button.warning(self.action.workflow(*target, act, **arguments))
            next_page = self.action.button.next_page(self.record, self.back) or self.back
            return Submission(at=act.now, warning=warning, next_page=next_page)

        key = "" if self.action.repeats_safely else _submission_key(self.request)
        return submit_once(key, submit) if key else submit()

    def _refuse(self, why: str) -> HttpResponse:
        if self.form.has_changed():
            # Stay on the form, so that nothing typed is lost.
            self.form.add_error(None, why)
            return self._show()
        messages.error(self.request, why)
        return HttpResponseRedirect(self.back)

    def _show_what_changed(self) -> HttpResponse:
        """The form comes back with the record's present version, so the next press is accepted."""
        if repeated := _if_repeated(self.request, self._success):
            return repeated
        self.load(self._fresh_record(), self.data)
        events = history.recent_changes(self.record, self._opened_at, staff(self.request))
        if not (self.action.allowed(self.record) or self.form.has_changed()):
            news = " ".join(f"{event.text} ({event.by})" for event in events)
            messages.error(self.request, f"Someone changed this after you opened it. {news}")
            return HttpResponseRedirect(self.back)
        merged, differences = stale_forms.merge(self.form, self.data)
        merged["version"] = str(self.action_set.version(self.record) or "")
        now = facts(self.request, self.action, self.record) if "facts" in self.data else {}
        unseen = [line for key, line in now.items() if key not in self.data["facts"]]
        for outdated in ("opened_with", "opened_at", "facts"):
            merged.pop(outdated, None)
        self.load(self.record, merged)
        shown = {"is_stale": True, "events": events, "differences": differences, "unseen": unseen}
        if self.action.allowed(self.record):
            return self._show(**shown)
        fallback = self.action_set.action(self.action.button.fallback)
        address = fallback and action_page(self.record, fallback.name, self.back)
        return self._show(**shown, is_too_late=True, fallback=fallback, fallback_page=address)

    @property
    def _opened_at(self) -> datetime | None:
        with suppress(ValueError):
            at = datetime.fromisoformat(self.data.get("opened_at", ""))
            return at if timezone.is_aware(at) and 2000 <= at.year < 2100 else None
        return None

    @property
    def _title(self) -> str:
        label = self.action.button.label
        return f"{label} · {self.action_set.title(self.record)}" if self.record else label

    @property
    def _success(self) -> str:
        if self.action.button.done:
            return self.action.button.done.format(self.action_set.title(self.record))
        return f"Done: {self._title}." if self.action.button.announces_success else ""

    def _show(self, **more: object) -> HttpResponse:
        if why := self.action.button.refusal(self.record):
            messages.error(self.request, why)
            return HttpResponseRedirect(self.action_set.home(self.record))
        about = self.action.button.about
        shown = {
            "action": self.action,
            "record": self.record,
            "form": self.form,
            "version": self.version,
            "about": about(self.record) if callable(about) else about,
            "caution": self.action.button.caution(self.record),
            "opened_at": self.data.get("opened_at"),
            "facts": " ".join(facts(self.request, self.action, self.record)),
            "opened_with": self.data.get("opened_with") or stale_forms.snapshot(self.form),
        }
        return site.show(
            self.request, "admin/action.html", self._title, back=self.back, **shown, **more
        )


def _submission_key(request: HttpRequest) -> str:
    """The same for two presses of one button on one page. Empty if no page can be told apart."""
    if not (request.POST.get("page_key") or request.POST.get("version")):
        return ""
    typed = sorted(entry for entry in request.POST.lists() if entry[0] != "csrfmiddlewaretoken")
    files = [(each.name, each.size) for _, some in request.FILES.lists() for each in some]
    return hashlib.sha256(repr([request.user.pk, request.path, typed, files]).encode()).hexdigest()


def _if_repeated(request: HttpRequest, success: str) -> HttpResponse | None:
    key = _submission_key(request)
    earlier = Submission.objects.filter(key=key).first() if key else None
    return _report(request, earlier, success) if earlier else None


def _report(request: HttpRequest, submission: Submission, success: str) -> HttpResponse:
    text, waiting = submission.warning or success, messages.get_messages(request)
    if text and not any(message.message == text for message in waiting):
        (messages.warning if submission.warning else messages.success)(request, text)
    # Looking at the waiting messages would otherwise count as having shown them.
    waiting.used = False  # type: ignore[union-attr]
    return HttpResponseRedirect(submission.next_page)


def _summary(slips: list[Slip]) -> str:
    dates = [(slip.build.pk, slip.build.estimated_dispatch_date) for slip in slips]
    return hashlib.sha256(repr(dates).encode()).hexdigest()
