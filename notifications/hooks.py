from collections.abc import Callable
from functools import wraps
from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseForbidden
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from cobaltshop.workflows import correspondence, sending
from notifications.transports import sms
from workshop.text import sanitise

View = Callable[[HttpRequest], HttpResponse]


def signed(view: View) -> View:
    @csrf_exempt
    @require_POST
    @wraps(view)
    def check(request: HttpRequest) -> HttpResponse:
        signature = request.headers.get("X-Twilio-Signature", "")
        if not sms.is_signed(request.get_full_path(), request.POST, signature):
            return HttpResponseForbidden("The signature is wrong.", content_type="text/plain")
        return view(request)

    return check


@signed
def status(request: HttpRequest) -> HttpResponse:
    code = _field(request, "ErrorCode", 9)
    sending.hear_status(
        _key(request),
        _field(request, "MessageSid", 64),
        _field(request, "MessageStatus", 30),
        int(code) if code.isdecimal() else None,
        timezone.now(),
    )
    return HttpResponse()


@signed
def inbound(request: HttpRequest) -> HttpResponse:
    correspondence.hear_reply(
        _field(request, "MessageSid", 64),
        _field(request, "From", 32),
        _field(request, "Body", 1600),
        _field(request, "OptOutType", 10),
        timezone.now(),
    )
    return HttpResponse("<Response/>", content_type="text/xml")


def _field(request: HttpRequest, name: str, limit: int) -> str:
    return sanitise(request.POST.get(name, ""))[:limit]


def _key(request: HttpRequest) -> UUID | None:
    try:
        return UUID(request.GET.get("m", ""))
    except ValueError:
        return None
