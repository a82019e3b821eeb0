"""The shop's own settings, calendar, catalogue and staff."""

import secrets
from collections.abc import Mapping

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction
from knox.models import AuthToken

from builds.models import PassMarks
from cobaltshop.workflows.planning import replan
from orders import services as orders
from orders.models import Machine
from workshop import services as workshop
from workshop.acts import Act
from workshop.models import Role, TimeOff, User


@transaction.atomic
def change_settings(act: Act, *, changes: Mapping[str, object]) -> None:
    shop = workshop.lock()
    workshop.claim(shop, act.version)
    if changed := workshop.edit(shop, changes):
        orders.log(act, None, "settings", f"Settings changed: {', '.join(changed)}.")
    replan(shop, act.now)


@transaction.atomic
def change_pass_marks(act: Act, *, changes: Mapping[str, object]) -> None:
    """They apply at once, to tests under way too."""
    workshop.claim(workshop.lock(), act.version)
    if changed := workshop.edit(PassMarks.current(), changes):
        orders.log(act, None, "settings", f"Test thresholds changed: {', '.join(changed)}.")


@transaction.atomic
def add_time_off(act: Act, *, changes: Mapping[str, object]) -> None:
    shop, time_off = workshop.lock(), TimeOff()
    workshop.edit(time_off, changes)
    orders.log(act, None, "time_off", f"Added: {time_off}.")
    replan(shop, act.now)


@transaction.atomic
def remove_time_off(time_off_id: int, act: Act) -> None:
    shop, time_off = workshop.lock(), TimeOff.objects.get(pk=time_off_id)
    orders.log(act, None, "time_off", f"Removed: {time_off}.")
    workshop.remove_time_off(time_off)
    replan(shop, act.now)


@transaction.atomic
def change_machine(machine_id: int, act: Act, *, changes: Mapping[str, object]) -> None:
    """Orders keep the price and the assessment that they were given."""
    workshop.lock()
    machine = Machine.objects.get(pk=machine_id)
    workshop.claim(machine, act.version)
    if changed := workshop.edit(machine, changes):
        orders.log(act, None, "catalogue", f"{machine} changed: {', '.join(changed)}.")


@transaction.atomic
def create_first_owner() -> tuple[str, str] | None:
    """A name and a new password, unless an owner can already sign in."""
    workshop.lock()
    owners = User.objects.filter(role=Role.OWNER, is_active=True)
    if owners.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists():
        return None
    others = User.objects.exclude(role=Role.OWNER, is_active=True)
    taken = others.filter(username="owner").exists()
    name = f"owner-{secrets.token_hex(2)}" if taken else "owner"
    password = secrets.token_urlsafe(12)
    open_account(name, Role.OWNER, password)
    return name, password


@transaction.atomic
def open_account(username: str, role: Role, password: str) -> None:
    workshop.set_password(workshop.enrol(username, role), password)


def note_staff_change(user: User, what: str, act: Act) -> None:
    """Django's own forms edit staff, for the sake of their password handling."""
    orders.log(act, None, "staff", f"{user} ({user.role}) {what}.")


@transaction.atomic
def issue_token(username: str, role: Role, act: Act) -> str:
    """Only a hash is stored, so this is the one time that the token can be read."""
    workshop.lock()
    _, token = AuthToken.objects.create(workshop.enrol(username, role))
    orders.log(act, None, "token", f"API token issued to {username}.")
    return str(token)


@transaction.atomic
def revoke_token(digest: str, act: Act) -> None:
    token = AuthToken.objects.get(pk=digest)
    orders.log(act, None, "token", f"API token of {token.user} revoked.")
    token.delete()
