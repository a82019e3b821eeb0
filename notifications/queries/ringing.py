"""Why a customer is asked to ring the shop."""

from notifications.models import Call
from orders.models import Order
from workshop.prepared import Given, Prepared

_REASONS_TO_RING = {
    Call.Reason.SIZING: "to make sure that this is the right machine for your work",
    Call.Reason.STOCK: "about stock and timing, above all if your project has a start date",
    Call.Reason.DATE_AT_RISK: "if the timing does not work for you",
    Call.Reason.DELIVERY_ZONE: (
        "to arrange delivery, as your address is outside our free mainland service"
    ),
    Call.Reason.PAYMENT: "about payment, which we need before we can send your order",
}
_OPEN_REASONS = Prepared(
    Call.objects.open().filter(order=Given()).order_by().values_list("reason", flat=True)
)


def open_call_reasons(order: Order) -> set[str]:
    return set(_OPEN_REASONS(order.pk))


def reasons_to_ring(open_reasons: set[str]) -> list[str]:
    """Each is a phrase to follow "Please call us"."""
    return [text for reason, text in _REASONS_TO_RING.items() if reason in open_reasons]
