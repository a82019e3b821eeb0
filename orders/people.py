"""Whether two sets of contact details belong to one person.

An email address or a number is not enough, because colleagues share mailboxes and switchboards.
When in doubt these say no. Two records can be merged later, but an export cannot be taken back.
"""

import re
import unicodedata
from difflib import SequenceMatcher

from orders.drafts import Contact
from workshop.phones import is_uk_mobile

TITLES = {"mr", "mrs", "ms", "miss", "mx", "dr", "prof", "professor", "sir", "dame"}
_ALIKE = 0.85


def name_key(name: str) -> str:
    """The name without its title, accents, punctuation, capitals or word order."""
    letters = (
        c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c)
    )
    words = re.findall(r"\w+", re.sub("['\u2019]", "", "".join(letters)))
    return " ".join(sorted([word for word in words if word not in TITLES] or words)) or name


def match_keys(contact: Contact) -> list[tuple[str, str]]:
    """Two contacts that share any of these are one person."""
    return [
        (address, name_key(contact.name)) for address in (contact.email, contact.phone) if address
    ]


def is_correction(old: Contact, new: Contact) -> bool:
    """Whether details that staff typed over `old` still describe the same person."""
    if name_key(old.name) == name_key(new.name):
        return True
    has_other_email = bool(old.email and new.email and old.email != new.email)
    return names_are_alike(old.name, new.name) and not has_other_email


def names_are_alike(one: str, other: str) -> bool:
    """One is the other with a slip of spelling, or with words left out or cut to initials."""
    first, second = name_key(one), name_key(other)
    if re.findall(r"\d+", first) != re.findall(r"\d+", second):
        return False
    if _is_short_for(first, second) or _is_short_for(second, first):
        return True
    return SequenceMatcher(None, one.casefold(), other.casefold()).ratio() >= _ALIKE


def _is_short_for(short: str, full: str) -> bool:
    words, full_words = set(short.split()), set(full.split())
    initials = {word[0] for word in full_words - words}
    return bool(words & full_words) and words <= full_words | initials


def made_the_enquiry(enquirer: Contact, buyer: Contact) -> bool:
    """An enquirer may have given only a first name, or none if they sent a text."""
    if not {enquirer.email, enquirer.phone} & {buyer.email, buyer.phone} - {""}:
        return False
    has_their_mobile = enquirer.phone == buyer.phone and is_uk_mobile(buyer.phone)
    return has_their_mobile or bool(enquirer.name and names_are_alike(enquirer.name, buyer.name))
