"""How the shop reaches its providers. The environment wins, and then what the owner has entered.

What was entered is one encrypted column of the shop's row, so every process sees a change at once.
"""

import json
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.utils.crypto import salted_hmac

from workshop.models import Workshop

NO_SENDER = "orders@localhost"
SECRETS = (
    *(
        "TWILIO_AUTH_TOKEN",
        "SHOPIFY_WEBHOOK_SECRET",
        "SHOPIFY_CLIENT_SECRET",
        "SHOPIFY_ACCESS_TOKEN",
    ),
    *("WOOCOMMERCE_WEBHOOK_SECRET", "WOOCOMMERCE_KEY", "WOOCOMMERCE_SECRET"),
    *("BACKUP_PASSPHRASE", "AWS_SECRET_ACCESS_KEY"),
)
_WITH_A_PASSWORD = ("EMAIL_URL", "IMAP_URL")
# Every stored secret that this process has read, for the log to mask without asking the database.
secrets_seen: set[str] = set()


class Connections:
    """Settings by name. Give it the shop if you have it, which spares a query."""

    def __init__(self, shop: Workshop | None = None, **trying: str) -> None:
        self._shop, self._trying = shop, trying
        secrets_seen.update(secrets_in(trying))

    def __getitem__(self, name: str) -> str:
        return from_environment(name) or self._trying.get(name, self.stored.get(name, ""))

    @cached_property
    def _sealed(self) -> str:
        return (self._shop or Workshop.current()).sealed

    @property
    def stored(self) -> Mapping[str, str]:
        return unseal(self._sealed) or {}

    @property
    def is_unreadable(self) -> bool:
        """The secret key has changed since they were entered."""
        return unseal(self._sealed) is None


def from_environment(name: str) -> str:
    value = str(getattr(settings, name, ""))
    return "" if value == NO_SENDER else value


def secrets_in(values: Mapping[str, str]) -> set[str]:
    typed = [urlsplit(values.get(name, "")).password or "" for name in _WITH_A_PASSWORD]
    return {*typed, *map(unquote, typed), *(values.get(name, "") for name in SECRETS)} - {""}


def secrets_to_mask() -> set[str]:
    given = {name: from_environment(name) for name in (*SECRETS, *_WITH_A_PASSWORD)}
    every = {settings.SECRET_KEY, *secrets_in(given), *secrets_seen.copy()}
    # A slip of a letter or two would be masked inside every word.
    return {each for each in every if len(each) > 5}


def seal(values: Mapping[str, str]) -> str:
    kept = {name: value for name, value in values.items() if value}
    return _cipher(settings.SECRET_KEY).encrypt(json.dumps(kept).encode()).decode() if kept else ""


def unseal(sealed: str) -> Mapping[str, str] | None:
    return _unseal(sealed, settings.SECRET_KEY) if sealed else {}


@lru_cache(maxsize=4)
def _unseal(sealed: str, key: str) -> Mapping[str, str] | None:
    from cryptography.fernet import InvalidToken  # noqa: PLC0415

    try:
        values: dict[str, str] = json.loads(_cipher(key).decrypt(sealed))
    except InvalidToken:
        return None
    secrets_seen.update(secrets_in(values))
    return values


def _cipher(key: str) -> Any:
    # A shop that has stored nothing is spared the library's memory.
    from cryptography.fernet import Fernet  # noqa: PLC0415

    return Fernet(
        urlsafe_b64encode(salted_hmac("connections", "", key, algorithm="sha256").digest())
    )
