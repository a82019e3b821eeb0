"""Writes what decides who may sign in: authenticators, recovery codes, locks and sessions."""

import re
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from axes.models import AccessAttempt
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from workshop.errors import Invalid
from workshop.models import User

RECOVERY_CODES = 10


def add_authenticator(user: User, key: str, code: str) -> None:
    """The code shows that the app has the key, so that nobody locks themselves out."""
    device = TOTPDevice.objects.create(user=user, name="Authenticator app", key=key)
    if not device.verify_token(_tidied(code)):
        raise Invalid(
            {"code": "That is not the app's code. Check that the phone's clock is right."}
        )
    replace_recovery_codes(user)


def replace_recovery_codes(user: User) -> None:
    StaticDevice.objects.filter(user=user).delete()
    device = StaticDevice.objects.create(user=user, name="Recovery codes")
    StaticToken.objects.bulk_create(
        StaticToken(device=device, token=StaticToken.random_token()) for _ in range(RECOVERY_CODES)
    )


def remove_two_factor(user: User) -> None:
    for kind in (TOTPDevice, StaticDevice):
        kind.objects.filter(user=user).delete()


def why_code_is_refused(user: User, typed: str, now: datetime) -> str:
    """Returns an empty string for a right code, which is then used up.

    Each wrong one doubles the wait before the next may be tried.
    """
    code = _tidied(typed)
    kind = TOTPDevice if re.fullmatch(r"[0-9]{6}", code) else StaticDevice
    device = kind.objects.filter(user=user).first()
    if device and not (verdict := device.verify_is_allowed())[0]:
        seconds = (verdict[1]["locked_until"] - now) // timedelta(seconds=1) + 1
        wait = (
            f"{seconds // 60} minutes"
            if seconds > 120
            else f"{seconds} second{'s' * (seconds > 1)}"
        )
        return f"After a wrong code you have to wait. Try again in {wait}."
    if device and device.verify_token(code):
        return ""
    instead = "Wait for the app's next one" if kind is TOTPDevice else "Try another"
    return f"That code is wrong, or has been used. {instead}."


def _tidied(code: str) -> str:
    return re.sub(r"[\s-]", "", code).lower()


def clear_locks(**which: str) -> None:
    """Forgets the wrong passwords for a `username`, or from an `ip_address`."""
    AccessAttempt.objects.filter(**which).delete()


def clear_locks_on_new_password(instance: User, **kwargs: Any) -> None:
    """A signal's receiver, because Django's own forms and commands set passwords too."""
    if getattr(instance, "_password", None) is not None:
        clear_locks(username=instance.username)


def sign_out(users: Collection[User], but_session: str | None = None) -> None:
    ids = {str(user.pk) for user in users}
    sessions = Session.objects.exclude(pk=but_session or "").iterator()
    theirs = [each.pk for each in sessions if each.get_decoded().get(SESSION_KEY) in ids]
    Session.objects.filter(pk__in=theirs).delete()
