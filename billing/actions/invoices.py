"""The buttons that issue an invoice, or record one that was made in Xero."""

from dataclasses import fields
from functools import partial
from typing import Any, ClassVar

from django import forms
from django.db.models import QuerySet
from django.utils import timezone

from billing import rules, serializers
from billing.actions.payments import BalanceForm, sum_field
from billing.models import Document
from billing.queries import documents
from billing.queries.sales import DatedBy, Period, exported_in
from cobaltshop.admin.links import page, page_of
from cobaltshop.selectors import records
from cobaltshop.workflows import invoices
from orders import rules as order_rules
from orders.limits import LONGEST_INVOICE_NUMBER
from orders.models import Order
from orders.papers import Paper
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm
from workshop.errors import Invalid, Refused
from workshop.forms import ParsedField, ShopForm, day_picker
from workshop.models import Logo, Role, Workshop
from workshop.money import pounds
from workshop.text import clean_line


class InvoiceForm(BalanceForm):
    kind: ClassVar[str] = Document.Kind.INVOICE
    amount = sum_field(
        "Only a deposit of, £",
        required=False,
        help_text="With VAT. Leave it blank for all of the above.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.shop = Workshop.current()

    def _paper(self, amount: Any) -> Paper:
        if why := documents.refusal(self.order, self.kind, self.shop):
            raise Refused(why)
        draft = documents.draft(self.order, self.kind, amount, self.shop, timezone.localdate())
        return documents.paper(draft, self.shop)

    @property
    def whole(self) -> Paper:
        return self._paper(None)

    @property
    def paid_ahead(self) -> Any:
        """What has been paid and is on no invoice, unless that is all of it."""
        ahead = self.balance.paid - (self.order.invoiced_total or 0)
        return ahead if ahead > 0 and self.balance.to_pay else None

    def preview(self) -> bytes:
        return self._paper(self.cleaned_data["amount"]).as_preview(Logo.current())

    def arguments(self) -> dict[str, Any]:
        return {"kind": self.kind, "amount": self.cleaned_data["amount"]}


class ProFormaForm(InvoiceForm):
    kind = Document.Kind.PRO_FORMA


def _why_not(kind: str, order: Order) -> str:
    return documents.refusal(records.order(order.pk), kind, Workshop.current())


def _if_unsent(document: Document) -> str:
    message = document.messages.order_by("id").last()
    if message is None or not message.went_nowhere:
        return ""
    return f"{document} is issued, but was not sent. {message.reason} Pass on its PDF yourself."


def _issuing(
    name: str, label: str, form: type[InvoiceForm], about: str, route: Route | None = None
) -> Action[Order]:
    return Action(
        name,
        workflow=invoices.issue,
        role=Role.SALES,
        allowed=lambda order: not rules.refusal_to_issue(order),
        form=form,
        button=Button(
            label,
            about=about,
            template="billing/partials/issuing.html",
            refusal=partial(_why_not, form.kind),
            warning=_if_unsent,
            done="It is issued, and on its way.",
            on_record_page=False,
        ),
        route=route,
    )


class RecordInvoiceForm(BalanceForm):
    invoice_number = ParsedField(
        lambda typed: clean_line(typed, LONGEST_INVOICE_NUMBER), required=False
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.balance.differs_from_invoice:
            label = f"The invoice has been corrected to {pounds(self.balance.total)}"
            self.fields["invoice_corrected"] = forms.BooleanField(label=label, required=False)

    def starting_values(self, order: Order) -> dict[str, Any]:
        return {"invoice_number": order.invoice_number}


class PeriodForm(ShopForm):
    first_date = forms.DateField(label="First day", widget=day_picker())
    last_date = forms.DateField(label="Last day", widget=day_picker())
    dated_by = forms.ChoiceField(label="An order's date is", choices=DatedBy.choices)
    only_not_invoiced = forms.BooleanField(
        label="Only orders with no invoice number", required=False
    )
    without_web_shops = forms.BooleanField(
        label="Leave out web shop orders, which the web shop invoices", required=False
    )

    period: Period

    def clean(self) -> None:
        try:
            if not self.errors:
                self.period = Period(**self.cleaned_data)
        except Invalid as error:
            self.reject(error.errors)


class MarkInvoicedForm(ActionForm, PeriodForm):
    suggestible = tuple(field.name for field in fields(Period))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        del self.fields["only_not_invoiced"], self.fields["dated_by"]

    @property
    def orders(self) -> QuerySet[Order]:
        """Those that it would mark, for the days that the form shows."""
        asked = PeriodForm(
            {name: self[name].value() for name in self.fields} | {"dated_by": DatedBy.DISPATCH}
        )
        return (
            exported_in(asked.period).order_by("id") if asked.is_valid() else Order.objects.none()
        )

    def arguments(self) -> dict[str, Any]:
        return {"period": self.period}


ON_AN_ORDER: list[Action[Order]] = [
    _issuing(
        "issue",
        "Issue an invoice",
        InvoiceForm,
        "It takes the next number, and can never be changed. A later change to the order leads to "
        "a credit note or a further invoice.",
        Route(
            "Issues a pro forma or an invoice, and sends it.",
            body=serializers.NewDocument,
            path="documents",
        ),
    ),
    _issuing(
        "pro-forma",
        "Send a pro forma",
        ProFormaForm,
        "It asks for payment, and is not a VAT invoice.",
    ),
    Action(
        "invoice",
        workflow=invoices.record_invoice,
        role=Role.SALES,
        allowed=lambda order: (
            rules.RECORD_INVOICE(order)
            and (order_rules.CHANGE_TERMS(order) or order.invoice_number)
        ),
        form=RecordInvoiceForm,
        button=Button(
            "Record an invoice number",
            about="For an invoice that you made elsewhere, such as in Xero.",
            template="billing/partials/balance_on_form.html",
            survives_erasure=True,
            on_record_page=False,
        ),
        route=Route("Records an invoice that was made elsewhere.", body=serializers.Invoice),
    ),
]
DOCUMENT = ActionSet[Document](
    model=Document,
    actions=[
        Action(
            "send",
            workflow=invoices.send_again,
            role=Role.SALES,
            allowed=lambda document: not document.order.is_erased,
            form=ActionForm,
            button=Button(
                "Send again",
                about=lambda document: (
                    f"It goes to {document.order.bill_to.email or 'their phone, as a link'}."
                ),
            ),
            route=Route("Sends it again, to the accounts address that the order has now."),
        )
    ],
    home=lambda document: page_of(document.order),
)
SALES = ActionSet[None](
    name="sales",
    actions=[
        Action(
            "invoiced",
            workflow=invoices.mark_invoiced,
            role=Role.OWNER,
            form=MarkInvoicedForm,
            button=Button(
                "Mark as invoiced",
                template="billing/partials/to_mark.html",
                about=(
                    "Do this once Xero has taken the file. Each order that was in it with no "
                    "invoice number is given its own reference as one. An order that has left "
                    "since is not marked."
                ),
                warning=lambda count: (
                    "" if count else "No downloaded file had an order that needs a number."
                ),
            ),
        )
    ],
    home=lambda _: page("invoicing"),
)
