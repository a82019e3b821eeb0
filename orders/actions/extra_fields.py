"""The fields for a machine's extras and its workshop note."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django import forms

from orders.limits import LONGEST_WORKSHOP_NOTE, MOST_EXTRAS
from orders.models import Extra
from workshop.forms import ShopForm, TextArea
from workshop.money import pounds


def workshop_note_field() -> forms.CharField:
    return TextArea(
        "Note for the workshop",
        required=False,
        limit=LONGEST_WORKSHOP_NOTE,
        help_text="It is on the bench ticket and the packing note, but not on the customer's page.",
    )


def how_many_field(extra: Extra, price: Decimal) -> forms.IntegerField:
    """A second upgrade of the memory or the warranty would be charged for, and add nothing."""
    return forms.IntegerField(
        label=f"{extra}: how many?",
        help_text=f"{pounds(price)} each.",
        min_value=0,
        max_value=1 if extra.effects else MOST_EXTRAS,
        error_messages={"max_value": "A machine can have at most %(limit_value)s."},
        required=False,
    )


def refuse_two_memories(chosen: Iterable[Extra]) -> None:
    names = [extra.name for extra in chosen if extra.ram_gb]
    if names[1:]:
        raise forms.ValidationError(f"Choose one of {' and '.join(names)}. Each is all its memory.")


class NewExtrasFields(ShopForm):
    """A field for each extra that is on sale."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.on_sale = {f"extra{extra.pk}": extra for extra in Extra.objects.on_sale()}
        for name, extra in self.on_sale.items():
            self.fields[name] = self.field_for(extra)
        self.fields["workshop_note"] = workshop_note_field()

    def clean(self) -> None:
        super().clean()
        refuse_two_memories(e for name, e in self.on_sale.items() if self.cleaned_data.get(name))

    def field_for(self, extra: Extra) -> forms.Field:
        return forms.BooleanField(label=f"{extra}, {pounds(extra.price)}", required=False)

    @property
    def extra_boxes(self) -> list[forms.BoundField]:
        return [self[name] for name in self.on_sale]

    @property
    def chosen_extras(self) -> list[Extra]:
        counts = {extra: int(self.cleaned_data[name] or 0) for name, extra in self.on_sale.items()}
        return list(Counter(counts).elements())

    def instructions(self) -> dict[str, Any]:
        """These fields of an item, in the API's request shape."""
        skus = [extra.sku for extra in self.chosen_extras]
        return {"extras": skus, "workshop_note": self.cleaned_data["workshop_note"]}
