"""Reading a record in order to change it. An edit made from a stale page is refused."""

from builds.models import Build
from cobaltshop.selectors import records
from cobaltshop.workflows.steps.locking import current_changes, step
from orders.models import Order, OrderItem
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Refused


@step
def edit_order(order_id: int, act: Act) -> Order:
    order = records.order(order_id)
    _begin(order, order, act)
    return order


@step
def edit_invoice(order_id: int, act: Act) -> Order:
    """Unlike `edit_order`, this allows an erased customer's order, whose accounts must balance."""
    order = records.order(order_id)
    workshop_services.start_edit(order, act.version)
    current_changes().edited_order_ids.add(order.pk)
    return order


@step
def edit_item(item_id: int, act: Act) -> OrderItem:
    """The machine is read together with its order, so that changes to it show there too."""
    order = records.orders().get(items=item_id)
    item = next(item for item in order.items.all() if item.pk == item_id)
    _begin(order, item, act)
    return item


@step
def edit_build(build_id: int, act: Act) -> Build:
    return edit_item(Build.objects.values_list("item_id", flat=True).get(pk=build_id), act).build


def _begin(order: Order, record: Order | OrderItem, act: Act) -> None:
    if records.is_frozen(order):
        raise Refused("This customer's data was erased, so the order cannot be changed.")
    workshop_services.start_edit(record, act.version)
    current_changes().edited_order_ids.add(order.pk)
