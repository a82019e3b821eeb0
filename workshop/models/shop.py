from collections import Counter
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cached_property

from django.core.exceptions import ValidationError
from django.core.validators import (
    MaxLengthValidator,
    MaxValueValidator,
    MinValueValidator,
    RegexValidator,
)
from django.db import models

from workshop.calendar import Calendar
from workshop.models.base import Versioned, percent_field
from workshop.prepared import Prepared

LONGEST_TIME_OFF = timedelta(days=90)
STANDARD_VAT_RATE = Decimal(20)
_COMPANY_NUMBER = RegexValidator(
    r"^([0-9]{7,8}|[A-Za-z]{2}[0-9]{6})\Z", "A company number looks like 01234567 or SC123456."
)
_VAT_NUMBER = RegexValidator(
    r"^([A-Za-z]{2})?( ?[0-9]){9}(( ?[0-9]){3})?\Z", "A VAT number looks like GB 123 4567 89."
)
_PREFIX = RegexValidator(
    r"^(?!(?i:CN|PF)-\Z)[A-Za-z0-9/_-]*\Z",
    "Use letters, digits, dashes and slashes. CN- and PF- are for credit notes and pro formas.",
)
RIGHT_TO_CANCEL = (
    "You may cancel this order, without giving a reason, until 14 days after the day that its "
    "last machine reaches you. To cancel, call us or write to us. Then send the goods back within "
    "14 days. We will refund what you paid, with standard delivery, within 14 days of getting "
    "them back or of seeing proof that you sent them."
)


def _between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def _margin(when: str) -> "models.PositiveSmallIntegerField[int | None, int | None]":
    return models.PositiveSmallIntegerField(
        f"margin {when}",
        null=True,
        blank=True,
        validators=_between(0, 60),
        help_text="In working days. Leave it blank for the shop to learn it.",
    )


class Workshop(Versioned):
    """The shop's settings. Its single row is also the lock that orders every change."""

    name = models.CharField(max_length=40, default="Cobalt Workstations")
    phone = models.CharField(max_length=32, default="+441902714533", help_text="Customers ring it.")
    adviser = models.CharField("adviser's name", max_length=20, default="Kevin")
    adviser_email = models.EmailField(
        "adviser's email", blank=True, help_text="Gets urgent calls and the morning list."
    )
    adviser_mobile = models.CharField(
        "adviser's mobile", max_length=32, blank=True, help_text="Gets urgent calls by text."
    )
    builders_email = models.EmailField(
        "builders' email", blank=True, help_text="Hears when a stress test needs someone."
    )

    opens = models.TimeField(default=time(9))
    closes = models.TimeField(default=time(17, 30))
    courier = models.TimeField("courier collects", default=time(16))
    builders = models.PositiveSmallIntegerField(default=2, validators=_between(1, 100))
    benches = models.PositiveSmallIntegerField(
        "test benches", default=3, validators=_between(1, 100)
    )
    assembly_hours = models.FloatField(default=4, validators=_between(0.25, 40))
    memory_check_hours = models.FloatField(default=1, validators=_between(0.25, 8))
    final_check_hours = models.FloatField(
        "final check and packing hours", default=1, validators=_between(0.25, 8)
    )

    quiet_from = models.TimeField("no texts from", default=time(21))
    quiet_until = models.TimeField(
        "no texts until", default=time(8), help_text="Give the same time twice to text at any hour."
    )
    guide_only = models.BooleanField(
        "go by the guide alone",
        default=False,
        help_text="The memory estimate then holds no build, and only staff see it.",
    )
    # Whether the owner has answered the question above, whichever way.
    sizing_chosen = models.BooleanField(default=False, editable=False)
    # The steps of setting up that the owner has taken off Today.
    skipped_steps = models.JSONField(default=list, blank=True, editable=False)
    call_web_orders_without_workload = models.BooleanField(
        "call web shop buyers who give no workload",
        default=True,
        help_text="Either way, their confirmation links to a page where they can give it.",
    )
    require_two_factor = models.BooleanField(
        "require two-factor sign-in",
        default=False,
        help_text=(
            "Anyone who has not set it up, you included, is signed out. They set it up with an "
            "authenticator app as they sign in again."
        ),
    )

    card_lead_days = models.PositiveSmallIntegerField(
        "card supplier's lead time, in working days",
        default=10,
        validators=_between(0, 250),
        help_text="What to buy uses it to say how many cards to order.",
    )
    parcel_days = models.PositiveSmallIntegerField(
        "working days before a parcel or a collection is chased",
        default=5,
        validators=_between(0, 30),
        help_text="A call is raised if it has not been marked as delivered by then. 0 raises none.",
    )
    warranty_months = models.PositiveSmallIntegerField(
        "warranty, in months from dispatch",
        default=12,
        validators=_between(0, 120),
        help_text="Each machine keeps the warranty that it was sold with.",
    )
    final_checklist = models.TextField(
        "checklist for the final check",
        blank=True,
        validators=[MaxLengthValidator(2000)],
        help_text="One point on each line. The builder ticks them all before a machine is packed.",
    )
    margin_in_shop = _margin("with everything in the shop")
    margin_card_on_order = _margin("with a card on order")
    margin_part_on_order = _margin("with a part on order")
    # What the shop's record last gave, and on which day.
    learned_margins = models.JSONField(default=dict, blank=True, editable=False)

    company_name = models.CharField(
        "registered name", max_length=120, blank=True, help_text="If it is not the shop's name."
    )
    company_address = models.CharField(
        "address", max_length=250, blank=True, help_text="With commas between its lines."
    )
    company_number = models.CharField(max_length=20, blank=True, validators=[_COMPANY_NUMBER])
    vat_number = models.CharField("VAT number", max_length=20, blank=True, validators=[_VAT_NUMBER])
    sales_email = models.EmailField(blank=True, help_text="Where buyers send purchase orders.")
    vat_rate = percent_field(
        "VAT rate, %",
        default=STANDARD_VAT_RATE,
        help_text="Every price includes it. Orders keep the rate that they were taken at.",
    )
    quote_days = models.PositiveSmallIntegerField(
        "days that a quote is valid", default=30, validators=_between(1, 365)
    )
    quote_terms = models.TextField(
        "terms on quotes", blank=True, help_text="For example, your warranty and how to pay."
    )
    payment_days = models.PositiveSmallIntegerField(
        "days to pay an invoice", default=30, validators=_between(0, 365)
    )
    sales_account = models.CharField("Xero account code for sales", max_length=10, default="200")
    require_payment = models.BooleanField(
        "require payment before dispatch",
        default=False,
        help_text="An order that is marked as on account can still leave.",
    )
    issues_invoices = models.BooleanField(
        "issue invoices here",
        default=False,
        help_text="Leave it off if you invoice in Xero. Issuing your first invoice turns it on.",
    )
    invoice_prefix = models.CharField(
        max_length=20, default="INV-", blank=True, validators=[_PREFIX]
    )
    first_invoice_number = models.PositiveIntegerField(
        default=1,
        validators=_between(1, 999_999_999),
        help_text="It cannot be changed once an invoice has been issued.",
    )
    bank_details = models.TextField(
        blank=True,
        validators=[MaxLengthValidator(500)],
        help_text="On invoices, and on the page of a customer who has something to pay.",
    )
    right_to_cancel = models.TextField(
        "a consumer's right to cancel",
        default=RIGHT_TO_CANCEL,
        validators=[MaxLengthValidator(4000)],
        help_text="In the confirmation of any order that names no organisation, and on its page.",
    )
    # The owner's own paragraph for each kind of email.
    paragraphs = models.JSONField(default=dict, blank=True, editable=False)
    # What the owner has entered under Connections, encrypted. See `workshop.connections`.
    sealed = models.TextField(blank=True, editable=False)
    # When a restored backup was taken, until the owner says which numbers were used since.
    numbers_in_doubt_since = models.DateTimeField(null=True, blank=True, editable=False)
    # The last number of each kind of document that was given out and is not in the shop.
    numbers_used = models.JSONField(default=dict, blank=True, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = "shop settings"
        constraints = [models.CheckConstraint(name="one_workshop", condition=models.Q(id=1))]

    @staticmethod
    def current() -> "Workshop":
        return _SHOP.get()

    @property
    def checklist(self) -> list[str]:
        return [line.strip() for line in self.final_checklist.splitlines() if line.strip()]

    @property
    def has_chosen_sizing(self) -> bool:
        return self.sizing_chosen or self.guide_only

    @property
    def has_company_details(self) -> bool:
        """A shop that charges no VAT needs no VAT number."""
        return bool(self.company_address and (self.vat_number or not self.vat_rate))

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.closes <= self.opens:
            raise ValidationError({"closes": "The shop must close after it opens."})
        if not self.opens < self.courier <= self.closes:
            raise ValidationError({"courier": "The courier must come while the shop is open."})

    @cached_property
    def time_off(self) -> list["TimeOff"]:
        return _TIME_OFF()

    @cached_property
    def calendar(self) -> Calendar:
        closed = (day for off in self.time_off if off.whole_shop for day in off.days)
        return Calendar(self.opens, self.closes, frozenset(closed))

    @property
    def builders_away(self) -> Counter[date]:
        return Counter(day for off in self.time_off if not off.whole_shop for day in off.days)


class Logo(models.Model):
    """It has a table of its own, because the shop's row is read on every page."""

    png = models.BinaryField()

    def __str__(self) -> str:
        return "The shop's logo"

    @staticmethod
    def current() -> bytes:
        return bytes(Logo.objects.values_list("png", flat=True).first() or b"")


class TimeOff(models.Model):
    """Days without work beyond weekends and bank holidays."""

    first_date = models.DateField("first day")
    last_date = models.DateField("last day")
    whole_shop = models.BooleanField(help_text="Otherwise one builder is away.")
    note = models.CharField(max_length=100, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = "closures and days off"
        ordering = ["-first_date"]

    def __str__(self) -> str:
        who = "Shop closed" if self.whole_shop else "One builder away"
        return f"{who}, {self.first_date:%d %b %Y} to {self.last_date:%d %b %Y}"

    def clean(self) -> None:
        if self.last_date < self.first_date:
            raise ValidationError({"last_date": "The last day is before the first."})
        if self.last_date - self.first_date > LONGEST_TIME_OFF:
            raise ValidationError({"last_date": f"Enter at most {LONGEST_TIME_OFF.days} days."})

    @property
    def days(self) -> list[date]:
        count = (self.last_date - self.first_date).days + 1
        return [self.first_date + timedelta(days=n) for n in range(count)]


_SHOP, _TIME_OFF = Prepared(Workshop.objects.all()), Prepared(TimeOff.objects.all())
