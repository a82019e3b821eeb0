from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime

from orders.models import OrderItem
from sizing import adviser
from sizing.assessor import Assessor, whole_catalogue
from sizing.catalogue import Model, about_equal
from sizing.configs.model_config import Counted
from sizing.field_parsers import ParseError, parse_text
from sizing.models import AddedModel, Sizing
from sizing.workload import Workload, parse_workload
from workshop.errors import Invalid

ADVISED_BEFORE_ORDERING = "Advised on this workload before ordering."
# Gemma 2 "2B" has 2.6 billion parameters.
NAME_ROUNDING = 0.35


def draft(
    item: OrderItem,
    workload: Mapping[str, object] | None,
    assessor: Assessor,
    now: datetime,
    *,
    advised: bool = False,
) -> Sizing:
    """An unsaved sizing, for `store`."""
    sizing = Sizing(item=item)
    _assess(sizing, parse_workload(workload), assessor, now)
    if advised:
        sizing.agreed, sizing.agreed_at = ADVISED_BEFORE_ORDERING, now
    return sizing


def copy_as_settled(sizing: Sizing, item: OrderItem, now: datetime) -> None:
    """For a repair or a replacement, whose model was chosen long ago."""
    Sizing.objects.create(
        item=item, workload=sizing.workload, assessment=sizing.assessment, agreed_at=now
    )


def store(sizings: Sequence[Sizing]) -> None:
    Sizing.objects.bulk_create(sizings, batch_size=500)


def assess_again(item: OrderItem, workload: Workload, assessor: Assessor, now: datetime) -> None:
    """What was agreed was about the old workload and machine, so it lapses."""
    _assess(item.sizing, workload, assessor, now)
    item.sizing.agreed, item.sizing.agreed_at = "", None
    item.sizing.save()


def _assess(sizing: Sizing, workload: Workload, assessor: Assessor, now: datetime) -> None:
    sizing.workload = workload.as_dict()
    item = sizing.item
    sizing.assessment = assessor(workload, item.machine.slug, item.effect("ram_gb")).as_dict()
    if not sizing.mismatched_at and sizing.is_mismatched:
        sizing.mismatched_at = now


def agree(sizing: Sizing, note: str, now: datetime) -> None:
    sizing.agreed, sizing.agreed_at = note, now
    sizing.save(update_fields=["agreed", "agreed_at"])


def add_model(typed: str, counted: Counted, now: datetime) -> AddedModel:
    try:
        name = parse_text(typed)
    except ParseError as why:
        raise Invalid({"name": str(why)}) from None
    if AddedModel.objects.filter(name=name).exists():
        raise Invalid({"name": f"The shop already knows this model, as {name}."})
    found = whole_catalogue().look_up(name)
    if not found.name.words:
        raise Invalid({"name": "Give the model's name, and not only its size."})
    if found.is_exact:
        raise Invalid({"name": f"The shop already knows this model, as {found.known_as}."})
    size = found.name.size_b
    if found.matches and not size:
        family = f"That could also mean {found.known_as}."
        raise Invalid({"name": f"{family} Give the model's full name, with its version or size."})
    if size and found.name.size_is_total and not about_equal(counted.params_b, size, NAME_ROUNDING):
        differs = f"The name says {size:g}B, but the config is of a {counted.params_b:.1f}B model."
        raise Invalid({"name": f"{differs} Check both."})
    return AddedModel.objects.create(
        name=name,
        params_b=counted.params_b,
        shape=asdict(counted.shape),
        context=counted.context,
        # The config of a copy named "-AWQ" says nothing about the model's own weights.
        bits=None if found.name.format else counted.bits,
        added_at=now,
    )


def remember(model: Model, now: datetime) -> None:
    """Two people may look one up at once, and a name that the owner added is left as it is."""
    values = {"params_b": model.params_b, "shape": asdict(model.shape), "context": model.context}
    values |= {"bits": model.bits, "copies": dict(model.copies), "added_at": now}
    AddedModel.objects.get_or_create(name=model.name, defaults=values)


def rename_adviser(name: str) -> None:
    """An order keeps its advice, but not the name of someone who can no longer be rung."""
    rows = list(Sizing.objects.exclude(assessment__call_kevin=False))
    for sizing in rows:
        sizing.assessment = adviser.renamed_in(sizing.assessment, name)
    Sizing.objects.bulk_update(rows, ["assessment"], batch_size=200)


def remove_model(model: AddedModel) -> None:
    model.delete()
