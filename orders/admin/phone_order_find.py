"""Filling the order form in from an earlier order or an enquiry."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any, NamedTuple

from django.contrib import messages
from django.http import HttpRequest

from cobaltshop.selectors import search
from notifications.models import Call
from orders.admin.phone_order_forms import LineForm, usual_model
from orders.drafts import Address
from orders.models import Order
from orders.people import name_key
from sizing.queries import sizing_advice
from sizing.workload import Workload
from workshop.emails import parse_email
from workshop.forms import whole_number
from workshop.models import Workshop
from workshop.phones import format_phone, parse_phone

MOST_OFFERED = 8
_ABOUT_THE_JOB = ("task", "model", "params_b")


class Offer(NamedTuple):
    """A button that chooses one of several people."""

    name: str
    value: int
    label: str


def offers(typed: str) -> list[Offer]:
    """There is one more than MOST_OFFERED if some are left out."""
    return [_offer(match) for match in _matches(typed)]


def find(request: HttpRequest, values: dict[str, Any]) -> bool:
    """Fills in `values`, unless staff must choose between people first. Says whether they must."""
    typed = values.get("find", "").strip()
    chosen = _chosen(request)
    matches = [chosen] if chosen else _matches(typed)
    if not matches:
        _use_as_new_contact(request, values, typed)
    elif not chosen and (matches[1:] or not _is_sure(matches[0], typed)):
        return True
    elif isinstance(matches[0], Order):
        _fill_in_customer(request, values, matches[0])
    else:
        _fill_in_enquirer(request, values, matches[0])
    return False


def enquirers_details(call: Call) -> dict[str, Any]:
    notes = "\n".join(filter(None, [call.said, call.note]))
    phone = format_phone(call.phone)
    return {"name": call.name, "phone": phone, "email": call.email, "notes": notes}


def enquirers_machine(call: Call) -> dict[str, Any]:
    workload = Workload.from_dict(call.workload)
    answer = sizing_advice.for_workload(Workshop.current(), workload, None, for_staff=True)
    machine = {"machine": answer.assessment.recommended or usual_model()}
    values = LineForm.values_for(call.workload) | machine | {"shown": ""}
    return {f"m0-{name}": value for name, value in values.items()}


def _matches(typed: str) -> list[Order | Call]:
    orders = search.last_orders_of(typed, MOST_OFFERED + 1)
    # A customer who has enquired again is one person, and their order has the address.
    is_known = orders and _contact_field(typed)
    matches: list[Order | Call] = [*orders, *([] if is_known else search.last_enquiries_of(typed))]
    return matches[: MOST_OFFERED + 1]


def _chosen(request: HttpRequest) -> Order | Call | None:
    order_id, call_id = (whole_number(request.POST.get(name)) for name in ("found", "enquirer"))
    if order_id:
        return Order.objects.filter(pk=order_id, customer__erased_at=None).first()
    return Call.objects.filter(pk=call_id, reason=Call.Reason.ENQUIRY).first() if call_id else None


def _is_sure(match: Order | Call, typed: str) -> bool:
    """The only match for "Ann" may be a Joanna, and one for an organisation may be a colleague."""
    words, name = set(name_key(typed).split()), set(name_key(match.name).split())
    organisation = set(name_key(match.organisation).split()) if isinstance(match, Order) else set()
    return bool(_contact_field(typed) or (words & name and words <= name | organisation))


def _offer(match: Order | Call) -> Offer:
    if isinstance(match, Call):
        details = ["enquiry", format_phone(match.phone) or match.email]
        return Offer("enquirer", match.pk, f"{match.who} ({', '.join(filter(None, details))})")
    details = [match.customer.organisation, match.postcode, match.reference]
    return Offer("found", match.pk, f"{match.customer} ({', '.join(filter(None, details))})")


def _fill_in_customer(request: HttpRequest, values: dict[str, Any], last: Order) -> None:
    found = asdict(last.customer.contact) | asdict(_last_address(last))
    found |= {
        "method": last.delivery_method,
        **Order.billing_for(last.customer.organisation).order_fields,
    }
    found["phone"] = format_phone(found["phone"])
    replaced = [old for name, new in found.items() if (old := values.get(name)) and old != new]
    values |= found | {"customer": last.customer_id, "same_person": ""}
    instead = f" It replaced: {', '.join(replaced)}." if replaced else ""
    text = f"Filled in from {last}. Check that the address still holds.{instead}"
    messages.success(request, text)


def _last_address(order: Order) -> Address:
    """An order for collection may have none, though an earlier one did."""
    if order.postcode:
        return order.address
    return (order.customer.orders.exclude(postcode="").order_by("id").last() or order).address


def _fill_in_enquirer(request: HttpRequest, values: dict[str, Any], call: Call) -> None:
    """Nothing that has been typed is replaced."""
    values |= {name: values.get(name) or value for name, value in enquirers_details(call).items()}
    if call.workload and not any(values.get(f"m0-{name}") for name in _ABOUT_THE_JOB):
        values |= enquirers_machine(call)
    messages.success(request, f"Filled in from {call.who}'s enquiry.")


def _use_as_new_contact(request: HttpRequest, values: dict[str, Any], typed: str) -> None:
    messages.warning(request, "No earlier order or enquiry has that name, phone number or email.")
    if name := _contact_field(typed):
        values[name] = values.get(name) or typed


def _contact_field(typed: str) -> str | None:
    """The field that this belongs in, if it is a whole email address or phone number."""
    name, parse = ("email", parse_email) if "@" in typed else ("phone", parse_phone)
    with suppress(ValueError):
        parse(typed)
        return name
    return None
