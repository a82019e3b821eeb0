"""What happens when a form arrives without the cookie that shows where it came from."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from cobaltshop import kept_forms
from cobaltshop.web.public import is_echoed, page

View = Callable[..., HttpResponse]

MOST_FIELDS = 40
_PUBLIC_FORMS: set[View] = set()


def works_without_cookies(view: View) -> View:
    """Marks a customer's form. It uses no session, so the Origin header is proof enough."""
    _PUBLIC_FORMS.add(view)
    return view


def failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    match, origin = request.resolver_match, request.headers.get("Origin")
    ours = (f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS)
    if match is None or match.func not in _PUBLIC_FORMS:
        # Signing in on another tab changes the cookie, and so spoils the forms that were open.
        if origin in (*ours, None) and kept_forms.keep(request):
            return redirect(request.get_full_path())
        return page(request, "web/not_sent.html", 403)
    if origin in ours:
        return match.func(request, *match.args, **match.kwargs)  # type: ignore[no-any-return]
    typed = [(name, value) for name, value in request.POST.items() if name != "csrfmiddlewaretoken"]
    return page(
        request,
        "web/not_sent.html",
        403,
        typed=[entry for entry in typed if entry[1] and is_echoed(entry[1])][:MOST_FIELDS],
    )
