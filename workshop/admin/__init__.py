"""The staff's pages. Importing them adds them to the site."""

from workshop.admin import (
    half_signed_in,
    own_account,
    passwords,
    settings,
    sign_in,
    staff,
    two_factor,
)

__all__ = [
    "half_signed_in",
    "own_account",
    "passwords",
    "settings",
    "sign_in",
    "staff",
    "two_factor",
]
