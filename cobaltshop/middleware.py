from collections.abc import Callable

from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponseBase

View = Callable[[HttpRequest], HttpResponseBase]


class AdminPolicyMiddleware:
    """Unfold needs eval and inline styles. Only the admin is allowed them."""

    def __init__(self, get_response: View) -> None:
        self.strict = get_response
        self.relaxed: View = csp_update(
            {
                "script-src": ["'self'", "'unsafe-eval'"],
                "style-src": ["'self'", "'unsafe-inline'"],
            }
        )(get_response)

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return (self.relaxed if request.path.startswith("/admin/") else self.strict)(request)
