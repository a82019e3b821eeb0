import sqlite3
import sys
from contextlib import suppress

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from cobaltshop import disk
from cobaltshop.web.public import page


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "Not found."}, status=404)
    return page(request, "web/not_found.html", 404)


def server_error(request: HttpRequest) -> HttpResponse:
    if (error := sys.exception()) and (response := unavailable(request, error)):
        return response
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "Something went wrong. Try again in a minute."}, status=500)
    return defaults.server_error(request)


def unavailable(request: HttpRequest, error: BaseException) -> HttpResponse | None:
    """A 503 for an error that is the database's or the disk's. It reads nothing from either."""
    if disk.note_if_full(error):
        why = "The shop's disk is full, so nothing was saved. Try again once there is room."
    elif _is_busy(error):
        why = "The shop is busy with other work, so nothing was saved. Try again in a minute."
    elif isinstance(error, OperationalError | InterfaceError):
        why = "The shop cannot use its database. Try again in a minute."
    else:
        return None
    if request.path.startswith(("/api/", "/hooks/")):
        response: HttpResponse = JsonResponse({"detail": why}, status=503)
    else:
        shown = {"why": why, "typed": _typed(request)}
        response = HttpResponse(render_to_string("503.html", shown), status=503)
    response["Retry-After"] = 30
    return response


def _is_busy(error: BaseException) -> bool:
    cause = error.__cause__
    # The low byte of SQLite's code is its kind, and 55P03 is PostgreSQL's lock timeout.
    is_locked = getattr(cause, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
    return is_locked or getattr(cause, "sqlstate", None) == "55P03"


def _typed(request: HttpRequest) -> list[tuple[str, str]]:
    """What was posted, so that it can be sent again. Passwords and files must be given afresh."""
    with suppress(OSError):
        if not request.FILES and not any("password" in name for name in request.POST):
            return [(name, value) for name, values in request.POST.lists() for value in values]
    return []


def too_large(request: HttpRequest, limit: int) -> HttpResponse:
    return page(request, "web/too_large.html", 413, limit=limit)
