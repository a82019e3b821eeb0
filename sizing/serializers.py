"""What the API takes and returns."""

from typing import Any

from rest_framework import serializers as s

from cobaltshop.api.fields import Body, Optional, Strict, parsed
from sizing.assessment import Match
from sizing.choices import CHOICES, Kind
from sizing.memory import Fit
from sizing.models import AddedModel
from sizing.workload import FIELDS, parse_workload

# These shapes only document. The shop's own parsers, which every way in shares, do the checking.


class Workload(s.Serializer[Any]):
    model = s.CharField(required=False, help_text="A known name fills in the size.")
    params_b = s.FloatField(required=False, help_text="Billions of parameters.")
    bits_per_weight = s.FloatField(required=False, help_text="Over the whole model.")
    expert_params_b = s.FloatField(required=False)
    encoder_params_b = s.FloatField(required=False)
    images = s.BooleanField(required=False, help_text="Whether it is trained on images.")
    trains_embeddings = s.BooleanField(required=False)
    chunked_loss = s.BooleanField(required=False)
    quantised_experts = s.BooleanField(required=False)
    grad_checkpointing = s.BooleanField(required=False)
    tied_embeddings = s.BooleanField(required=False)

    def get_fields(self) -> dict[str, Any]:
        """Every other field of a workload is a choice or a count."""
        choices = {
            name: s.ChoiceField(list(each), required=False) for name, each in CHOICES.items()
        }
        declared = super().get_fields() | choices
        return {name: declared.get(name) or s.IntegerField(required=False) for name in FIELDS}


class Question(Strict):
    workload = parsed(Workload, parse_workload, required=False, allow_null=True)
    machine = Optional(max_length=50, allow_null=True)
    look_up = s.BooleanField(
        required=False, help_text="Read the named model from Hugging Face, and remember it."
    )
    config = s.CharField(
        required=False,
        allow_blank=True,
        allow_null=True,
        trim_whitespace=False,
        help_text="The text of one or more config files. Fields given in the workload win over it.",
    )


class NewModel(Strict):
    name = s.CharField()
    config = s.CharField(help_text="The text of the model's config.json.")


class NewWorkload(Body):
    workload = parsed(Workload, parse_workload)


class Need(s.Serializer[Any]):
    floor = s.FloatField()
    safe = s.FloatField()


class Estimate(s.Serializer[Any]):
    vram_gib = Need()
    ram_gib = Need()


class Guide(s.Serializer[Any]):
    offload_ram_gb = s.FloatField()


class SizingReason(s.Serializer[Any]):
    code = s.CharField()
    text = s.CharField()


class Speed(s.Serializer[Any]):
    low = s.FloatField()
    high = s.FloatField()


class LookUp(s.Serializer[Any]):
    found = s.BooleanField()
    message = s.CharField()


class Alternative(s.Serializer[Any]):
    speed = Speed(allow_null=True)
    text = s.CharField()
    machine = s.CharField()
    workload = Workload()


class SizedAs(s.Serializer[Any]):
    kind = s.ChoiceField(list(Kind))
    params_b = s.FloatField()
    bits_per_weight = s.FloatField(allow_null=True)
    kv_cache_gib = s.FloatField(allow_null=True, help_text="At the workload's length and batch.")


class Understood(s.Serializer[Any]):
    label = s.CharField()  # type: ignore[assignment]
    text = s.CharField()


class Assessment(s.Serializer[Any]):
    headline = s.CharField()
    recommended = s.CharField(allow_null=True, help_text="By the shop's guide.")
    match = s.ChoiceField(list(Match))
    fit = s.DictField(
        child=s.ChoiceField(list(Fit)), help_text="By the estimate, for each machine."
    )
    call_kevin = s.BooleanField()
    hold_recommended = s.BooleanField()
    reasons = SizingReason(many=True)
    guide = Guide(allow_null=True)
    estimate = Estimate(allow_null=True)
    assumptions = s.ListField(child=s.CharField())
    alternatives = Alternative(many=True)
    speed = s.DictField(
        child=Speed(allow_null=True), help_text="Estimated tokens a second, for each machine."
    )
    speed_lines = s.ListField(child=s.CharField(), help_text="The same, with its assumptions.")
    speed_note = s.CharField()
    look_up = LookUp(required=False, help_text="Only if it was asked for.")
    rule_version = s.IntegerField(help_text="In version 1, the last two fields are empty.")
    workload = Workload(required=False)
    sized_as = SizedAs(required=False, allow_null=True)
    understood = Understood(many=True, required=False)


class SizingChange(s.Serializer[Any]):
    item = s.IntegerField()
    order = s.CharField()
    given = Assessment()
    today = Assessment()


class LanguageModel(s.ModelSerializer[AddedModel]):
    class Meta:
        model = AddedModel
        fields = ["id", "name", "params_b", "bits", "added_at"]
