"""What a courier's wording means. Only a whole wording counts, so nothing is read into a part.

The wordings are couriers' usual ones, and the names in AfterShip's and TrackingMore's lists.
"""

import re
from collections.abc import Mapping
from enum import StrEnum


class Meaning(StrEnum):
    NOT_COLLECTED = "not_collected"
    ON_ITS_WAY = "on_its_way"
    DELIVERED = "delivered"
    PROBLEM = "problem"
    UNKNOWN = "unknown"


ANSWERS = {
    Meaning.NOT_COLLECTED: "The courier does not have it",
    Meaning.ON_ITS_WAY: "It is on its way",
    Meaning.DELIVERED: "The customer has it",
    Meaning.PROBLEM: "It is lost, damaged or coming back",
}

_IT = r"(?:(?:your |the )?(?:parcel|item|package|shipment|consignment) (?:has been |was |is )?)?"
_US = r"(?:the )?(?:sender|shipper|consignor|origin|retailer)"
_HUB = r"(?:the |our |a |your )?(?:local |delivery |collection |sorting )?"
_HUB += r"(?:depot|hub|facility|delivery office|mail centre|sorting cent(?:re|er))"
_POINT = r"(?:a |the |your )?(?:parcel |local )?"
_POINT += r"(?:locker|(?:service|access|collection|pick ?up) ?point|(?:pick ?up )?shop|post office)"
_HOME = (
    r"(?:a |the |your )?(?:safe ?place|neighbour|reception|front door|porch|mail ?room|recipient)"
)
# A name may be anything, but these words would make it something else.
_NAME = r"(?!.*\b(?:sender|shipper|consignor|depot|damaged|return\w*|refused|not)\b)[\w ]{1,40}"
_LOST = r"lost(?: in transit)?|missing|declared lost"
_WORDINGS = {
    Meaning.NOT_COLLECTED: (
        r"label (?:created|printed|generated|voided|cancelled)|(?:order|shipment) created|created|"
        r"(?:awaiting|waiting for) (?:collection|pick ?up) (?:by courier|from sender)|"
        r"awaiting collection|collection (?:failed|requested|booked)|not (?:yet )?collected|"
        r"were expecting it|sender (?:preparing|d[ie]spatching) item|pre ?(?:advice|transit)|"
        r"(?:shipment |order )?(?:information|info|data|details) ?received|pending|not ?found|"
        r"cancelled|canceled|void(?:ed)?|deleted"
    ),
    Meaning.ON_ITS_WAY: (
        r"|collected(?: from sender| by courier)?|picked up(?: from sender)?|(?:in ?)?transit|"
        r"on (?:its|the) way|weve got it|d[ie]spatched|shipped|(?:origin|arrival|departure) scan|"
        r"out ?for ?delivery|with (?:delivery )?courier|on (?:\w+ )?vehicle for delivery|"
        rf"(?:(?:arrived |received |sorted )?(?:at|in)|left|departed|delivered to) {_HUB}|"
        rf"(?:delivered to|at|ready for collection (?:at|from)) {_POINT}|available ?for ?pick ?up|"
        r"ready for delivery|delayed|not delivered|undelivered|attempt ?fail|failed attempt|"
        r"delivery (?:attempted|rescheduled|rearranged)|card left|carded"
    ),
    Meaning.DELIVERED: (
        rf"(?:successfully )?delivered(?: successfully| undamaged| (?:and )?signed(?: for)?)?|"
        rf"(?:delivered (?:and )?)?signed for(?: by {_NAME})?|delivered and received by {_NAME}|"
        rf"(?:delivered to|left (?:with|in|at)) {_HOME}|delivered to (?:a )?safe ?place {_NAME}|"
        r"(?:collected|picked up) by (?:the )?(?:customer|recipient)"
    ),
    Meaning.PROBLEM: (
        rf"{_LOST}|damaged(?: in transit)?|refused(?: by (?:the )?(?:customer|recipient))?|"
        rf"(?:delivery cancelled )?(?:being )?return(?:ed|ing)?(?: to {_US})?|rts|"
        rf"delivered (?:back )?to {_US}|undeliverable|(?:incorrect|insufficient) address"
    ),
}


def plain(wording: str) -> str:
    """Without capitals or punctuation. One that is all signs is left as it is."""
    words = re.findall(r"[^\W_]+", re.sub("['\u2019]", "", wording[:200].casefold()))
    return " ".join(words) or wording.strip()[:200]


def meaning_of(wording: str, answers: Mapping[str, str]) -> Meaning:
    """What staff have said comes first. A row with no status is one that was sent."""
    if said := answers.get(words := plain(wording)):
        return Meaning(said)
    known = (m for m, pattern in _WORDINGS.items() if re.fullmatch(f"{_IT}(?:{pattern})", words))
    return next(known, Meaning.UNKNOWN)


def is_only_missing(wording: str) -> bool:
    """Unlike any other problem, this one is over if the parcel is then delivered."""
    return bool(re.fullmatch(f"{_IT}(?:{_LOST})", plain(wording)))
