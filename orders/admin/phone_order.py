"""Taking a quote or an order on one screen, while the customer is on the line.

Every button posts the whole form, so that nothing typed is lost and no script is needed.
"""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from cobaltshop import kept_forms
from cobaltshop.admin.links import action_page, page_of
from cobaltshop.admin.site import act_of, site
from cobaltshop.workflows import placing
from notifications.models import Call
from orders.admin import phone_order_find as finding
from orders.admin import phone_order_visits as visits
from orders.admin.phone_order_forms import MOST_LINES, OrderForm, line_count, line_forms, new_line
from orders.admin.phone_order_preview import Preview
from orders.admin.phone_order_visits import Visit
from orders.drafts import Arrival
from orders.models import Order
from workshop.errors import Refused
from workshop.forms import whole_number
from workshop.models import Role

SOURCE = "phone"
SAVES = ("confirm", "quote", "save")
TWIN_WITHIN = timedelta(hours=12)
ALREADY_SAVED = (
    "This screen has already saved an order, so this one was not saved. "
    "If it is a new order, save it again. To correct the first one, open it under Orders."
)

kept_forms.register("phone_order")


@site.page("phone-order/", "phone_order", Role.SALES)
def phone_order(request: HttpRequest) -> HttpResponse:
    enquiries = Call.objects.filter(reason=Call.Reason.ENQUIRY)
    enquiry = enquiries.filter(pk=whole_number(request.GET.get("enquiry"))).first()
    if request.method == "POST":
        return _press(request, enquiry)
    key = visits.key_or_new(request.GET.get("visit"))
    if kept := kept_forms.take(request):
        visit = Visit(_typed(kept))
        visits.keep(request, visit)
    elif saved := Order.objects.filter(source=SOURCE, external_id=key).first():
        messages.info(request, f"That form was saved as {saved}. This is a new one.")
        return redirect(request.path)
    else:
        visit = visits.recall(request, key) or _opening(key, enquiry)
    shown = _screen(visit) | {"enquiry": enquiry, "address": _address(request, visit)}
    return site.show(request, "orders/phone_order.html", "New quote or order", **shown)


@site.page("phone-order/preview/", "phone_order_preview", Role.SALES)
@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    """It has its own address, so that it is not kept for someone who must sign in again."""
    shown = {"preview": Preview(_typed(request.POST))}
    return render(request, "orders/phone_order_preview.html", shown)


def _typed(posted: QueryDict) -> dict[str, Any]:
    values = {name: posted[name] for name in posted if name != "csrfmiddlewaretoken"}
    return values | {"visit": visits.key_or_new(posted.get("visit"))}


def _opening(key: str, enquiry: Call | None) -> Visit:
    values = {"visit": key, **new_line(0)}
    if enquiry:
        values |= finding.enquirers_details(enquiry) | finding.enquirers_machine(enquiry)
    return Visit(values)


def _address(request: HttpRequest, visit: Visit) -> str:
    query = request.GET.copy()
    query["visit"] = visit.key
    return f"{request.path}?{query.urlencode()}"


def _screen(visit: Visit) -> dict[str, Any]:
    values, preview = visit.values, Preview(visit.values)
    if visit.pressed in ("check", *SAVES):
        form, lines = preview.form, preview.lines
        form.read(lines, to_confirm=visit.pressed == "confirm")
        # Half-way through a call, blanks are not yet mistakes.
        if visit.pressed == "check":
            for each in (form, *lines):
                each.forgive_blanks()
    else:
        form, lines = OrderForm(initial=values), line_forms(values, bound=False)
    offers = finding.offers(values.get("find", "")) if visit.pressed == "choose" else []
    return {
        "values": values,
        "form": form,
        "lines": list(zip(lines, preview.lines, strict=True)),
        "mistakes": [mistake for each in (form, *lines) for mistake in each.mistakes],
        "can_add": len(lines) < MOST_LINES,
        "offers": offers[: finding.MOST_OFFERED],
        "has_more_offers": len(offers) > finding.MOST_OFFERED,
        "preview": preview,
    }


def _press(request: HttpRequest, enquiry: Call | None) -> HttpResponse:
    values, place = _typed(request.POST), ""
    visit = Visit(values, _pressed(values))
    if visit.pressed == "find":
        visit.pressed = "choose" if finding.find(request, values) else ""
    elif visit.pressed == "add":
        if (count := line_count(values)) < MOST_LINES:
            values |= new_line(count)
        place = f"#line-{line_count(values)}"
    elif visit.pressed == "check":
        place = "#summary"
    elif visit.pressed in SAVES and (order := _save(request, visit, enquiry)):
        visits.forget(request, visit.key)
        if visit.pressed == "quote" and order.status == Order.Status.RECEIVED:
            messages.success(request, f"Saved as {order}. Check the quote, then send it.")
            return redirect(action_page(order, "quote", page_of(order)))
        messages.success(request, f"Saved as {order}.")
        return redirect(page_of(order))
    # A visit that has saved an order is over, so whatever was typed since begins another.
    if Order.objects.filter(source=SOURCE, external_id=visit.key).exists():
        values["visit"] = visits.new_key()
    visits.keep(request, visit)
    return redirect(_address(request, visit) + place)


def _pressed(values: dict[str, Any]) -> str:
    if values.get("found") or values.get("enquirer"):
        return "find"
    if (pressed := str(values.get("do", ""))) != "enter":
        return pressed
    # Text that was left in Find must not replace a customer who has been typed in since.
    return "find" if values.get("find") and not values.get("name") else "check"


def _save(request: HttpRequest, visit: Visit, enquiry: Call | None) -> Order | None:
    values, preview = visit.values, Preview(visit.values)
    if not (draft := preview.form.read(preview.lines, to_confirm=visit.pressed == "confirm")):
        return None
    if preview.seen.verdicts != preview.verdicts_key:
        messages.warning(request, "The machines changed. Read the verdicts, then save.")
        return None
    customer_id = preview.form.customer_id
    arrival = Arrival(draft, SOURCE, visit.key, draft.digest(), customer_id=customer_id)
    # An enquiry has its own guard against a second order.
    if not enquiry and (twin := _twin_of(arrival)) and values.get("twin") != twin.reference:
        values["twin"] = twin.reference
        text = f"The same order has just been saved as {twin}. For a second one, save again."
        messages.warning(request, text)
        return None
    enquiry_id = enquiry.pk if enquiry and not values.get("separate") else None

    def require_same_figures() -> None:
        if news := Preview(values).what_changed(dates_too=visit.pressed == "confirm"):
            raise Refused(f"Not saved yet. {news} Tell the customer, and then save.")

    try:
        return placing.take_phone_order(
            arrival,
            act_of(request),
            confirmed=visit.pressed == "confirm",
            enquiry_id=enquiry_id,
            payment=preview.form.payment(preview.total),
            check=require_same_figures,
        )
    except placing.AlreadyOrdered:
        # The page says so, beside the box that asks for a second order.
        return None
    except Refused as refusal:
        is_used = Order.objects.filter(source=SOURCE, external_id=visit.key).exists()
        messages.warning(request, ALREADY_SAVED if is_used else str(refusal))
        return None


def _twin_of(arrival: Arrival) -> Order | None:
    """Without the script, Back can put a saved order's details into a form with a new key."""
    recent = Order.objects.filter(source=SOURCE, placed_at__gte=timezone.now() - TWIN_WITHIN)
    same = list(recent.filter(fingerprint=arrival.fingerprint).order_by("id"))
    is_repeat = any(order.external_id == arrival.external_id for order in same)
    return same[-1] if same and not is_repeat else None
