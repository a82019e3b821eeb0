"""WooCommerce's REST API: signing in, and its errors."""

from contextlib import suppress
from typing import Any

from shipping.webshops.transport import Redirected, Reply, Transport
from shipping.webshops.values import WebshopError

# A site with plain permalinks has only the second.
_USUAL, _PLAIN = "/wp-json/wc/v3/", "/index.php?rest_route=/wc/v3/"


class NoRoute(WebshopError):
    """WordPress answered, but has nothing at that address."""


class RestApi:
    def __init__(self, url: str, key: str, secret: str) -> None:
        self.http = Transport("WooCommerce", url, key, secret)
        self._root = ""
        self._sign_ins: list[dict[str, Any]] = [
            {"auth": (key, secret)},
            # Some hosts drop the Authorization header before WordPress sees it.
            {"params": {"consumer_key": key, "consumer_secret": secret}},
        ]

    def get(self, path: str, shape: type | tuple[type, ...], **query: object) -> Any:
        if not isinstance(answer := self._call("GET", path, query), shape):
            raise self.http.unreadable(is_write=False)
        return answer

    def write(self, method: str, path: str, body: dict[str, Any] | None = None) -> None:
        answer = self._call(method, path, body)
        # A firewall's page or a PHP warning can come with HTTP 200, and proves nothing.
        if not isinstance(answer, dict) or not answer:
            raise self.http.unreadable(is_write=True)

    def _call(self, method: str, path: str, body: dict[str, Any] | None) -> Any:
        if self._root or method != "GET":
            status, answer = self._send(method, (self._root or _USUAL) + path, body)
        else:
            status, answer = self._find_root(path, body)
        if status < 400:
            return answer
        error = answer if isinstance(answer, dict) else {}
        if error.get("code") == "rest_no_route":
            why = "WooCommerce's API is not at that address. Check the settings."
            raise NoRoute(why, is_permanent=True)
        if status in (401, 403):
            raise self.http.refused(
                "check the key and secret, that they have Read/Write permission, and that no "
                "firewall is in the way"
            )
        if str(error.get("code")).endswith("order_invalid_id"):
            raise WebshopError("WooCommerce cannot find the order.", is_permanent=True)
        raise self.http.refused(error.get("message") or f"HTTP {status}. Check the shop's address")

    def _find_root(self, path: str, query: dict[str, Any] | None) -> Reply:
        """With plain permalinks, the usual address gives an error page or the home page."""
        with suppress(Redirected):
            reply = self._send("GET", _USUAL + path, query)
            if reply.body is not None or reply.status not in (200, 404):
                self._root = _USUAL
                return reply
        if (reply := self._send("GET", _PLAIN + path, query)).body is not None:
            self._root = _PLAIN
        return reply

    def _send(self, method: str, path: str, body: dict[str, Any] | None) -> Reply:
        for sign_in in self._sign_ins:
            is_write = method != "GET"
            # A read has its fields in the address.
            query = {"params": sign_in.get("params", {}) | (body or {})}
            options = sign_in | ({"json": body} if is_write else query)
            reply = self.http.send(method, path, is_write=is_write, **options)
            if reply.status != 401:
                break
        return reply


def meta(resource: dict[str, Any]) -> dict[str, Any]:
    return {entry["key"]: entry["value"] for entry in resource["meta_data"]}


def meta_data(values: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"key": key, "value": value} for key, value in values.items()]
