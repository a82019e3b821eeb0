from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models.functions import Upper

from orders.model_rules import LEAST_RAM_GB
from orders.webshops.request_builder import EXTRA
from workshop.models import Versioned
from workshop.models.base import money_field
from workshop.prepared import Prepared
from workshop.text import clean_line

SKU_PATTERN = "[A-Za-z0-9][A-Za-z0-9._-]{0,29}"


def sku_field(example: str) -> "models.CharField[str, str]":
    why = "Use letters, digits, dots, dashes and underscores."
    return models.CharField(
        "SKU",
        max_length=30,
        validators=[RegexValidator(rf"^{SKU_PATTERN}\Z", why)],
        help_text=f"A short code, such as {example}. It cannot be changed later.",
    )


class MachineQuerySet(models.QuerySet["Machine"]):
    def on_sale(self) -> Self:
        return self.filter(retired=False)

    def public(self) -> Self:
        return self.on_sale().filter(unlisted=False)


class Machine(Versioned):
    """A model in the catalogue."""

    slug = models.SlugField(unique=True, editable=False)
    name = models.CharField(max_length=30)
    gpu = models.CharField("graphics card", max_length=60)
    cpu = models.CharField("processor", max_length=60)
    case = models.CharField(max_length=60)
    ram_gb = models.PositiveSmallIntegerField("RAM fitted, GB", validators=[MinValueValidator(1)])
    memory_speed_mts = models.PositiveSmallIntegerField(
        "memory speed, MT/s", help_text="The memory check passes at this speed or above."
    )
    ram_visible_gib = models.FloatField(
        "RAM that Linux shows, GiB", validators=[MinValueValidator(1)]
    )
    ram_budget_gib = models.FloatField("RAM for a job, GiB", validators=[MinValueValidator(1)])
    vram_gib = models.FloatField("VRAM that PyTorch sees, GiB", validators=[MinValueValidator(1)])
    price = models.DecimalField(
        "price, £",
        max_digits=9,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
    )
    cost = money_field(
        "cost without its card, £",
        null=True,
        blank=True,
        help_text="Before VAT. It gives the margin.",
    )
    weight_kg = models.DecimalField(
        "packed weight, kg",
        max_digits=4,
        decimal_places=1,
        null=True,
        blank=True,
        validators=[MinValueValidator(Decimal("0.1"))],
        help_text="For the courier's labels.",
    )
    retired = models.BooleanField(
        default=False, help_text="It is no longer offered. Its orders and quotes carry on."
    )
    unlisted = models.BooleanField(
        "keep off the public pages", default=False, help_text="Staff can still quote and sell it."
    )

    objects = MachineQuerySet.as_manager()

    class Meta:
        ordering = ["ram_gb", "id"]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def catalogue() -> list["Machine"]:
        """Retired models are among them."""
        return _MACHINES()

    @staticmethod
    def slug_reader(*, retired_too: bool = False) -> Callable[[object], str]:
        """Reads a machine's slug or name, in any case, and gives its slug."""
        machines = Machine.catalogue()
        known = {word.casefold(): each for each in machines for word in (each.slug, each.name)}
        public = (each.slug for each in machines if not (each.retired or each.unlisted))
        choose = f"Choose {' or '.join(public)}."

        def read(value: object) -> str:
            if (machine := known.get(clean_line(value, 100).casefold())) is None:
                raise ValueError(f"There is no machine '{value}'. {choose}")
            if machine.retired and not retired_too:
                raise ValueError(f"The {machine} is no longer sold. {choose}")
            return machine.slug

        return read


_MACHINES = Prepared(Machine.objects.all())


class ExtraQuerySet(models.QuerySet["Extra"]):
    def on_sale(self) -> Self:
        return self.filter(retired=False)

    def finder(self) -> Callable[[str], "Extra | None"]:
        """Finds an extra by its SKU, in any case. The table is read only if it is needed."""
        known = cache(lambda: {extra.sku.casefold(): extra for extra in self})
        return lambda sku: known().get(sku.casefold())


class Extra(Versioned):
    """Something that is fitted to a machine or done to it, for a price."""

    sku = sku_field("SSD-4TB")
    name = models.CharField(max_length=80, help_text="Customers and builders both read it.")
    price = money_field("price with VAT, £")
    cost = money_field(
        "cost, £", null=True, blank=True, help_text="Before VAT. It gives the margin."
    )
    warranty_months = models.PositiveSmallIntegerField(
        "warranty with it, months",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(120)],
        help_text="Only for a longer warranty. Give its whole length, such as 36.",
    )
    ram_gb = models.PositiveSmallIntegerField(
        "RAM fitted with it, GB",
        null=True,
        blank=True,
        validators=[MinValueValidator(LEAST_RAM_GB), MaxValueValidator(4096)],
        help_text="Only for a change of memory. Give all that the machine then has, such as 96.",
    )
    retired = models.BooleanField(
        default=False, help_text="It is no longer offered. Machines that have it keep it."
    )

    objects = ExtraQuerySet.as_manager()

    # What it does to a machine. Each is copied when it is sold, if it is set.
    EFFECTS = ("warranty_months", "ram_gb")

    class Meta:
        ordering = ["name", "id"]
        constraints = [models.UniqueConstraint(Upper("sku"), name="unique_extra_sku")]

    def __str__(self) -> str:
        return self.name

    @property
    def effects(self) -> dict[str, str]:
        return {name: str(value) for name in self.EFFECTS if (value := getattr(self, name))}


class SkuQuerySet(models.QuerySet["Sku"]):
    def meanings(self) -> dict[str, str | None]:
        """Each case-folded SKU's machine, or None for an extra or other goods.

        A machine's slug and an extra's SKU mean that machine or extra, unless they are mapped.
        """
        extras = [(sku, None) for sku in Extra.objects.values_list("sku", flat=True)]
        defaults = Machine.objects.values_list("slug", "slug")
        chosen = self.values_list("code", "machine__slug")
        return {code.casefold(): slug for code, slug in [*extras, *defaults, *chosen]}

    def for_web_orders(self) -> dict[str, str]:
        """As `RequestBuilder.skus` has them."""
        machines = {code: slug or "" for code, slug in self.meanings().items()}
        return machines | {code: EXTRA + sku for code, sku in self.extras().items()}

    def extras(self) -> dict[str, str]:
        """The case-folded SKUs that mean an extra, each with that extra's own SKU."""
        pairs = [*Extra.objects.values_list("sku", "sku"), *self.values_list("code", "extra__sku")]
        meanings = {code.casefold(): sku for code, sku in pairs}
        return {code: sku for code, sku in meanings.items() if sku}


class Sku(models.Model):
    """What a web shop calls a machine, an extra, or something that the workshop does not build."""

    code = models.CharField("SKU", max_length=100, unique=True)
    machine = models.ForeignKey(Machine, models.PROTECT, null=True, blank=True, related_name="+")
    extra = models.ForeignKey(Extra, models.PROTECT, null=True, blank=True, related_name="+")

    objects = SkuQuerySet.as_manager()

    class Meta:
        verbose_name = "SKU"

    def __str__(self) -> str:
        return self.code

    @property
    def meaning(self) -> str:
        return str(self.machine or self.extra or "other goods")
