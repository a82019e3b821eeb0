"""Finds the machine that a sheet's machine column refers to."""

import re
from collections import defaultdict
from decimal import Decimal
from functools import cached_property

from orders.models import Extra, Machine, Sku
from workshop.sheets.questions import Vocabulary
from workshop.sheets.tables import normalise

NOT_A_MACHINE = "(none)"
COUNT = re.compile(r"\b\d\d? ?[x\u00d7] ", re.IGNORECASE)
_COUNTED = [
    re.compile(r"(?P<count>[1-9]\d?) ?(?:[x\u00d7*] ?|off | )(?P<name>\D.*)", re.IGNORECASE),
    re.compile(r"(?P<name>.+?) \(?[x\u00d7*] ?(?P<count>[1-9]\d?)\)?", re.IGNORECASE),
]


def without_count(cell: str) -> tuple[str, int | None]:
    found = next(filter(None, (form.fullmatch(cell[:200]) for form in _COUNTED)), None)
    return (found["name"], int(found["count"])) if found else (cell, None)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+\d*|\d+|\+", text.casefold()))


class Catalogue:
    def __init__(self) -> None:
        self.skus, self.extras = Sku.objects.meanings(), Sku.objects.extras()
        self.machines = {machine.slug: machine for machine in Machine.objects.all()}
        self.names = {
            normalise(word): slug for slug, m in self.machines.items() for word in (slug, m.name)
        }

    @cached_property
    def vocabulary(self) -> Vocabulary:
        meanings = {slug: machine.name for slug, machine in self.machines.items()}
        words = defaultdict(list)
        for word, slug in [*self.names.items(), *self.skus.items()]:
            words[slug or NOT_A_MACHINE].append(normalise(word))
        return Vocabulary(
            meanings | {NOT_A_MACHINE: "Not a machine"},
            {slug: ",".join(spellings) for slug, spellings in words.items()},
            self.guess,
        )

    @cached_property
    def _extra_prices(self) -> dict[str, Decimal]:
        return {sku.casefold(): price for sku, price in Extra.objects.values_list("sku", "price")}

    def extra_price(self, sku: str) -> Decimal | None:
        return self._extra_prices.get(sku.casefold())

    def guess(self, name: str) -> str | None:
        """The one model that every word of the name describes, such as "G6" or "Cobalt 128GB"."""
        said = _words(name) - {"gb", "ram", "workstation", "pc", "rtx", "5090"}
        fitting = [
            slug
            for slug, machine in self.machines.items()
            if said and said <= _words(f"{slug} {machine.name} {machine.ram_gb}")
        ]
        return fitting[0] if len(fitting) == 1 else None

    def slug(self, name: str) -> str | None:
        """Finds a machine's slug from its SKU, slug or name."""
        if name.casefold() in self.skus:
            return self.skus[name.casefold()]
        return self.names.get(normalise(name))

    def slug_for_line(self, sku: str, name: str) -> str | None:
        """Returns the machine on a web shop's order line, or None for other goods.

        Raises ValueError if the line looks like a machine but matches none.
        """
        if sku.casefold() in self.skus:
            return self.skus[sku.casefold()]
        slug = self.slug(sku) or self.slug(name)
        if slug is None and any(known in normalise(f"{sku} {name}") for known in self.names):
            raise ValueError(
                f"'{name or sku}' may be a machine. Add the SKU '{sku or name}' in the admin, "
                "as a machine or as other goods."
            )
        return slug
