"""Putting photos and files on an order, a machine or a return."""

from collections.abc import Sequence

from cobaltshop.workflows.steps import enquiries
from cobaltshop.workflows.steps.locking import step
from notifications.queries import call_rules
from orders.drafts import Contact
from orders.models import Event, File, Order, OrderItem
from orders.services import event_log, files
from returns.models import Return
from workshop.acts import Act
from workshop.errors import Invalid, Refused
from workshop.uploads import Upload


@step
def attach(
    to: Order | OrderItem | Return,
    uploads: Sequence[Upload],
    act: Act,
    *,
    for_customer: bool = False,
    from_outside: bool = False,
) -> list[File]:
    """It leaves the record's version alone, so a form that is open beside it still works."""
    came_back = to if isinstance(to, Return) else None
    subject = to.item if isinstance(to, Return) else to
    order, item = (subject, None) if isinstance(subject, Order) else (subject.order, subject)
    if uploads and order.is_erased:
        raise Refused("This customer's data was erased, so nothing can be added.")
    place = {"order": order, "item": item, "came_back": came_back, "from_outside": from_outside}
    stored = []
    for upload in uploads:
        if from_outside:
            _require_room(order, upload)
        file, is_new = files.add(upload, act, for_customer=for_customer or from_outside, **place)
        if is_new:
            text = "A photo was added." if file.is_photo else "A file was added."
            event_log.record(act, subject, Event.Kind.FILE, text, file.name)
        stored.append(file)
    return stored


@step
def receive(to: Order | Return, uploads: Sequence[Upload], act: Act, *, raise_call: bool) -> None:
    """From the customer's page. Someone must look at them, so they count as a message."""
    order = to if isinstance(to, Order) else to.order
    had = set(order.files.values_list("pk", flat=True))
    stored = attach(to, uploads, act, from_outside=True)
    if names := ", ".join(file.name for file in stored if file.pk not in had):
        event_log.record(act, order, Event.Kind.QUESTION, "Sent from their page:", names)
        if raise_call:
            script = call_rules.SCRIPT_FOR_FILES
            enquiries.hear(Contact(""), script, f"Sent: {names}", act.now, order=order)


def _require_room(order: Order, upload: Upload) -> None:
    sent = order.files.filter(from_outside=True, reply=None)
    if not sent.have_room_for(len(upload.data), *File.MOST_FROM_A_LINK):
        count, size = File.MOST_FROM_A_LINK
        limit = f"This page takes {count} files, or {size // 10**6} MB, in all."
        raise Invalid({"uploads": f"{limit} Nothing more was stored. Please call us."})
