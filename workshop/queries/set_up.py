"""What the owner of a new shop has yet to do."""

from collections.abc import Callable

from notifications.transports import email, sms
from orders.models import Event, Machine, Order
from workshop.models import User, Workshop
from workshop.prepared import Prepared

_UNPRICED = Prepared(Machine.objects.on_sale().filter(price=None).values("pk")[:1])
_TWO_STAFF = Prepared(User.objects.values("pk")[:2])
# A card that was imported inside its machine says nothing of the shelf.
_RECORDED_CARD = Prepared(
    Event.objects.filter(kind=Event.Kind.CARD, item=None).order_by().values("pk")[:1]
)
_AN_ORDER = Prepared(Order.objects.order_by().values("pk")[:1])


_IS_DONE: dict[str, Callable[[Workshop], object]] = {
    "settings": lambda shop: shop.adviser_email or shop.adviser_mobile,
    "email": lambda shop: email.is_set_up(),
    "sms": lambda shop: sms.is_set_up(),
    "sizing": lambda shop: shop.has_chosen_sizing,
    "prices": lambda shop: not _UNPRICED(),
    "staff": lambda shop: len(_TWO_STAFF()) > 1,
    "cards": lambda shop: _RECORDED_CARD(),
    "order": lambda shop: _AN_ORDER(),
}
STEPS = tuple(_IS_DONE)


def steps_left(shop: Workshop) -> list[str]:
    """Each stays until it is done or skipped."""
    return [step for step in STEPS if step not in shop.skipped_steps and not _IS_DONE[step](shop)]
