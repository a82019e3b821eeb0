"""The staff's pages. Importing them adds them to the site."""

from workshop.admin import (
    backups,
    connections,
    half_signed_in,
    own_account,
    passwords,
    settings,
    sign_in,
    staff,
    two_factor,
)

__all__ = [
    "backups",
    "connections",
    "half_signed_in",
    "own_account",
    "passwords",
    "settings",
    "sign_in",
    "staff",
    "two_factor",
]
