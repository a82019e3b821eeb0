"""What the shop sells: its models and its extras."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Q
from django.utils.text import slugify

from builds.services import moves
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.parts import counted_part
from cobaltshop.workflows.steps import machine_changes, summaries
from cobaltshop.workflows.steps.editing import edit_item
from cobaltshop.workflows.use_case import use_case
from orders import model_rules
from orders import services as order_services
from orders.models import Event, Extra, Machine, OrderItem
from orders.services import event_log
from stock.services import ledger
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Invalid

# Each is a part's SKU and a quantity.
Parts = Sequence[tuple[str, int]]
_RAM_FIGURES = ("ram_gb", "ram_visible_gib", "ram_budget_gib")


@use_case
def add_machine(act: Act, *, changes: Mapping[str, Any], parts: Parts | None = None) -> Machine:
    """Figures that are not given are worked out from its RAM, and its slug from its name."""
    defaults = {
        "slug": slugify(changes["name"].replace("+", " plus")),
        "gpu": model_rules.CARD,
        "vram_gib": model_rules.CARD_GIB,
        "memory_speed_mts": model_rules.DEFAULT_MEMORY_SPEED,
        **model_rules.memory_figures(changes["ram_gb"]),
    }
    fields = defaults | {name: value for name, value in changes.items() if value not in (None, "")}
    machine = Machine()
    _check_machine(machine, fields)
    _require_unused(fields["slug"], "slug" if changes.get("slug") else "name")
    workshop_services.apply_changes(machine, fields)
    event_log.record(act, None, Event.Kind.CATALOGUE, f"Model added: {machine}.")
    _set_parts(machine, parts, "parts", act)
    return machine


@use_case
def change_machine(
    machine_id: int,
    act: Act,
    *,
    changes: Mapping[str, Any],
    unstarted_too: bool = False,
    parts: Parts | None = None,
) -> None:
    """Orders keep their price and assessment. Builds keep their specification, unless asked.

    A change of RAM also changes the figures that follow from it, unless they are changed too.
    """
    machine = Machine.objects.get(pk=machine_id)
    workshop_services.start_edit(machine, act.version)
    new = {name: value for name, value in changes.items() if value != getattr(machine, name)}
    if new.get("ram_gb", 0) >= model_rules.LEAST_RAM_GB:
        new = model_rules.memory_figures(new["ram_gb"]) | new
    _check_machine(machine, new)
    if changed := workshop_services.apply_changes(machine, new):
        event_log.record(
            act, None, Event.Kind.CATALOGUE, f"{machine} changed: {', '.join(changed)}."
        )
    _set_parts(machine, parts, "parts", act)
    if unstarted_too and (count := moves.respecify_unstarted(machine)):
        text = f"Unstarted {machine} builds given the new specification: {count}."
        event_log.record(act, None, Event.Kind.CATALOGUE, text)
    if "name" in new or unstarted_too:
        unstarted = Q(build=None) | Q(build__stage=Stage.QUEUED)
        items = OrderItem.objects.filter(unstarted, machine=machine, cancelled_at=None)
        summaries.store_afresh(items.values_list("order", flat=True))


def _set_parts(goods: Machine | Extra, parts: Parts | None, field: str, act: Act) -> None:
    """None leaves them as they are. Builds that have not been started need the new list."""
    if parts is None:
        return
    quantities = {counted_part(sku, field): quantity for sku, quantity in parts}
    if len(quantities) < len(parts):
        raise Invalid({field: "A part is in the list twice. Give it once, with its quantity."})
    if ledger.set_uses(goods, quantities):
        listed = ", ".join(f"{count} x {part}" for part, count in quantities.items())
        text = f"{goods} now needs these counted parts: {listed or 'none'}."
        event_log.record(act, None, Event.Kind.CATALOGUE, text)


def _one(part: str | None) -> Parts | None:
    return None if part is None else [(part, 1)] if part else []


def _check_machine(machine: Machine, new: Mapping[str, Any]) -> None:
    """Only what changes is checked, so that an entry from before these rules can be edited."""
    others = Machine.objects.exclude(pk=machine.pk or 0)
    if "gpu" in new and not model_rules.is_one_rtx_5090(new["gpu"]):
        raise Invalid({"gpu": model_rules.OTHER_CARD})
    least, most = model_rules.VRAM_RANGE_GIB
    if not least <= new.get("vram_gib", least) <= most:
        raise Invalid({"vram_gib": model_rules.OTHER_CARD})
    if not machine.pk and new["ram_gb"] < model_rules.LEAST_RAM_GB:
        raise Invalid({"ram_gb": f"A model needs at least {model_rules.LEAST_RAM_GB}GB of RAM."})
    if new.keys() & _RAM_FIGURES:
        fitted, visible, budget = (new.get(name) or getattr(machine, name) for name in _RAM_FIGURES)
        if not budget <= visible <= fitted:
            why = "A job cannot have more RAM than Linux shows, nor Linux show more than is fitted."
            raise Invalid({"ram_budget_gib" if budget > visible else "ram_visible_gib": why})
    if "name" in new and others.filter(name__iexact=" ".join(new["name"].split())).exists():
        raise Invalid({"name": "Another model has that name."})
    if new.get("retired") and not others.on_sale().exists():
        raise Invalid({"retired": "This is the only model on sale. Add another one first."})
    if (new.get("unlisted") or new.get("retired")) and not others.public().exists():
        why = "The public pages need one model to recommend, and this is the last."
        raise Invalid({"unlisted" if new.get("unlisted") else "retired": why})


def _require_unused(code: str, field: str) -> None:
    """A web shop's SKU may be a model's slug or an extra's SKU, so none may be both."""
    if not code:
        raise Invalid({field: "Use at least one letter from A to Z, or a digit."})
    machine = Machine.objects.filter(slug__iexact=code).first()
    if holder := machine or Extra.objects.filter(sku__iexact=code).first():
        raise Invalid({field: f"The code {code} is already used for: {holder}."})


@use_case
def add_extra(act: Act, *, changes: Mapping[str, Any], part: str | None = None) -> Extra:
    extra = Extra()
    _require_unused(changes["sku"], "sku")
    _require_own_name(extra, changes)
    workshop_services.apply_changes(extra, changes)
    event_log.record(act, None, Event.Kind.CATALOGUE, f"Extra added: {extra}.")
    _set_parts(extra, _one(part), "part", act)
    return extra


@use_case
def change_extra(
    extra_id: int, act: Act, *, changes: Mapping[str, Any], part: str | None = None
) -> None:
    """Machines that have it keep its name and price. An empty `part` means that it uses none."""
    extra = Extra.objects.get(pk=extra_id)
    workshop_services.start_edit(extra, act.version)
    _require_own_name(extra, changes)
    _set_parts(extra, _one(part), "part", act)
    if changed := workshop_services.apply_changes(extra, changes):
        event_log.record(act, None, Event.Kind.CATALOGUE, f"{extra} changed: {', '.join(changed)}.")
    for item in order_services.fill_in_effects(extra):
        # Advice that has been talked through stands.
        if extra.ram_gb and records.is_in_shop(item) and not item.sizing.agreed_at:
            machine_changes.assess_by_todays_rules(edit_item(item.pk, Act(act.by, act.now)), act)


def _require_own_name(extra: Extra, changes: Mapping[str, Any]) -> None:
    """A builder ticks extras off by name."""
    name = " ".join(changes.get("name", "").split())
    if Extra.objects.exclude(pk=extra.pk or 0).filter(name__iexact=name).exists():
        raise Invalid({"name": "Another extra has that name."})
