"""What the API returns."""

from typing import Any

from django.utils import timezone
from rest_framework import serializers as s

from builds.serializers import Build
from cobaltshop.api.fields import stored
from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_of
from orders import models as orders
from orders.serializers import requests
from sizing import serializers as sizing_serializers
from sizing.serializers import Assessment
from workshop.calendar import local_date


class SoldExtra(s.Serializer[Any]):
    sku = s.CharField()
    name = s.CharField()
    price = s.DecimalField(9, 2)


class OneOff(s.Serializer[Any]):
    name = s.CharField()
    quantity = s.IntegerField()
    price = s.DecimalField(9, 2)


class Totals(s.Serializer[Any]):
    """All three are null if any machine has no price."""

    net = s.DecimalField(15, 2, allow_null=True)
    vat = s.DecimalField(15, 2, allow_null=True)
    gross = s.DecimalField(15, 2, allow_null=True)

    def get_attribute(self, record: orders.Order | orders.Quote) -> Any:
        bill = record.bill if isinstance(record, orders.Quote) else bill_of(record)
        return bill.totals or dict.fromkeys(self.fields)


class Quote(s.Serializer[orders.Quote]):
    id = s.IntegerField()
    number = s.CharField(source="__str__")
    order = s.CharField(source="order.reference")
    revision = s.IntegerField()
    state = s.SerializerMethodField(help_text=f"One of: {', '.join(orders.Quote.State.values)}.")
    sent_at = s.DateTimeField()
    valid_until = s.DateField()
    accepted_at = s.DateTimeField(allow_null=True, help_text="By the customer, on their page.")
    note = s.CharField()
    totals = Totals()

    def get_state(self, quote: orders.Quote) -> str:
        return quote.state(local_date(timezone.now())).value


class LatestQuote(Quote):
    def get_attribute(self, order: Any) -> Any:
        return records.latest_quote(order)


class Item(s.Serializer[orders.OrderItem]):
    id = s.IntegerField()
    version = s.IntegerField()
    machine = s.CharField(source="machine.slug")
    price = s.DecimalField(9, 2, allow_null=True)
    price_agreed = s.BooleanField(help_text="Otherwise it is a list price.")
    extras = s.ListField(source="extra_skus", child=s.CharField())
    sold_extras = SoldExtra(many=True)
    workshop_note = s.CharField()
    workload = stored(sizing_serializers.Workload, "sizing.workload")
    sizing = stored(Assessment, "sizing.assessment")
    agreed = s.CharField(source="sizing.agreed", help_text="What was agreed about the sizing.")
    cancelled_at = s.DateTimeField(allow_null=True)
    build = Build(allow_null=True)


class SoldItems(s.ListSerializer[Any]):
    def get_attribute(self, order: Any) -> Any:
        return records.sold_items(order)


class Order(s.Serializer[orders.Order]):
    reference = s.CharField()
    version = s.IntegerField()
    status = s.ChoiceField(orders.Order.Status.values)
    tracking_url = s.CharField()
    customer = requests.Customer(source="contact")
    customer_id = s.IntegerField()
    address = requests.Address()
    billing = requests.Billing()
    delivery_zone = s.CharField()
    items = SoldItems(child=Item())
    needed_by = s.DateField(allow_null=True)
    delivery = requests.OrderDelivery(source="*")
    po_number = s.CharField()
    shipping_method = s.CharField()
    notes = s.CharField()
    other_goods = s.CharField()
    totals = Totals()
    discount = s.DecimalField(5, 2, help_text="A percentage.")
    carriage = s.DecimalField(9, 2)
    vat_included = s.DecimalField(5, 2, help_text="The rate of VAT that its prices include.")
    vat_rate = s.DecimalField(5, 2, help_text="The rate that is charged.")
    vat_reason = s.CharField()
    invoice_number = s.CharField()
    invoiced_total = s.DecimalField(15, 2, allow_null=True)
    one_offs = OneOff(many=True)
    credited = s.DecimalField(15, 2)
    paid_amount = s.DecimalField(15, 2, allow_null=True, help_text="Net of refunds.")
    balance = s.DecimalField(
        15, 2, allow_null=True, help_text="Negative if it is owed to the customer."
    )
    payment_link = s.CharField()
    paid_at = s.DateTimeField(allow_null=True, help_text="Since when it has been paid in full.")
    on_account = s.BooleanField()
    quote = LatestQuote(allow_null=True)
    lost_reason = s.CharField()
    external_id = s.CharField(help_text="Its id in the web shop or sheet, or its idempotency key.")
    placed_at = s.DateTimeField()
    confirmed_at = s.DateTimeField(allow_null=True)


class CustomerRecord(requests.Customer):
    id = s.IntegerField()
    erased_at = s.DateTimeField(allow_null=True)


class Doubts(s.Serializer[Any]):
    mixed = CustomerRecord(many=True)
    split = s.ListField(child=CustomerRecord(many=True))
