"""What the API takes and returns."""

from typing import Any

from rest_framework import serializers as s

from billing import models
from billing.queries import sales
from cobaltshop.api.fields import Body, Line, Strict
from orders.limits import LONGEST_INVOICE_NUMBER, LONGEST_PAYMENT_LINK
from orders.pricing import PENNY

Kind = models.Document.Kind


def _sum(**more: Any) -> s.DecimalField:
    return s.DecimalField(15, 2, **more)


def _amount(**more: Any) -> s.DecimalField:
    return s.DecimalField(12, 2, min_value=PENNY, **more)


class HowItMoved(Body):
    date = s.DateField(required=False, help_text="By default, today.")
    method = s.ChoiceField(
        models.Payment.Method.values,
        required=False,
        help_text="By default a bank transfer, or for a refund, as it was paid.",
    )
    reference = Line(max_length=models.LONGEST_REFERENCE, required=False, allow_blank=True)


class NewPayment(HowItMoved):
    amount = _amount()


class TakingBack(Strict):
    reason = Line(max_length=models.LONGEST_REASON)


class NewCredit(Body):
    amount = _amount()
    reason = Line(max_length=models.LONGEST_REASON, help_text="It is printed on any credit note.")


class NewDocument(Body):
    kind = s.ChoiceField([Kind.PRO_FORMA.value, Kind.INVOICE.value])
    amount = _amount(
        required=False, help_text="For a deposit. Otherwise, all that is not yet invoiced."
    )


class HowToPay(Body):
    payment_link = s.URLField(max_length=LONGEST_PAYMENT_LINK, required=False, allow_blank=True)
    on_account = s.BooleanField(required=False, help_text="It may leave before it is paid for.")


class Invoice(Body):
    invoice_number = Line(max_length=LONGEST_INVOICE_NUMBER, required=False, allow_blank=True)
    invoice_corrected = s.BooleanField(required=False, help_text="It now matches the total.")
    paid = s.BooleanField(required=False, help_text="In full. False means that nothing is paid.")
    paid_amount = s.DecimalField(
        15, 2, min_value=0, required=False, help_text="In all. Wins over `paid`."
    )
    on_account = s.BooleanField(required=False, help_text="It may leave before it is paid for.")


class Period(Strict):
    first_date = s.DateField()
    last_date = s.DateField()
    dated_by = s.ChoiceField(sales.DatedBy.values, required=False)
    only_not_invoiced = s.BooleanField(required=False)
    without_web_shops = s.BooleanField(required=False)


class MonthAsked(Strict):
    month = s.CharField(max_length=20, help_text="Like 2027-02.")


class Payment(s.Serializer[models.Payment]):
    id = s.IntegerField()
    order = s.CharField()
    date = s.DateField()
    method = s.CharField()
    amount = _sum(help_text="Negative for a refund.")
    reference = s.CharField()
    voided_at = s.DateTimeField(allow_null=True)


class Credit(s.Serializer[models.Credit]):
    id = s.IntegerField()
    order = s.CharField()
    date = s.DateField()
    amount = _sum(help_text="Negative if it takes back an earlier one.")
    reason = s.CharField()


class DocumentTotals(s.Serializer[Any]):
    net, vat, gross = _sum(), _sum(), _sum()


class Document(s.Serializer[models.Document]):
    id = s.IntegerField()
    order = s.CharField()
    kind = s.CharField(help_text=f"One of: {', '.join(Kind.values)}.")
    number = s.CharField()
    date = s.DateField()
    supply_date = s.DateField(help_text="The day that its VAT belongs to.")
    vat_rate = s.DecimalField(5, 2)
    totals = DocumentTotals()


class ByMethod(s.Serializer[Any]):
    method = s.CharField()
    received, refunded = _sum(), _sum()


class ByRate(s.Serializer[Any]):
    rate = s.DecimalField(5, 2)
    net, vat = _sum(), _sum()


class ByAge(s.Serializer[Any]):
    age = s.CharField()
    amount = _sum()


class MachineMargin(s.Serializer[Any]):
    """Before VAT. A figure is null if a price or a cost is not recorded."""

    machine = s.CharField(source="item")
    sale = _sum(source="margin.sale", allow_null=True)
    cost = _sum(source="margin.cost", allow_null=True)
    margin = _sum(source="margin.amount", allow_null=True)


class MonthEnd(s.Serializer[Any]):
    month = s.CharField()
    invoiced, credited, received, refunded = _sum(), _sum(), _sum(), _sum()
    by_method = ByMethod(many=True)
    vat_by_rate = ByRate(many=True, help_text="Of what was issued here, by time of supply.")
    debts_by_age = ByAge(many=True)
    deposits_held = _sum()
    margins = MachineMargin(many=True)


class Marked(s.Serializer[Any]):
    orders = s.IntegerField(help_text="How many were given a number.")
