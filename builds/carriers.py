"""Couriers' tracking numbers, and their check digits where they have them."""

import re
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import NamedTuple

from workshop.errors import Invalid
from workshop.text import clean_line, without_scanner_marks


class Courier(NamedTuple):
    name: str
    name_in_shopify: str
    tracking_url: str
    # From dispatch, to claim for a loss. An account's own terms may differ, so staff can change it.
    days_to_claim: int = 14


# WooCommerce knows each of them by its key.
COURIERS = {
    "dpd": Courier("DPD", "DPD UK", "https://www.dpd.co.uk/apps/tracking/?reference={n}"),
    "parcelforce": Courier(
        "Parcelforce", "Parcelforce", "https://www.parcelforce.com/track-trace?trackNumber={n}"
    ),
    "royal-mail": Courier(
        "Royal Mail",
        "Royal Mail",
        "https://www.royalmail.com/track-your-item#/tracking-results/{n}",
        80,
    ),
    "ups": Courier("UPS", "UPS", "https://www.ups.com/track?loc=en_GB&tracknum={n}"),
    "dhl": Courier(
        "DHL Express",
        "DHL Express",
        "https://www.dhl.com/gb-en/home/tracking.html?tracking-id={n}",
        30,
    ),
    "fedex": Courier("FedEx", "FedEx", "https://www.fedex.com/fedextrack/?trknbr={n}"),
}
OTHER = "other"
CARRIERS = {key: courier.name for key, courier in COURIERS.items()} | {OTHER: "Another courier"}
LONGEST_NAME = 30
DPD_DIGITS = 14


def _weighted_sum(digits: str, weights: tuple[int, ...]) -> int:
    return sum(int(digit) * weight for digit, weight in zip(digits, cycle(weights)))


def _is_valid_s10(number: str) -> bool:
    remainder = _weighted_sum(number[2:10], (8, 6, 4, 2, 3, 5, 9, 7)) % 11
    return int(number[10]) == {0: 5, 1: 0}.get(remainder, 11 - remainder)


def _is_valid_ups(number: str) -> bool:
    digits = "".join(c if c.isdigit() else str((ord(c) - 3) % 10) for c in number[2:-1])
    return int(number[-1]) == -_weighted_sum(digits, (1, 2)) % 10


def _is_valid_dhl(number: str) -> bool:
    return int(number[-1]) == int(number[:-1]) % 7


def _is_valid_fedex(number: str) -> bool:
    return int(number[-1]) == _weighted_sum(number[:-1], (3, 1, 7)) % 11 % 10


def _is_valid_fedex_ground(number: str) -> bool:
    """The tracking number is the last 15 digits of a longer barcode."""
    return int(number[-1]) == -_weighted_sum(number[-15:-1], (1, 3)) % 10


def _is_valid_fedex_barcode(number: str) -> bool:
    return int(number[-1]) == _weighted_sum(number[-14:-1], (1, 7, 3)) % 11 % 10


def _is_valid_dpd(number: str) -> bool:
    """ISO 7064's MOD 37,36, in which a letter counts from A = 10."""
    carried = 36
    for character in number[:-1]:
        carried = ((carried + int(character, 36)) % 36 or 36) * 2 % 37
    return (carried + int(number[-1], 36)) % 36 == 1


class Parcel(NamedTuple):
    carrier: str = ""
    tracking_number: str = ""
    carrier_name: str = ""


class Format(NamedTuple):
    """If the pattern has a group, that is the tracking number and the rest is routing."""

    pattern: str
    check: Callable[[str], bool] | None = None


_S10 = Format(r"[A-Z]{2}\d{9}[A-Z]{2}", _is_valid_s10)
_ANY = r"[A-Z0-9]{4,40}"
# A DPD label's barcode holds the postcode, the parcel number, the service and the country.
_DPD_LABEL = r"[A-Z0-9]{7}([A-Z0-9]{4}\d{10})\d{6}"
_FORMATS = {
    "dpd": [
        Format(r"\d{10}|\d{14}"),
        Format(r"\d{14}[A-Z0-9]", _is_valid_dpd),
        Format(_DPD_LABEL),
        # The line that is printed under the barcode ends in a check character.
        Format(f"{_DPD_LABEL}[A-Z0-9]", _is_valid_dpd),
    ],
    "parcelforce": [_S10, Format(r"[A-Z]{2}\d{7}|[A-Z]{4}\d{10}|\d{12}")],
    "royal-mail": [_S10, Format(r"[A-Z0-9]{16}|[A-Z0-9]{21}")],
    "ups": [Format(r"1Z[A-Z0-9]{15}\d", _is_valid_ups)],
    "dhl": [Format(r"\d{10,11}", _is_valid_dhl), Format(r"J[A-Z0-9]{9,34}")],
    "fedex": [
        Format(r"\d{12}", _is_valid_fedex),
        Format(r"\d{15}|96\d{20}", _is_valid_fedex_ground),
        Format(r"3\d{31}", lambda barcode: _is_valid_fedex(barcode[16:28])),
        Format(r"\d{34}", _is_valid_fedex_barcode),
        # No check is published for the other barcodes of these lengths.
        Format(r"\d{22}|\d{32}"),
    ],
    "other": [Format(_ANY)],
}


def normalise_tracking_number(text: str) -> str:
    number = re.sub(r"[\s-]", "", without_scanner_marks(text)).upper()
    scanned_label = re.fullmatch(f"%{_DPD_LABEL}", number)
    return scanned_label[1] if scanned_label else number


def identity(number: str) -> str:
    """DPD writes the same parcel's number with and without its check character."""
    has_check = re.fullmatch(r"\d{14}[A-Z0-9]", number) and _is_valid_dpd(number)
    return number[:DPD_DIGITS] if has_check else number


def parse_parcel(carrier: str, text: str, name: str, *, unusual: bool) -> Parcel:
    number = parse_tracking_number(carrier, text, unusual=unusual)
    try:
        name = clean_line(name, LONGEST_NAME)
    except ValueError as error:
        raise Invalid({"carrier_name": str(error)}) from None
    if name and carrier != OTHER:
        raise Invalid({"carrier_name": f"Only {CARRIERS[OTHER]} takes a name. Clear it."})
    if listed := next((n for n in CARRIERS.values() if n.casefold() == name.casefold()), ""):
        raise Invalid({"carrier_name": f"Choose {listed} from the list, and clear this."})
    return Parcel(carrier, number, name)


def share_numbers(parcels: Sequence[Parcel], machines: int) -> tuple[list[Parcel], list[str]]:
    """Each machine's parcel, and the numbers of any other boxes. One number covers them all."""
    if len(parcels) == 1:
        return [parcels[0]] * machines, []
    if len(parcels) < machines:
        why = f"There are {machines} machines. Give one number for them all, or one for each."
        raise Invalid({"tracking_numbers": why})
    return list(parcels[:machines]), [parcel.tracking_number for parcel in parcels[machines:]]


def parse_tracking_number(carrier: str, text: str, *, unusual: bool = False) -> str:
    """`unusual` skips the format checks, because couriers add new formats without notice."""
    if carrier not in CARRIERS:
        raise Invalid({"carrier": f"Choose one of: {', '.join(CARRIERS)}."})
    number = normalise_tracking_number(text)
    if not re.fullmatch(_ANY, number):
        raise Invalid({"tracking_number": "A tracking number is 4 to 40 letters and digits."})
    if unusual:
        return number
    matches = ((form, re.fullmatch(form.pattern, number)) for form in _FORMATS[carrier])
    known, match = next(((form, match) for form, match in matches if match), (None, None))
    if known is None or match is None:
        why = f"{number} is not in a form that {CARRIERS[carrier]} is known to use."
        raise Invalid({"tracking_number": f"{why} If the label agrees, mark it as unusual."})
    if known.check and not known.check(number):
        why = f"{number} fails {CARRIERS[carrier]}'s check digit, so a character is mistyped."
        raise Invalid({"tracking_number": why})
    return match[match.lastindex or 0]
