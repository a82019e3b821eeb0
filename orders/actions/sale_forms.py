"""The forms that quote an order, confirm it or add to it."""

from copy import deepcopy
from datetime import timedelta
from functools import cached_property
from typing import Any

from django import forms
from django.utils import timezone

from builds.models import LeadTime
from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_of
from cobaltshop.selectors.order_reader import item_reader
from cobaltshop.selectors.queue import Newcomer, Queue
from orders.actions.extra_fields import NewExtrasFields, how_many_field
from orders.actions.order_fields import AddressFields
from orders.drafts import parse_address
from orders.limits import LONGEST_PO_NUMBER, MOST_EXTRAS, MOST_MACHINES
from orders.models import Extra, Machine, Order, OrderItem
from orders.queries import quote_document, quote_rules
from workshop.declarations.action_forms import ActionForm
from workshop.errors import Refused
from workshop.forms import ParsedField, TextArea, amount_field, day_picker, whole_number
from workshop.models import Logo, Workshop
from workshop.money import pounds
from workshop.text import clean_line


class OrderForm(ActionForm):
    """For a form that shows the order's machines."""

    def __init__(self, *args: Any, record: Order, **kwargs: Any) -> None:
        self.order, self.shop = records.order(record.pk), Workshop.current()
        self.items, self.bill = records.uncancelled_items(self.order), bill_of(self.order)
        super().__init__(*args, record=record, **kwargs)


class PromiseForm(OrderForm):
    """Shows the dates that would be promised, and makes no promise that was not on the page."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def newcomers(self) -> list[Newcomer]:
        """The machines that would join the queue."""
        raise NotImplementedError

    @cached_property
    def lead_times(self) -> list[tuple[bool, LeadTime]]:
        wanted = self.newcomers()
        dates = Queue(self.shop, timezone.now()).lead_times(wanted) if wanted else []
        return [(each.held, lead) for each, lead in zip(wanted, dates, strict=True)]

    @property
    def dates(self) -> str:
        return " ".join(str(lead.promised_dispatch_date) for _, lead in self.lead_times)

    def clean(self) -> None:
        super().clean()
        if self.lead_times and self.cleaned_data.get("seen") not in ("", self.dates):
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["seen"] = self.dates
            raise forms.ValidationError(
                "Not saved yet: these are not the dates that you saw. Read them, then press again."
            )


class ConfirmForm(PromiseForm):
    po_number = ParsedField(
        lambda typed: clean_line(typed, LONGEST_PO_NUMBER),
        label="Purchase order number",
        help_text="If they have one. The confirmation names it.",
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.order.needs_address:
            self.fields |= deepcopy(AddressFields.base_fields)

    def starting_values(self, order: Order) -> dict[str, Any]:
        return {"po_number": order.po_number, "seen": self.dates}

    def newcomers(self) -> list[Newcomer]:
        return [] if self.order.confirmed_at else list(map(Newcomer.like, self.items))

    @property
    def promises(self) -> list[tuple[OrderItem, bool, LeadTime]]:
        return [(item, *lead) for item, lead in zip(self.items, self.lead_times, strict=False)]

    def arguments(self) -> dict[str, Any]:
        given = {"po_number": self.cleaned_data["po_number"]} if "po_number" in self.data else {}
        if self.order.needs_address:
            given["address"] = parse_address(
                {n: self.cleaned_data[n] for n in AddressFields.base_fields}
            )
        return given


class QuoteForm(OrderForm):
    valid_until = forms.DateField(widget=day_picker())
    note = TextArea(
        "Note to the customer", required=False, help_text="It is in the email and on the quote."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The page has buttons that lead away from it, and the note must outlast them.
        self.fields["note"].widget.attrs["data-draft"] = True
        if any(not item.sizing.assessed.hold_recommended for item in self.items):
            self.fields["without_advice"] = forms.BooleanField(
                label="Leave off the sizing advice: we have talked it through",
                help_text="A warning that a job will not run is printed all the same.",
                required=False,
            )
        if changes := self._price_changes():
            self.fields["todays_prices"] = forms.BooleanField(
                label="Use today's list prices", help_text="; ".join(changes), required=False
            )

    def starting_values(self, order: Order) -> dict[str, Any]:
        last = records.latest_quote(order)
        valid_until = timezone.localdate() + timedelta(days=self.shop.quote_days)
        return {"valid_until": valid_until, "note": last.note if last else ""}

    def preview(self) -> bytes:
        """The PDF as it would be sent. It changes the order in memory only."""
        given = self.cleaned_data
        if given.get("todays_prices"):
            for item, fields in quote_rules.todays_prices(self.items):
                item.price, item.extras = fields["price"], fields["extras"]
        if why := quote_rules.refusal_to_send(self.order):
            raise Refused(why)
        quote = quote_document.draft(
            self.order, self.shop, timezone.now(), given["valid_until"], given["note"]
        )
        paper = quote_document.paper(
            quote, self.shop, without_advice=given.get("without_advice", False)
        )
        return paper.as_preview(Logo.current())

    def _price_changes(self) -> list[str]:
        today = dict(Extra.objects.values_list("sku", "price"))
        pairs = [
            *((i.machine.name, i.price, i.machine.price) for i in self.items if not i.price_agreed),
            *((e.name, e.price, today[e.sku]) for i in self.items for e in i.sold_extras),
        ]
        return [
            f"{name} is now {pounds(new)}" + (f", not {pounds(old)}" if old is not None else "")
            for name, old, new in dict.fromkeys(pairs)
            if new not in (None, old)
        ]

    @property
    def lead_time(self) -> str:
        return quote_document.lead_time(self.order, self.shop, timezone.now()) if self.items else ""


class LoseForm(ActionForm):
    reason = TextArea("Why was it lost?")


class AddMachineForm(PromiseForm, NewExtrasFields):
    """It starts as one more of the order's last machine."""

    machine = forms.ChoiceField(
        choices=lambda: Machine.objects.on_sale().values_list("slug", "name")
    )
    quantity = forms.IntegerField(min_value=1, max_value=MOST_MACHINES)
    price = amount_field("Agreed price, £", help_text="Each, with VAT. Blank for the list price.")
    like = forms.TypedChoiceField(label="What is it for?", coerce=int, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        known = {item.sizing.declared.describe(): item.pk for item in self._with_a_workload}
        choices = [
            *((pk, words) for words, pk in known.items()),
            ("", "Something else, or not known"),
        ]
        self.fields["like"].choices = choices  # type: ignore[attr-defined]
        for last in self.items[-1:]:
            counts = {
                name: last.extra_skus.count(extra.sku) for name, extra in self.on_sale.items()
            }
            self.initial.update(counts, machine=last.machine.slug)
            self.initial["workshop_note"] = last.workshop_note
            self.initial["like"] = last.pk if last.sizing.workload else ""
            self.initial["price"] = last.price if last.price_agreed else None
            self.fields["price"].help_text += f" Machine {last.position} is {pounds(last.price)}."
        self.initial["seen"] = self.dates or "none"

    def clean(self) -> None:
        super().clean()
        is_left_over = "machine" in self.changed_data and "price" not in self.changed_data
        if is_left_over and self.cleaned_data.get("price") is not None:
            self.add_error(
                "price", "That was agreed for another model. Change it, or leave it blank."
            )

    @property
    def _with_a_workload(self) -> list[OrderItem]:
        return [item for item in self.items if item.sizing.workload]

    def starting_values(self, order: Order) -> dict[str, Any]:
        return {"quantity": 1}

    def field_for(self, extra: Extra) -> forms.Field:
        return how_many_field(extra, extra.price)

    def newcomers(self) -> list[Newcomer]:
        """This goes by what the form shows, whether or not all of that is valid."""
        machine = {each.slug: each for each in Machine.objects.all()}.get(self["machine"].value())
        if not (machine and self.order.confirmed_at):
            return []
        skus = [
            extra.sku
            for name, extra in self.on_sale.items()
            for _ in range(min(whole_number(self[name].value()), MOST_EXTRAS))
        ]
        count = min(whole_number(self["quantity"].value()) or 1, MOST_MACHINES)
        delivery = self.order.not_before, self.order.together, self.order.is_collection
        return [Newcomer(machine.pk, skus, False, *delivery)] * count

    def arguments(self) -> dict[str, Any]:
        given = self.cleaned_data
        workload = next((i.sizing.workload for i in self.items if i.pk == given["like"]), None)
        item = {"machine": given["machine"], "price": given["price"], "workload": workload}
        return {"items": [item_reader()(item | self.instructions())] * given["quantity"]}
