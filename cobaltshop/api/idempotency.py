"""A POST that is repeated with its Idempotency-Key gets the first answer, and does nothing."""

import hashlib
import json
from collections.abc import Callable
from functools import partial
from typing import Any

from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from cobaltshop.workflows.submissions import answer_once
from workshop.errors import Invalid
from workshop.models import ApiReply
from workshop.text import clean_line

_ERASED = {
    "detail": "This was done. Its answer was not kept, because someone has been erased since."
}


def key_of(request: Request) -> str:
    try:
        return clean_line(request.headers.get("Idempotency-Key", ""), 255)
    except ValueError as error:
        raise Invalid({"Idempotency-Key": str(error)}) from None


class ShopView(APIView):
    # For a POST that does no harm twice, and is too slow to run under the lock.
    repeats_safely = False

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """The caller's token and role have been checked by the time that a key is looked up."""
        super().initial(request, *args, **kwargs)
        post = getattr(self, "post", None)
        if post and request.method == "POST" and not self.repeats_safely and key_of(request):
            vars(self)["post"] = partial(_once, post)


def _once(post: Callable[..., Response], request: Request, **captured: Any) -> Response:
    def answer() -> tuple[int, Any]:
        response = post(request, **captured)
        return response.status_code, response.data

    key = _hashed([request.user.pk, request.path, key_of(request)])
    reply = answer_once(ApiReply(key, _hashed(request.data), timezone.now()), answer)
    return Response(_ERASED if reply.body is None else reply.body, reply.status)


def _hashed(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
