"""HTTP requests to a web shop, with every failure turned into a sentence for staff."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import requests

from shipping.webshops.values import WebshopError

TIMEOUT_SECONDS = (5.0, 15.0)


class Reply(NamedTuple):
    """The body is None if it was not JSON."""

    status: int
    body: Any


class Redirected(WebshopError):
    """A redirect is never followed, because the credentials would go with it."""


class Transport:
    def __init__(self, shop: str, url: str, *secrets: str) -> None:
        self.shop, self.url, self.secrets = shop, url.rstrip("/"), secrets

    def send(self, method: str, path: str, *, is_write: bool, **options: Any) -> Reply:
        """Returns a success or a refusal, and raises for anything else."""
        # The errors of `requests` quote the URL, which can hold a secret, so none is chained.
        try:
            response = requests.request(
                method, self.url + path, timeout=TIMEOUT_SECONDS, allow_redirects=False, **options
            )
        except ValueError:
            why = f"The address or credentials for {self.shop} are mistyped. Check the settings."
            raise WebshopError(why, is_permanent=True) from None
        except requests.RequestException:
            why = f"{self.shop} could not be reached, or did not answer."
            raise WebshopError(why, is_unclear=is_write) from None
        status = response.status_code
        if 300 <= status < 400:
            why = f"{self.shop} redirects to another address. Put that one in the settings."
            raise Redirected(why, is_permanent=True)
        if status == 429:
            wait = re.fullmatch(r"\d{1,5}(\.\d+)?", response.headers.get("Retry-After", ""))
            raise self.throttled(float(wait[0]) if wait else None)
        if status >= 500 or status == 408:
            raise WebshopError(f"{self.shop} had a fault (HTTP {status}).", is_unclear=is_write)
        try:
            return Reply(status, json.loads(response.content))
        except ValueError:
            return Reply(status, None)

    @contextmanager
    def reading(self, *, is_write: bool = False) -> Iterator[None]:
        """Reports a reply that turns out not to have its documented shape."""
        try:
            yield
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise self.unreadable(is_write=is_write) from error

    def unreadable(self, *, is_write: bool) -> WebshopError:
        why = f"{self.shop} sent an answer that could not be read."
        return WebshopError(why, is_unclear=is_write)

    def throttled(self, seconds: float | None) -> WebshopError:
        return WebshopError(f"{self.shop} asked for fewer requests.", retry_after=seconds)

    def refused(self, reason: object) -> WebshopError:
        """The reason is in the web shop's own words, which could repeat what it was sent."""
        words = re.sub(r"\?\S+", "", str(reason))
        for secret in filter(None, self.secrets):
            words = words.replace(secret, "(hidden)")
        words = " ".join(words.split())[:300].rstrip(".")
        return WebshopError(f"{self.shop} refused the request: {words}.", is_permanent=True)
