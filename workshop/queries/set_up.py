"""What the owner of a new shop has yet to do."""

from django.db.models import Exists

from notifications.transports import email, sms
from orders.models import Event, Machine, Order
from workshop.connections import Connections
from workshop.models import User, Workshop
from workshop.prepared import Prepared

STEPS = ("restore", "settings", "email", "sms", "sizing", "prices", "staff", "cards", "order")

_ON_RECORD = Prepared(
    Workshop.objects.values(
        prices=~Exists(Machine.objects.on_sale().filter(price=None)),
        staff=Exists(User.objects.all()[1:]),
        # A card that was imported inside its machine says nothing of the shelf.
        cards=Exists(Event.objects.filter(kind=Event.Kind.CARD, item=None)),
        order=Exists(Order.objects.all()),
    )
)


def steps_left(shop: Workshop) -> list[str]:
    """Each stays until it is done or skipped."""
    on_record = _ON_RECORD.get()
    done = {
        "restore": on_record["order"],
        "settings": shop.adviser_email or shop.adviser_mobile,
        "email": email.is_set_up(Connections(shop)),
        "sms": sms.is_set_up(Connections(shop)),
        "sizing": shop.has_chosen_sizing,
        **on_record,
    }
    return [step for step in STEPS if step not in shop.skipped_steps and not done[step]]
