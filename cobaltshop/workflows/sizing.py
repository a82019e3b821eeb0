"""Changing what a machine is, what it is for or what it costs."""

from decimal import Decimal

from cobaltshop.workflows.steps import enquiries, machine_changes
from cobaltshop.workflows.steps.editing import edit_item
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from notifications.queries import call_rules
from orders.drafts import Contact
from orders.models import Event, OrderItem
from orders.queries import order_status
from orders.services import event_log
from sizing import services as sizing_services
from sizing.assessor import Assessor, catalogue_for
from sizing.completeness import require_complete
from sizing.models import AddedModel
from sizing.pasted import read_language_model
from sizing.workload import Workload
from workshop.acts import Act


@use_case
def change_workload(item_id: int, act: Act, *, workload: Workload) -> None:
    machine_changes.change_workload(edit_item(item_id, act), workload, act)


@use_case
def assess_again(item_id: int, act: Act) -> None:
    machine_changes.assess_by_todays_rules(edit_item(item_id, act), act)


@use_case
def declare_workload(item_id: int, act: Act, *, workload: Workload) -> bool:
    """For the customer. Once assembly has begun it raises a call instead, and returns False."""
    require_complete(workload, catalogue_for(workload))
    item = edit_item(item_id, act)
    if order_status.may_change_workload(item):
        machine_changes.change_workload(item, workload, act)
        return True
    _raise_call_about(item, workload, act)
    return False


def _raise_call_about(item: OrderItem, workload: Workload, act: Act) -> None:
    shop = locked_shop()
    assessment = Assessor(shop)(workload, item.machine.slug, item.effect("ram_gb"))
    script = call_rules.script_for_late_workload(item, workload, assessment)
    said = f"Machine {item.position}: {workload.describe()}."
    enquiries.hear(Contact(""), script, said, act.now, order=item.order)
    text = "The customer gave a workload too late to change it, so a call was raised."
    event_log.record(act, item, Event.Kind.CALL, text, workload.describe())


@use_case
def switch_machine(
    item_id: int, act: Act, *, machine: str, reason: str = "", price: Decimal | None = None
) -> None:
    machine_changes.switch_model(edit_item(item_id, act), machine, reason, price, act)


@use_case
def change_price(item_id: int, act: Act, *, price: Decimal | None) -> None:
    machine_changes.change_price(edit_item(item_id, act), price, act)


@use_case_without_replan
def add_model(act: Act, *, name: str, config: str) -> AddedModel:
    """Orders keep their assessments."""
    model = sizing_services.add_model(name, read_language_model(config), act.now)
    event_log.record(act, None, Event.Kind.CATALOGUE, f"Language model added: {model}.")
    return model


@use_case_without_replan
def remove_model(model_id: int, act: Act) -> None:
    model = AddedModel.objects.get(pk=model_id)
    event_log.record(act, None, Event.Kind.CATALOGUE, f"Language model removed: {model}.")
    sizing_services.remove_model(model)
