from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

_KEY = OpenApiParameter(
    "Idempotency-Key",
    location="header",
    description="Sent again with the same body, it gets the first answer; with another, 409.",
)
_DETAIL = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
_REFUSALS = {
    "400": ("Bad input. Each key is the dotted path of a field, or `detail`.", {"type": "object"}),
    "401": ("The token is missing, wrong or revoked.", _DETAIL),
    "403": ("The token's role does not allow this.", _DETAIL),
    "404": ("There is no such record.", _DETAIL),
    "409": ("The present state does not allow this, or `version` is stale.", _DETAIL),
    "413": ("The body is too large.", _DETAIL),
    "415": ("The body is not JSON.", _DETAIL),
    "429": ("Too many requests without a token.", _DETAIL),
    "503": ("The database is busy or down, or the disk is full. Try again later.", _DETAIL),
}


class ShopSchema(AutoSchema):
    """Adds the header and the refusals that every route shares."""

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            operation["responses"] |= {
                code: {"description": text, "content": {"application/json": {"schema": schema}}}
                for code, (text, schema) in _REFUSALS.items()
                if self._can_reply(code)
            }
        return operation

    def get_override_parameters(self) -> list[Any]:
        return [_KEY] * (self.method == "POST")

    def _can_reply(self, code: str) -> bool:
        if code in ("409", "413", "415"):
            return self.method != "GET"
        if code == "404":
            return "{" in self.path
        return code != "429" or bool(self.view.throttle_classes)
