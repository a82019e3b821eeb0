"""A quote, an invoice or a credit note as words and figures, ready for `orders/pdf.py`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from workshop.errors import Refused
from workshop.models import Workshop
from workshop.phones import format_phone

# An address with more commas than this has the rest run together.
MOST_ADDRESS_LINES = 6


class PaperRow(NamedTuple):
    name: str
    detail: str
    # One for each of the paper's `columns`.
    cells: Sequence[str]
    is_indented: bool = False


@dataclass(frozen=True)
class Paper:
    title: str
    number: str
    shop: Workshop
    facts: Sequence[tuple[str, str]]
    # Each is a heading and its lines. They stand beside the shop's own.
    parties: Sequence[tuple[str, Sequence[str]]]
    # The four headings after the description.
    columns: Sequence[str]
    rows: Sequence[PaperRow]
    # Each label and its amount, ending with the total.
    totals: Sequence[tuple[str, str]]
    # Each is a heading and its paragraphs. One with only blank paragraphs is left out.
    sections: Sequence[tuple[str, Sequence[str]]]

    @property
    def seller(self) -> list[str]:
        shop = self.shop
        address = [line.strip() for line in shop.company_address.split(",", MOST_ADDRESS_LINES - 1)]
        company, *numbers = self.registration
        return [company, *address, format_phone(shop.phone), shop.sales_email, *numbers]

    @property
    def registration(self) -> list[str]:
        shop = self.shop
        numbers = [
            shop.company_number and f"Company number {shop.company_number}",
            shop.vat_number and f"VAT number {shop.vat_number}",
        ]
        return [shop.company_name or shop.name, *filter(None, numbers)]

    def require_printable(self) -> None:
        """For a paper that a person is sending, and can put right. Emoji are only left out."""
        rows = (words for row in self.rows for words in (row.name, row.detail))
        for words in (*rows, *(each for _, paragraphs in self.sections for each in paragraphs)):
            if odd := [letter for letter in words if letter.isalpha() and not can_print(letter)]:
                raise Refused(
                    f"A PDF cannot print “{odd[0]}”, in “{words[:80]}”. Its font has Latin, Greek "
                    "and Cyrillic letters only."
                )

    def as_pdf(self, logo: bytes = b"") -> bytes:
        # The PDF library takes 15 MB, which a process that never prints is spared.
        from orders import pdf  # noqa: PLC0415

        return pdf.render(self, logo)

    def as_preview(self, logo: bytes) -> bytes:
        """It must not pass for the real one, whose number may yet go to another order."""
        facts = [
            (label, "None yet" if value == self.number else value) for label, value in self.facts
        ]
        return replace(self, title="Preview, not issued", number="Preview", facts=facts).as_pdf(
            logo
        )


@cache
def _letters() -> frozenset[str]:
    from orders import pdf  # noqa: PLC0415

    return pdf.letters()


def can_print(text: str) -> bool:
    return text.isascii() or _letters().issuperset(text)


def refusal_to_print(lines: Sequence[str]) -> str:
    """Nobody should be sent a paper that has empty boxes where their name should be."""
    if line := next((each for each in lines if not can_print(each)), ""):
        return (
            f"A PDF cannot print “{line}”: its font has Latin, Greek and Cyrillic letters only. "
            "Edit the order, and give it a Bill to in those letters."
        )
    return ""
