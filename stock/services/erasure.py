"""Taking a person out of a card's fault report. The supplier still needs the rest of it."""

import re
from collections.abc import Iterable

from stock.models import Card


def erase(cards: Iterable[Card], mention: re.Pattern[str]) -> None:
    for card in cards:
        card.fault = mention.sub("[erased]", card.fault)
        card.save(update_fields=["fault"])
