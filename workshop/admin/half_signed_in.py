"""Someone who has given their password and has yet to give a code.

They are not signed in until they have, so no page has to check for a second factor.
"""

from datetime import timedelta

from django.contrib import auth
from django.http import HttpRequest
from django.utils import timezone

from workshop.models import User

WAITS_FOR = timedelta(minutes=15)
_KEY = "half_signed_in"


def begin(request: HttpRequest, user: User, next_page: str) -> None:
    # A session id that someone else planted must not inherit the right to enter a code.
    request.session.cycle_key()
    until = (timezone.now() + WAITS_FOR).timestamp()
    request.session[_KEY] = [user.pk, user.get_session_auth_hash(), until, next_page]


def user(request: HttpRequest) -> User | None:
    """None if they took too long, or if their password or account has changed meanwhile."""
    user_id, password_hash, until, _ = request.session.get(_KEY, [None, "", 0, ""])
    if timezone.now().timestamp() > until:
        return None
    found = User.objects.filter(pk=user_id, is_active=True).first()
    return found if found and found.get_session_auth_hash() == password_hash else None


def finish(request: HttpRequest, user: User) -> str:
    """Signs them in, and returns the page that they were going to."""
    next_page: str = request.session.pop(_KEY)[-1]
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
    return next_page
