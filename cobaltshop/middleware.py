import logging
from collections.abc import Callable

from csp.decorators import csp_update
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from cobaltshop.web import errors
from cobaltshop.web.public import may_send_files
from workshop.forms import whole_number

log = logging.getLogger(__name__)
View = Callable[[HttpRequest], HttpResponseBase]


class AdminPolicyMiddleware:
    """The Timeline and the previews of emails need inline styles. Only the admin may have them."""

    def __init__(self, get_response: View) -> None:
        self.admin_root = reverse("admin:index")
        self.strict = get_response
        self.relaxed: View = csp_update({"style-src": ["'self'", "'unsafe-inline'"]})(get_response)

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return (self.relaxed if request.path.startswith(self.admin_root) else self.strict)(request)


class _Resend(HttpResponsePermanentRedirect):
    status_code = 308


class SlashMiddleware(CommonMiddleware):
    """After a 301, clients repeat a POST as a GET, and an order that was never taken looks fine."""

    response_redirect_class = _Resend


class StrangersLimitMiddleware:
    """Refuses a large form from someone who is not signed in, before anything parses it."""

    # This leaves room for the longest config, with most of its characters percent-encoded.
    MOST_BYTES = 300_000
    MOST_BYTES_TO_SIGN_IN = 8_000
    # The API and the webhooks have their own limits, and read no form until they know the sender.
    HAVE_THEIR_OWN = ("/api/", "/hooks/shopify", "/hooks/woocommerce")

    def __init__(self, get_response: View) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        size = whole_number(request.META.get("CONTENT_LENGTH"))
        if size <= self.MOST_BYTES_TO_SIGN_IN or request.path.startswith(self.HAVE_THEIR_OWN):
            return self.get_response(request)
        if request.path.startswith((reverse("admin:login"), reverse("admin:forgot_password"))):
            return errors.too_large(request, self.MOST_BYTES_TO_SIGN_IN)
        if size <= self.MOST_BYTES or may_send_files(request):
            return self.get_response(request)
        if not request.path.startswith(reverse("admin:index")):
            return errors.too_large(request, self.MOST_BYTES)
        if request.user.is_authenticated:
            return self.get_response(request)
        return redirect_to_login(request.path)


class UnavailableMiddleware(MiddlewareMixin):
    """A busy database or a full disk is no bug, and whoever met it should be told to try again."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if response := errors.unavailable(request, error):
            log.error("%s was not answered: %s", request.path, error)
        return response
