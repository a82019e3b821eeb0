"""The buttons that record a payment, a refund or a credit."""

from contextlib import suppress
from decimal import Decimal
from typing import Any

from django import forms
from django.utils import timezone

from billing import rules, serializers
from billing.models import LONGEST_REASON, LONGEST_REFERENCE, Credit, Document, Payment
from cobaltshop.admin.links import page_of
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import balance_of, usual_method
from cobaltshop.workflows import payments
from orders import rules as order_rules
from orders.limits import LONGEST_PAYMENT_LINK
from orders.models import Order
from orders.pricing import PENNY
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm, ReasonForm
from workshop.forms import ParsedField, amount_field, day_picker, tick_for
from workshop.models import Role
from workshop.money import pounds
from workshop.text import clean_line

BALANCE = "billing/partials/balance_on_form.html"


def sum_field(label: str = "Amount, £", **more: Any) -> forms.DecimalField:
    return amount_field(label, **{"required": True, "min_value": PENNY, "max_digits": 12} | more)


def method_field(**more: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label="Paid by", choices=Payment.Method.choices, **more)


def reference_field(label: str = "Reference") -> ParsedField:
    return ParsedField(
        lambda typed: clean_line(typed, LONGEST_REFERENCE), label=label, required=False
    )


def reason_field(label: str, **more: Any) -> ParsedField:
    return ParsedField(lambda typed: clean_line(typed, LONGEST_REASON), label=label, **more)


class BalanceForm(ActionForm):
    def __init__(self, *args: Any, record: Order, **kwargs: Any) -> None:
        self.order = records.order(record.pk)
        self.balance = balance_of(self.order)
        super().__init__(*args, record=record, **kwargs)


class PaymentForm(BalanceForm):
    amount = sum_field(help_text="What has just been received.")
    date = forms.DateField(widget=day_picker())
    method = method_field()
    reference = reference_field()

    def starting_values(self, order: Order) -> dict[str, Any]:
        return {"amount": self.balance.to_pay or None, "date": timezone.localdate()}


class NewPaymentForm(PaymentForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        with suppress(forms.ValidationError):
            amount, due = self.fields["amount"].clean(self.data.get("amount")), self.balance.to_pay
            if due is not None and amount > due:
                label = f"That is {pounds(amount - due)} more than is due, and they did pay it"
                self.fields["overpaid"] = tick_for(amount, label)

    def arguments(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.base_fields}


class RefundForm(PaymentForm):
    amount = sum_field(help_text="What has just been paid back.")
    goodwill = reason_field(
        "If it is goodwill, why?",
        required=False,
        help_text="It is then credited, so that they do not owe it again. The customer sees this.",
    )
    still_owed = forms.BooleanField(label="It is not goodwill: they still owe it", required=False)

    def starting_values(self, order: Order) -> dict[str, Any]:
        due = {"amount": self.balance.overpaid or None, "method": usual_method(order)}
        return super().starting_values(order) | due

    def clean(self) -> None:
        given = self.cleaned_data
        shortfall = given.get("amount", Decimal()) - self.balance.overpaid
        if given.get("amount", 0) > self.balance.paid:
            self.add_error("amount", f"Only {pounds(self.balance.paid)} has been paid.")
        elif shortfall > 0 and bool(given.get("goodwill")) == given["still_owed"]:
            why = (
                f"That is {pounds(shortfall)} more than they have overpaid. "
                "Either say why it is goodwill, or tick that they still owe it."
            )
            self.add_error("goodwill", why)

    def arguments(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if name != "still_owed"}


class CreditForm(BalanceForm):
    amount = sum_field("Amount with VAT, £")
    reason = reason_field("Why?", help_text="It is printed on any credit note.")


class HowToPayForm(ActionForm):
    payment_link = forms.URLField(
        assume_scheme="https",
        max_length=LONGEST_PAYMENT_LINK,
        required=False,
        help_text="From your card provider. It is on their page while they have something to pay.",
    )
    on_account = forms.BooleanField(
        label="On account: it may leave before it is paid for", required=False
    )

    def starting_values(self, order: Order) -> dict[str, Any]:
        return forms.model_to_dict(order, list(self.base_fields))


def _if_invoiced_since(payment: Payment) -> str:
    since = payment.order.documents.filter(
        kind=Document.Kind.INVOICE, recorded_at__gte=payment.recorded_at
    )
    numbers = " and ".join(since.values_list("number", flat=True))
    advice = (
        "If less has really been paid, press Send again on it: the email asks for what is left."
    )
    return f"{numbers} counted this payment, and cannot change. {advice}" if numbers else ""


ON_AN_ORDER: list[Action[Order]] = [
    Action(
        "pay",
        workflow=payments.add_payment,
        role=Role.SALES,
        form=NewPaymentForm,
        button=Button(
            "Add payment",
            template=BALANCE,
            done="The payment on {} is recorded.",
            survives_erasure=True,
            on_record_page=False,
        ),
        route=Route("Records money received.", body=serializers.NewPayment, path="payments"),
    ),
    Action(
        "refund",
        workflow=payments.add_refund,
        role=Role.SALES,
        allowed=rules.REFUND,
        form=RefundForm,
        button=Button(
            "Record a refund",
            about="Pay it from your bank or web shop first. A return's refund is on the return.",
            template=BALANCE,
            done="The refund on {} is recorded.",
            survives_erasure=True,
            on_record_page=False,
        ),
        route=Route(
            "Records money paid back, up to what was paid.",
            body=serializers.NewPayment,
            path="refunds",
        ),
    ),
    Action(
        "credit",
        workflow=payments.give_credit,
        role=Role.SALES,
        allowed=rules.CREDIT,
        form=CreditForm,
        button=Button(
            "Give a credit",
            about=(
                "It lowers what is due, and the customer is told. If it was invoiced here, a "
                "credit note is issued."
            ),
            template=BALANCE,
            done="The credit on {} is recorded.",
            survives_erasure=True,
            on_record_page=False,
        ),
        route=Route(
            "Lowers what is due, with a credit note if it was invoiced here.",
            body=serializers.NewCredit,
            path="credits",
        ),
    ),
    Action(
        "how-to-pay",
        workflow=payments.change_how_to_pay,
        role=Role.SALES,
        allowed=order_rules.CHANGE_TERMS,
        form=HowToPayForm,
        button=Button(
            "Payment link, or on account",
            submit_label="Save",
            done="{} is saved.",
            on_record_page=False,
        ),
        route=Route(
            "Gives it a link for paying, or puts it on account.", body=serializers.HowToPay
        ),
    ),
]
PAYMENT = ActionSet[Payment](
    model=Payment,
    actions=[
        Action(
            "void",
            workflow=payments.void,
            role=Role.SALES,
            allowed=rules.VOID,
            form=ReasonForm,
            button=Button(
                "Void",
                tone="danger",
                about=(
                    "For a slip, when no money moved. It stays in the history. Then add the right "
                    "one."
                ),
                caution=_if_invoiced_since,
                done="{} is voided.",
            ),
            route=Route("For a slip. It leaves the list, and stays in the history."),
        )
    ],
    home=lambda payment: page_of(payment.order),
)


class TakeBackForm(ActionForm):
    reason = reason_field("Why?")


CREDIT = ActionSet[Credit](
    model=Credit,
    actions=[
        Action(
            "take-back",
            workflow=payments.take_back_credit,
            role=Role.SALES,
            allowed=rules.TAKE_BACK,
            form=TakeBackForm,
            button=Button(
                "Take back",
                tone="danger",
                about=(
                    "The customer is told the new total. Any credit note stands, so invoice the "
                    "amount again."
                ),
                done="The credit is taken back.",
            ),
            route=Route("Adds a row that undoes it.", body=serializers.TakingBack),
        )
    ],
    home=lambda credit: page_of(credit.order),
)
