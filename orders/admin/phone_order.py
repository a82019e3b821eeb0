"""Taking an order on one screen, while the customer is on the line."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from builds.models import LeadTime
from cobaltshop import kept_forms
from cobaltshop.admin.links import action_page, page_of
from cobaltshop.admin.site import act_of, site
from cobaltshop.selectors import search
from cobaltshop.selectors.order_reader import order_reader
from cobaltshop.selectors.queue import Newcomer, Queue
from cobaltshop.workflows import placing
from notifications.models import Call
from orders.actions.orders import AddressFields, ContactFields, DetailFields
from orders.admin.phone_order_forms import LineForm, OrderForm, same_person_field
from orders.delivery import COLLECTION
from orders.drafts import Address, Arrival, OrderDraft
from orders.limits import MOST_MACHINES
from orders.models import Customer, Machine, Order
from orders.postcodes import parse_postcode
from sizing.machines import COBALT
from sizing.queries import sizing_advice
from sizing.workload import Workload
from workshop.emails import parse_email
from workshop.errors import Invalid, Refused
from workshop.forms import whole_number
from workshop.models import Role, Workshop
from workshop.phones import format_phone, parse_phone

MOST_LINES = 10
MOST_OTHERS = 8
ALREADY_SAVED = (
    "This screen has already saved an order, so this one was not saved. "
    "If it is a new order, save it again. To correct the first one, open it under Orders."
)
_ABOUT_THE_JOB = ("task", "model", "params_b")


kept_forms.register("phone_order")


class PhoneOrderScreen:
    """Every button posts the whole form, so that nothing typed is lost and no script is needed."""

    def __init__(self, request: HttpRequest) -> None:
        self.request, self.shop = request, Workshop.objects.get()
        enquiries = Call.objects.filter(reason=Call.Reason.ENQUIRY)
        self.enquiry = enquiries.filter(pk=whole_number(request.GET.get("enquiry"))).first()
        posted = request.POST or kept_forms.take(request)
        self.values: dict[str, Any] = posted.dict() if posted else self._opening_values()
        self.pressed, self.others_found = self._pressed(), list[Order]()
        if self.pressed == "find":
            self._fill_in_customer()
        count = sum(f"m{n}-machine" in self.values for n in range(MOST_LINES))
        if self.pressed == "add" and count < MOST_LINES:
            self.values |= {f"m{count}-machine": _usual_model(), f"m{count}-quantity": 1}
            count += 1
        # Half-way through a call, blanks are not yet mistakes.
        judging = self.pressed in ("check", "save", "confirm", "quote")
        given: dict[str, Any] = {"data": self.values} if judging else {"initial": self.values}
        self.form = OrderForm(**given)
        self.customer = Customer.objects.filter(
            pk=whole_number(self.values.get("customer")), erased_at=None
        ).first()
        if self.customer and (question := same_person_field(self.customer.contact, self.values)):
            self.form.fields["same_person"] = question
        self.lines = [self._line(f"m{n}", judging) for n in range(count)]
        self._number_lines()

    def _pressed(self) -> str:
        if self.request.POST.get("found"):
            return "find"
        if (pressed := self.request.POST.get("do", "")) != "enter":
            return pressed
        # Text that was left in Find must not replace a customer who has been typed in since.
        return "find" if self.values.get("find") and not self.values.get("name") else "check"

    def _number_lines(self) -> None:
        first = 1
        for line in self.lines:
            quantity = min(whole_number(line["quantity"].value()), MOST_MACHINES)
            line.numbers, first = range(first, first + quantity), first + quantity

    def _line(self, prefix: str, judging: bool) -> LineForm:
        if judging:
            return LineForm(self.values, prefix=prefix)
        own = {
            k.removeprefix(f"{prefix}-"): v for k, v in self.values.items() if k.startswith(prefix)
        }
        return LineForm(initial=own, prefix=prefix)

    def _opening_values(self) -> dict[str, Any]:
        values = {"visit": secrets.token_hex(8), "m0-machine": _usual_model(), "m0-quantity": 1}
        if call := self.enquiry:
            values |= _enquirers_details(call) | self._enquirers_machine(call)
        return values

    def _enquirers_machine(self, call: Call) -> dict[str, Any]:
        workload = Workload.from_dict(call.workload)
        answer = sizing_advice.for_workload(self.shop, workload, None, for_staff=True)
        machine = {"machine": answer.assessment.recommended or _usual_model()}
        values = LineForm.values_for(call.workload) | machine | {"shown": ""}
        return {f"m0-{name}": value for name, value in values.items()}

    def _fill_in_customer(self) -> None:
        typed = self.values.get("find", "").strip()
        orders = search.last_orders_of(typed)
        if not orders:
            if call := search.last_enquiry_of(typed):
                self._fill_in_enquirer(call)
            else:
                self._use_as_new_contact(typed)
            return
        last = next(
            (o for o in orders if o.pk == whole_number(self.values.get("found"))), orders[0]
        )
        self.others_found = [order for order in orders if order != last][:MOST_OTHERS]
        found = asdict(last.customer.contact) | asdict(
            last.address if last.postcode else _last_address(last)
        )
        found["phone"] = format_phone(found["phone"])
        replaced = [
            old for name, new in found.items() if (old := self.values.get(name)) and old != new
        ]
        self.values |= found | {"customer": last.customer_id, "same_person": ""}
        instead = f" It replaced: {', '.join(replaced)}." if replaced else ""
        text = f"Filled in from {last}. Check that the address still holds.{instead}"
        messages.success(self.request, text)

    def _fill_in_enquirer(self, call: Call) -> None:
        """Nothing that has been typed is replaced."""
        details = _enquirers_details(call)
        self.values |= {name: self.values.get(name) or value for name, value in details.items()}
        if call.workload and not any(self.values.get(f"m0-{name}") for name in _ABOUT_THE_JOB):
            self.values |= self._enquirers_machine(call)
        messages.success(self.request, f"Filled in from {call.who}'s enquiry.")

    def _use_as_new_contact(self, typed: str) -> None:
        messages.warning(
            self.request, "No earlier order or enquiry has that phone number or email."
        )
        name, parse = ("email", parse_email) if "@" in typed else ("phone", parse_phone)
        with suppress(ValueError):
            parse(typed)
            self.values[name] = self.values.get(name) or typed

    @cached_property
    def items(self) -> list[dict[str, Any]] | None:
        if not all([line.is_valid() for line in self.lines]):  # noqa: C419 - each shows its errors
            return None
        for line in self.lines:
            machine = line.cleaned_data["machine"]
            line.advice = sizing_advice.for_workload(
                self.shop, line.workload, machine, for_staff=True
            )
        return [item for line in self.lines for item in line.items()]

    @cached_property
    def draft(self) -> OrderDraft | None:
        form = self.form
        if not form.is_bound or self.items is None or not form.is_valid():
            return None
        order = {"customer": form.part(ContactFields), "address": form.part(AddressFields)}
        rest = form.details(DetailFields) | {"advised": form.cleaned_data["advised"]}
        try:
            return order_reader()(order | rest | {"items": self.items})
        except Invalid as error:
            form.reject(error.errors)
            return None

    @property
    def verdicts_key(self) -> str:
        """Stands for the machines and workloads whose verdicts are on the screen."""
        items = self.items if self.form.is_bound else None
        shown = [item | {"workshop_note": ""} for item in items or []]
        return hashlib.sha256(repr(shown).encode()).hexdigest() if shown else ""

    @property
    def total(self) -> Decimal | None:
        totals = [line.total for line in self.lines if line.numbers] if self.verdicts_key else []
        return None if not totals or None in totals else sum(filter(None, totals), Decimal())

    def save(self) -> Order | None:
        if not self.draft or self.pressed == "check":
            return None
        if self.values.get("seen") != self.verdicts_key:
            messages.warning(self.request, "The machines changed. Read the verdicts, then save.")
            return None
        given = self.form.cleaned_data
        customer_id = self.customer.pk if self.customer and given.get("same_person", True) else None
        arrival = Arrival(
            self.draft, "phone", given["visit"], self.draft.digest(), customer_id=customer_id
        )
        confirmed = self.pressed == "confirm"
        enquiry_id = self.enquiry.pk if self.enquiry and not self.values.get("separate") else None
        try:
            return placing.take_phone_order(
                arrival, act_of(self.request), confirmed=confirmed, enquiry_id=enquiry_id
            )
        except placing.AlreadyOrdered:
            self.enquiry = Call.objects.get(pk=enquiry_id or 0)
        except Refused:
            # The form is bound to these values, so it goes back to the browser as a new visit.
            self.values["visit"] = secrets.token_hex(8)
            messages.warning(self.request, ALREADY_SAVED)
        return None

    @property
    def is_advised(self) -> bool:
        return bool(self.form["advised"].value())

    def lead_times(self) -> list[tuple[str, bool, LeadTime]]:
        """What to call each machine, whether it would be held, and the dates that it would get."""
        queue = Queue(self.shop, timezone.now())
        if not (wanted := list(self._newcomers())[:MOST_MACHINES]):
            return _before_a_check(queue)
        pairs = enumerate(zip(wanted, queue.lead_times(wanted), strict=True), start=1)
        return [(f"Machine {n}" if wanted[1:] else "", new.held, lead) for n, (new, lead) in pairs]

    def _newcomers(self) -> Iterator[Newcomer]:
        if not (self.form.is_bound and self.items):
            return
        ids = dict(Machine.objects.values_list("slug", "pk"))
        draft = self.draft
        is_collection = bool(draft and draft.delivery_method == COLLECTION)
        delivery = (draft.not_before, draft.together) if draft else (None, False)
        for line in self.lines:
            held = line.advice.will_not_run and not self.is_advised
            skus = [extra.sku for extra in line.chosen_extras]
            newcomer = Newcomer(
                ids[line.cleaned_data["machine"]], skus, held, *delivery, is_collection
            )
            yield from [newcomer] * len(line.numbers)


def _before_a_check(queue: Queue) -> list[tuple[str, bool, LeadTime]]:
    """Each model is listed only if their dates differ."""
    _, slowest = queue.plan_with_lead_time()
    leads = [(m.name, False, slowest.for_machine(m.slug)) for m in Machine.objects.on_sale()]
    differ = len({lead.promised_dispatch_date for _, _, lead in leads}) > 1
    return leads if differ else [("", False, slowest)]


def _last_address(order: Order) -> Address:
    """An order for collection may have none, though an earlier one did."""
    return (order.customer.orders.exclude(postcode="").order_by("id").last() or order).address


def _usual_model() -> str:
    slugs = list(Machine.objects.on_sale().values_list("slug", flat=True))
    return COBALT if COBALT in slugs else slugs[0]


def _enquirers_details(call: Call) -> dict[str, Any]:
    notes = "\n".join(filter(None, [call.said, call.note]))
    return {
        "name": call.name,
        "phone": format_phone(call.phone),
        "email": call.email,
        "notes": notes,
    }


@site.page("phone-order/", "phone_order", Role.SALES)
def phone_order(request: HttpRequest) -> HttpResponse:
    screen = PhoneOrderScreen(request)
    if order := screen.save():
        if screen.pressed == "quote" and order.status == Order.Status.RECEIVED:
            messages.success(request, f"Saved as {order}. Check the quote, then send it.")
            return redirect(action_page(order, "quote", page_of(order)))
        messages.success(request, f"Saved as {order}.")
        return redirect(page_of(order))
    sent = screen.draft if screen.draft and screen.draft.delivery_method != COLLECTION else None
    zone = parse_postcode(sent.address.postcode).zone if sent else None
    shown = {"screen": screen, "lead_times": screen.lead_times(), "zone": zone}
    title = "New quote" if request.GET.get("quote") else "Phone order"
    return site.show(request, "orders/phone_order.html", title, **shown)
