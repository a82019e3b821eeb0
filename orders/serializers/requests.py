"""What callers send."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from cobaltshop.api.fields import Body, Line, Optional, Strict, Text, amount, parsed
from orders import drafts, limits
from orders.delivery import DELIVERY_METHODS
from orders.limits import LONGEST_WORKSHOP_NOTE
from orders.postcodes import Zone
from sizing.serializers import Workload


class Customer(s.Serializer[Any]):
    name = s.CharField()
    email = s.CharField(required=False, allow_blank=True, help_text="This or the phone is needed.")
    phone = s.CharField(required=False, allow_blank=True)
    organisation = s.CharField(required=False, allow_blank=True)


class Address(s.Serializer[Any]):
    line1 = s.CharField()
    line2 = s.CharField(required=False, allow_blank=True)
    town = s.CharField()
    postcode = s.CharField()


class Billing(s.Serializer[Any]):
    """Any part may be blank. The customer's own name, email or address then stands in for it."""

    name = s.CharField(required=False, allow_blank=True)
    email = s.CharField(required=False, allow_blank=True, help_text="Where invoices are sent.")
    line1 = s.CharField(required=False, allow_blank=True)
    line2 = s.CharField(required=False, allow_blank=True)
    town = s.CharField(required=False, allow_blank=True)
    postcode = s.CharField(required=False, allow_blank=True)


_PRICED = {"sku": {"type": "string"}, "price": {"type": "string"}}


@extend_schema_field(
    {
        "type": "array",
        "items": {"oneOf": [{"type": "string"}, {"type": "object", "properties": _PRICED}]},
        "description": "Each is a SKU, or a SKU with an agreed price. List a SKU twice for two.",
    }
)
class Extras(s.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> object:
        try:
            return drafts.parse_extras(data)
        except ValueError as error:
            raise s.ValidationError(str(error)) from None


class NewItem(s.Serializer[Any]):
    machine = s.CharField(help_text="The slug of a model on sale, such as `cobalt`.")
    workload = Workload(required=False, allow_null=True)
    price = s.DecimalField(9, 2, required=False, help_text="If agreed; else the catalogue's.")
    extras = Extras(required=False)
    workshop_note = Optional(max_length=LONGEST_WORKSHOP_NOTE)


class OrderDelivery(s.Serializer[Any]):
    method = s.ChoiceField(list(DELIVERY_METHODS), source="delivery_method", required=False)
    together = s.BooleanField(required=False, help_text="Every machine waits for the last.")
    contact_name = s.CharField(required=False, allow_blank=True)
    contact_phone = s.CharField(required=False, allow_blank=True)
    instructions = s.CharField(required=False, allow_blank=True)
    not_before = s.DateField(
        required=False, allow_null=True, help_text="It must not arrive sooner."
    )


class NewOrder(s.Serializer[Any]):
    customer = Customer()
    address = Address(required=False, help_text="It is needed to confirm, unless for collection.")
    billing = Billing(
        required=False, help_text="By default, that of the organisation's last order."
    )
    items = NewItem(many=True)
    delivery = OrderDelivery(required=False)
    needed_by = s.DateField(required=False, allow_null=True)
    po_number = Optional(max_length=60)
    shipping_method = Optional(max_length=120)
    notes = Optional()
    other_goods = Optional(help_text="One to a line. They are printed on the packing note.")
    advised = s.BooleanField(required=False, help_text="The adviser has been through the workload.")


class Cancellation(Body):
    reason = Text()
    notify = s.BooleanField(
        required=False,
        help_text="By default, the customer is told only if the order was confirmed.",
    )


class Note(Strict):
    note = Text()


class Details(Body):
    delivery = parsed(OrderDelivery, lambda given: given, required=False)
    billing = parsed(Billing, lambda given: given, required=False, help_text="Replaces all of it.")
    needed_by = s.DateField(required=False, allow_null=True)
    po_number = Optional(max_length=60)
    shipping_method = Optional(max_length=120)
    notes = Optional()
    other_goods = Optional()


class NewAddress(Body):
    address = parsed(Address, drafts.parse_address)
    zone = s.ChoiceField(list(Zone), required=False, help_text="Overrules the postcode's zone.")


class NewContact(Body):
    contact = parsed(Customer, drafts.parse_contact)
    replace_link = s.BooleanField(required=False, help_text="If the old address was a stranger's.")
    same_person = s.BooleanField(
        required=False, help_text="Whether a new name is a correction. Otherwise it is guessed."
    )


class OtherCustomer(Body):
    customer = s.IntegerField(
        source="customer_id", allow_null=True, min_value=1, help_text="Null makes a new one."
    )


class Duplicate(Strict):
    customer = s.IntegerField(source="duplicate_id", min_value=1, help_text="This one is removed.")


def agreed_price() -> s.DecimalField:
    about = "On a switch. Otherwise a list price follows the model, and an agreed one stays."
    return s.DecimalField(9, 2, min_value=0, required=False, help_text=about)


class NewPrice(Body):
    price = s.DecimalField(9, 2, min_value=0, allow_null=True)


class Switch(Body):
    machine = s.SlugField()
    reason = Optional()
    price = agreed_price()


def _line(limit: int, **kwargs: Any) -> Line:
    return Line(max_length=limit, required=False, allow_blank=True, **kwargs)


class Confirmation(Body):
    po_number = _line(limits.LONGEST_PO_NUMBER, help_text="Without it, the order keeps its own.")
    address = parsed(Address, drafts.parse_address, required=False)


class NewQuote(Body):
    valid_until = s.DateField(required=False, help_text="By default, in the shop's `quote_days`.")
    note = Optional(help_text="To the customer.")
    todays_prices = s.BooleanField(required=False, help_text="Otherwise the order keeps its own.")
    without_advice = s.BooleanField(
        required=False, help_text="Leaves off sizing advice, unless a job will not run."
    )


class Loss(Body):
    reason = Optional()


class NewExtras(Body):
    extras = Extras(required=False)
    workshop_note = Optional(max_length=limits.LONGEST_WORKSHOP_NOTE)
    whole_order = s.BooleanField(required=False, help_text="Gives its other machines the same.")
    notify = s.BooleanField(required=False, help_text="Sends a whole new confirmation.")


class Terms(Body):
    discount = amount(required=False, max_value=100, help_text="A percentage.")
    carriage = amount(required=False, help_text="With VAT.")
    vat_rate = amount(required=False, max_value=100, help_text="A new rate keeps the net.")
    vat_reason = _line(limits.LONGEST_VAT_REASON, help_text="Needed unless it is the shop's rate.")


class OneOffName(Body):
    name = Line(max_length=limits.LONGEST_ONE_OFF)


class OneOff(OneOffName):
    price = amount(help_text="Each, with VAT.")
    quantity = s.IntegerField(required=False, min_value=1, max_value=limits.MOST_IN_A_LINE)


class Revision(Strict):
    revision = s.IntegerField(required=False, min_value=1, max_value=1_000_000)
