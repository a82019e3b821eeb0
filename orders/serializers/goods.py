"""Models and extras, as they are sent and returned."""

from typing import Any

from rest_framework import serializers as s

from cobaltshop.api.fields import Body, Line, Strict, amount
from orders import models
from stock.models.parts import MOST_IN_A_MACHINE

MOST_GB = 4096


class PartNeeded(Strict):
    sku = Line(max_length=30, source="part.sku")
    quantity = s.IntegerField(min_value=1, max_value=MOST_IN_A_MACHINE, required=False)


class Machine(s.ModelSerializer[models.Machine]):
    parts = PartNeeded(source="part_uses", many=True)

    class Meta:
        model = models.Machine
        exclude = ["id"]


def _gib(about: str) -> s.FloatField:
    return s.FloatField(required=False, min_value=1, max_value=MOST_GB, help_text=about)


class MachineFields(Strict):
    name = Line(max_length=30)
    gpu = Line(max_length=60, required=False, help_text="It must be one RTX 5090.")
    cpu = Line(max_length=60)
    case = Line(max_length=60)
    ram_gb = s.IntegerField(min_value=1, max_value=MOST_GB)
    memory_speed_mts = s.IntegerField(required=False, min_value=1, max_value=20_000)
    ram_visible_gib = _gib("As Linux shows it. For a new model, it follows from `ram_gb`.")
    ram_budget_gib = _gib("What a job may count on. For a new model, it follows from `ram_gb`.")
    vram_gib = _gib("As PyTorch sees it.")
    price = amount(required=False, allow_null=True, help_text="With VAT.")
    cost = amount(required=False, allow_null=True, help_text="Without its card, before VAT.")
    unlisted = s.BooleanField(required=False, help_text="Keeps it off the public pages.")
    weight_kg = s.DecimalField(4, 1, required=False, allow_null=True, help_text="Packed.")
    retired = s.BooleanField(required=False)
    parts = s.ListField(child=PartNeeded(), required=False, max_length=100)

    def validate_parts(self, parts: list[dict[str, Any]]) -> list[tuple[str, int]]:
        if not all("part" in each for each in parts):
            raise s.ValidationError("Give each part's `sku`.")
        return [(each["part"]["sku"], each.get("quantity", 1)) for each in parts]


class NewMachine(MachineFields):
    slug = s.SlugField(max_length=50, required=False, help_text="By default, from the name.")


class MachineChange(Body, MachineFields):
    unstarted_too = s.BooleanField(required=False, help_text="Also changes unstarted builds.")


class Extra(s.ModelSerializer[models.Extra]):
    part = s.SerializerMethodField()

    class Meta:
        model = models.Extra
        exclude = ["id"]

    def get_part(self, extra: models.Extra) -> str | None:
        return next((use.part.sku for use in extra.part_uses.all()), None)


class ExtraFields(Strict):
    name = Line(max_length=80)
    price = amount(help_text="With VAT.")
    cost = amount(required=False, allow_null=True, help_text="Before VAT.")
    warranty_months = s.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=120, help_text="The whole length."
    )
    ram_gb = s.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=MOST_GB, help_text="With it fitted."
    )
    retired = s.BooleanField(required=False)
    part = Line(max_length=30, required=False, allow_null=True, help_text="A counted part's SKU.")

    def validate_part(self, sku: str | None) -> str:
        return sku or ""


class NewExtra(ExtraFields):
    sku = Line(max_length=30)


class ExtraChange(Body, ExtraFields):
    pass
