"""Photos and files, on orders, builds and returns."""

from collections.abc import Sequence

from builds.models import Build
from cobaltshop.workflows.steps import files as steps
from cobaltshop.workflows.use_case import use_case_without_replan
from notifications.models import Message
from orders.models import Event, File, Order
from orders.services import event_log
from orders.services import files as file_services
from returns.models import Return
from workshop.acts import Act
from workshop.errors import Refused
from workshop.uploads import Upload

Uploads = Sequence[Upload]


@use_case_without_replan
def add_to_order(order_id: int, act: Act, *, uploads: Uploads, for_customer: bool = False) -> None:
    steps.attach(Order.objects.get(pk=order_id), uploads, act, for_customer=for_customer)


@use_case_without_replan
def add_to_build(build_id: int, act: Act, *, uploads: Uploads, for_customer: bool = False) -> None:
    steps.attach(Build.objects.get(pk=build_id).item, uploads, act, for_customer=for_customer)


@use_case_without_replan
def add_to_return(
    return_id: int, act: Act, *, uploads: Uploads, for_customer: bool = False
) -> None:
    steps.attach(Return.objects.get(pk=return_id), uploads, act, for_customer=for_customer)


@use_case_without_replan
def add_as_customer(
    order_id: int, act: Act, *, uploads: Uploads, return_id: int | None = None
) -> None:
    order = Order.objects.get(pk=order_id)
    to = Return.objects.get(pk=return_id, item__order=order) if return_id else order
    steps.receive(to, uploads, act, raise_call=True)


@use_case_without_replan
def show_to_customer(file_id: int, act: Act, *, for_customer: bool) -> None:
    file = File.objects.get(pk=file_id)
    if file.order is None:
        raise Refused("It is on no order, so there is no page to show it on.")
    file_services.show(file, for_customer=for_customer)
    text = f"A file was {'put on' if for_customer else 'taken off'} the customer's page."
    event_log.record(act, file.item or file.order, Event.Kind.FILE, text, file.name)


@use_case_without_replan
def remove(file_id: int, act: Act) -> None:
    file = File.objects.get(pk=file_id)
    if any(
        file.pk in ids for ids in Message.objects.unfinished().values_list("file_ids", flat=True)
    ):
        raise Refused("It is attached to an email that has yet to go.")
    detail = file.name if file.order else ""
    event_log.record(act, file.item or file.order, Event.Kind.FILE, "A file was removed.", detail)
    file_services.erase(File.objects.filter(pk=file_id))
