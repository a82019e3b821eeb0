"""Signing in: two-factor codes, forgotten passwords and locks."""

import logging
import secrets
import threading
from datetime import datetime

from axes.models import AccessAttempt
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX

from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case_without_replan
from notifications.models import Message
from notifications.services import outbox
from notifications.transports import email
from notifications.transports.errors import TransportError
from orders.models import Event
from orders.services import event_log
from workshop import limits
from workshop import messages as workshop_messages
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Invalid, Refused
from workshop.models import User, Workshop
from workshop.services import sign_ins

log = logging.getLogger(__name__)

TWO_FACTOR_REQUIRED = (
    "The shop requires two-factor sign-in. For a new phone, the owner resets it under Settings."
)


@use_case_without_replan
def turn_on_two_factor(user_id: int, act: Act, *, key: str, code: str, session: str | None) -> None:
    """Every session of theirs but this one ends, because none of those gave a code."""
    user = User.objects.get(pk=user_id)
    if user.has_two_factor:
        raise Invalid({"code": "Two-factor sign-in has just been set up. Reload this page."})
    sign_ins.add_authenticator(user, key, code)
    sign_ins.sign_out([user], but_session=session)
    _record(act, f"{user} set up two-factor sign-in.")


@use_case_without_replan
def turn_off_two_factor(user_id: int, act: Act) -> None:
    if locked_shop().require_two_factor:
        raise Refused(TWO_FACTOR_REQUIRED)
    user = User.objects.get(pk=user_id)
    sign_ins.remove_two_factor(user)
    _record(act, f"{user} turned off two-factor sign-in.")


@use_case_without_replan
def reset_two_factor(user_id: int, act: Act, *, gave_password: bool = False) -> None:
    """For a lost phone, which may still be signed in."""
    user = User.objects.get(pk=user_id)
    if user.username == act.by and not gave_password:
        raise Refused("Resetting your own needs your password. Use your own row's button.")
    sign_ins.remove_two_factor(user)
    sign_ins.sign_out([user])
    _record(act, f"{user}'s two-factor sign-in was reset.")


@use_case_without_replan
def replace_recovery_codes(user_id: int, act: Act) -> None:
    user = User.objects.get(pk=user_id)
    sign_ins.replace_recovery_codes(user)
    _record(act, f"{user} made new recovery codes.")


@use_case_without_replan
def check_code(user_id: int, act: Act, *, code: str) -> str:
    """Returns why the code is refused, if it is. To raise would roll back the count of failures."""
    return sign_ins.why_code_is_refused(User.objects.get(pk=user_id), code, act.now)


@use_case_without_replan
def change_email(user_id: int, act: Act, *, address: str) -> None:
    user = User.objects.get(pk=user_id)
    if workshop_services.apply_changes(user, {"email": address}):
        _record(act, f"{user} changed their email address.")


@use_case_without_replan
def clear_lock(attempt_id: int, act: Act) -> None:
    sign_ins.clear_locks(ip_address=AccessAttempt.objects.get(pk=attempt_id).ip_address)
    _record(act, "A sign-in lock was cleared.")


@use_case_without_replan
def recover_account(username: str, act: Act) -> str:
    """Clears the account's password, second factor and locks. Returns the new password."""
    if (user := User.objects.filter(username=username).first()) is None:
        names = User.objects.order_by("username").values_list("username", flat=True)
        raise Refused(f"There is no account called {username}. There are: {', '.join(names)}.")
    if not user.is_active:
        raise Refused(f"{user}'s account is switched off. An owner can switch it on in Settings.")
    workshop_services.set_password(user, password := secrets.token_urlsafe(12))
    sign_ins.remove_two_factor(user)
    # Their address may be locked by the other names that they tried.
    sign_ins.clear_locks()
    _record(act, f"{user}'s account was recovered, with a new password and no second factor.")
    return password


def send_password_links(address: str, now: datetime) -> None:
    """The email skips the outbox, where sales staff could read it and take over the account."""
    staff = User.objects.filter(email__iexact=address, is_active=True)
    for user in staff.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX):
        if workshop_services.consume_rate_limit(limits.RESETS_PER_ACCOUNT, str(user.pk), now):
            message = Message(channel=Message.Channel.EMAIL, recipient=user.email)
            outbox.write(message, workshop_messages.password_link(Workshop.current(), user), now)
            # To wait for the mail server would show a stranger which addresses are staff's.
            threading.Thread(target=_send, args=[message], name="password-link").start()


def _send(message: Message) -> None:
    try:
        email.send(message)
    except TransportError as error:
        log.error("A link for a new password was not sent. %s", error.why)


@use_case_without_replan
def note_new_password(user_id: int, act: Act, *, address: str) -> None:
    """Their address may be locked by the other names that they tried."""
    sign_ins.clear_locks(ip_address=address)
    _record(act, f"{User.objects.get(pk=user_id)} chose a new password through an emailed link.")


def _record(act: Act, text: str) -> None:
    event_log.record(act, None, Event.Kind.STAFF, text)
