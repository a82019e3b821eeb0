"""What may be done to a card, and when."""

from orders.models import Event
from stock.models import Card
from workshop.declarations.allowed import Allowed

QUARANTINE = FORGET_UUID = Allowed[Card](lambda card: card.is_good, "Card {0} is {0.status}.")
SEND_BACK = Allowed[Card](
    lambda card: card.status == Card.Status.QUARANTINED,
    "Only a card in quarantine goes back to its supplier; {0} is not.",
)
RESTOCK = Allowed[Card](
    lambda card: card.is_faulty or card.status == Card.Status.WRITTEN_OFF,
    "Card {0} is {0.status}, not faulty.",
)
TAKE_OUT = Allowed[Card](
    lambda card: card.is_to_take_out,
    "Card {0} is not fitted in a cancelled machine, or one that was taken back.",
)


def _may_be_a_wrong_scan(card: Card) -> bool:
    """A machine that is waiting for a card is given the next one that is scanned, as fitted."""
    stage = getattr(getattr(card.item, "build", None), "stage", "")
    if card.status != Card.Status.FITTED or stage != "assembly" or card.is_used:
        return card.status in Card.UNFITTED
    came_in = Event.objects.filter(card_id=card.pk).order_by("id").values("id")[:1]
    return not Event.objects.filter(item=card.item, kind=Event.Kind.STAGE, id__gt=came_in).exists()


STRIKE_OFF = Allowed[Card](
    _may_be_a_wrong_scan, "Card {0} is {0.status}, so it cannot be a mistake."
)
