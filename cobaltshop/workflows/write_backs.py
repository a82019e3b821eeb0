"""Writing shipments back to the web shops. No lock is held while a web shop is being asked."""

import logging
from datetime import datetime, timedelta
from time import monotonic

from django.db import InterfaceError, OperationalError

from cobaltshop.selectors import records
from cobaltshop.workflows.use_case import use_case_without_replan
from orders.models import Event
from orders.queries.webshop_orders import added_by_staff, request_builder, sale_of
from orders.services import event_log
from shipping import rules
from shipping.clients import client_for
from shipping.models import WriteBack
from shipping.queries import shipments
from shipping.services import write_backs
from shipping.webshops.values import Fulfilment, WebshopError
from workshop.acts import Act

log = logging.getLogger(__name__)

SWEEP_SECONDS = 20


def write_due(now: datetime) -> None:
    due = WriteBack.objects.pending().filter(due_at__lte=now).order_by("shipment")
    started = monotonic()
    for pk in due.values_list("pk", flat=True)[:200]:
        if (elapsed := monotonic() - started) > SWEEP_SECONDS:
            break
        if claimed := _claim(pk, now + timedelta(seconds=int(elapsed))):
            write_backs.finish(claimed[0], _attempt(*claimed), now)


@use_case_without_replan
def _claim(write_back_id: int, now: datetime) -> tuple[WriteBack, Fulfilment] | None:
    if (job := write_backs.claim(write_back_id, now)) is None:
        return None
    shipment, order = job.shipment, records.order(job.shipment.order_id)
    ours, sale = added_by_staff(order), sale_of(order)
    builds = shipments.builds_in(shipment, order)
    sold = [build for build in builds if not (build.item.work or build.item in ours)]
    builder = sale.request_builder if sale else request_builder()
    urls = {build.tracking_number: build.parcel_url for build in sold if build.carrier}
    numbers = (*urls, *shipment.other_boxes) if sold else ()
    return job, Fulfilment(
        # An order that was cancelled and then paid for has a suffix here.
        order_id=order.external_id.partition("/")[0],
        key=str(shipment),
        machines=tuple(build.item.machine.slug for build in sold),
        is_last=all(item in ours for item in records.items_in_shop(order)),
        machine_of=builder.machine,
        carrier=shipment.carrier,
        courier=shipment.courier,
        tracking_numbers=numbers,
        tracking_urls=tuple(urls.values())
        if len(numbers) == len(urls) and all(urls.values())
        else (),
    )


def _attempt(job: WriteBack, wanted: Fulfilment) -> WebshopError | None:
    if (client := client_for(job.shipment.order.source)) is None:
        return WebshopError("The settings no longer say how to reach it.", is_permanent=True)
    if not wanted.order_id.isdecimal():
        return WebshopError("The web shop's id for this order is not known.", is_permanent=True)
    try:
        client.sync(wanted, write_backs.StoredMemory(job))
    except WebshopError as error:
        return error
    except (InterfaceError, OperationalError):
        raise
    except Exception:
        log.exception("Shipment %s could not be written back", job.shipment_id)
        return WebshopError(
            "Something went wrong. The shop's log has the details.", is_unclear=True
        )
    return None


@use_case_without_replan
def try_again(write_back_id: int, act: Act) -> None:
    job = WriteBack.objects.get(pk=write_back_id)
    write_backs.request(job.shipment, act.now)
    text = "The shipment will be written to the web shop again."
    event_log.record(act, job.shipment.order, Event.Kind.WEB_SHOP, text)


@use_case_without_replan
def dismiss(write_back_id: int, act: Act) -> None:
    """Someone will put the web shop right by hand."""
    job = WriteBack.objects.get(pk=write_back_id)
    rules.DISMISS.check(job)
    write_backs.dismiss(job)
    text = "The shipment will not be written to the web shop."
    event_log.record(act, job.shipment.order, Event.Kind.WEB_SHOP, text)
