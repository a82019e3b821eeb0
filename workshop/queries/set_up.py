"""What the owner of a new shop has yet to do."""

from collections.abc import Callable

from notifications.transports import email, sms
from orders.models import Event, Machine, Order
from workshop.models import User, Workshop


def _has_recorded_cards() -> bool:
    """A card that was imported inside its machine says nothing of the shelf."""
    return Event.objects.filter(kind=Event.Kind.CARD, item=None).exists()


_IS_DONE: dict[str, Callable[[Workshop], object]] = {
    "settings": lambda shop: shop.adviser_email or shop.adviser_mobile,
    "email": lambda shop: email.is_set_up(),
    "sms": lambda shop: sms.is_set_up(),
    "sizing": lambda shop: shop.has_chosen_sizing,
    "prices": lambda shop: not Machine.objects.on_sale().filter(price=None).exists(),
    "staff": lambda shop: User.objects.count() > 1,
    "cards": lambda shop: _has_recorded_cards(),
    "order": lambda shop: Order.objects.exists(),
}
STEPS = tuple(_IS_DONE)


def steps_left(shop: Workshop) -> list[str]:
    """Each stays until it is done or skipped."""
    return [step for step in STEPS if step not in shop.skipped_steps and not _IS_DONE[step](shop)]
