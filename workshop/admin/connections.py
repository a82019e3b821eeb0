"""Setting up email, texts and web shops. A test is run before the lock is taken."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.debug import sensitive_post_parameters

from cobaltshop.admin.links import page
from cobaltshop.admin.site import act_of, site
from cobaltshop.workflows import backlog, shop
from notifications.transports.errors import TransportError
from shipping.webshops.values import WebshopError
from workshop.admin import connection_forms as forms
from workshop.admin.account_forms import PasswordAgainForm
from workshop.admin.backup_forms import PlaceForm
from workshop.connections import Connections
from workshop.errors import Refused
from workshop.models import Role, Workshop

PROVIDERS: dict[str, type[forms.ConnectionForm]] = {
    "sending": forms.SendingForm,
    "reading": forms.ReadingForm,
    "texts": forms.TextsForm,
    "shopify": forms.ShopifyForm,
    "woocommerce": forms.WooCommerceForm,
}


@site.page("settings/connections/", "connections", Role.OWNER)
def connections_page(request: HttpRequest) -> HttpResponse:
    given = Connections(current := Workshop.current())
    shown = {
        "providers": [row(name, given) for name in PROVIDERS],
        "is_unreadable": given.is_unreadable,
        "backlog": backlog.still_true(current, timezone.now()),
    }
    return site.show(request, "workshop/connections.html", "Connections", **shown)


def row(name: str, given: Connections) -> dict[str, object]:
    form = _form_called(name)
    return {
        "name": name,
        "title": form.title,
        "is_set_up": form.is_set_up(given),
        "summary": form.summary(given) if form.is_set_up(given) else "",
        "set_elsewhere": form.set_elsewhere(),
        "is_stored": any(given.stored.get(each) for each in form.names),
    }


def _form_called(name: str) -> type[forms.ConnectionForm]:
    if form := (PROVIDERS | {"backups": PlaceForm}).get(name):
        return form
    raise Http404


def _home(name: str) -> str:
    return page("backups" if name == "backups" else "connections")


def _problem(form: type[forms.ConnectionForm], given: Connections) -> str:
    try:
        form.test(given)
    except (TransportError, WebshopError, Refused) as error:
        return str(error)
    return ""


@site.page("settings/connections/<slug:name>/", "connection", Role.OWNER)
@sensitive_post_parameters()
def change(request: HttpRequest, name: str) -> HttpResponse:
    form = _form_called(name)(request, Connections())
    if form.is_valid():
        problem = _problem(type(form), Connections(None, **form.changes()))
        if not problem or form.cleaned_data["anyway"]:
            shop.change_connection(act_of(request), title=form.title, changes=form.changes())
            _report(request, f"Saved. {form.title}", problem)
            return redirect(_home(name))
        form.add_error(None, f"Not saved. {problem} Type the passwords again to try once more.")
    shown = {"form": form, "about": form.about, "back": _home(name), "submit": "Test and save"}
    return site.show(request, "workshop/form.html", form.title, **shown)


@site.page("settings/connections/<slug:name>/test/", "test_connection", Role.OWNER)
def test(request: HttpRequest, name: str) -> HttpResponse:
    form, given = _form_called(name), Connections()
    if request.method == "POST" and form.is_set_up(given):
        _report(request, form.title, _problem(form, given))
    return redirect(_home(name))


def _report(request: HttpRequest, title: str, problem: str) -> None:
    if problem:
        messages.error(request, f"{title} does not work. {problem}")
    else:
        messages.success(request, f"{title} passed its test.")


@site.page("settings/connections/<slug:name>/remove/", "remove_connection", Role.OWNER)
@sensitive_post_parameters()
def remove(request: HttpRequest, name: str) -> HttpResponse:
    kind, form = _form_called(name), PasswordAgainForm(request)
    if not form.is_valid():
        shown = {"form": form, "about": "Its saved details are deleted.", "back": _home(name)}
        return site.show(request, "workshop/form.html", f"Turn off: {kind.title}", **shown)
    shop.change_connection(act_of(request), title=kind.title, changes=dict.fromkeys(kind.names, ""))
    messages.success(request, f"{kind.title} is turned off.")
    return redirect(_home(name))
