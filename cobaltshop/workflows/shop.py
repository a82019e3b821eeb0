"""The shop's own settings, calendar and staff."""

import secrets
from collections.abc import Mapping
from datetime import timedelta
from functools import partial

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from knox.models import AuthToken

from billing.models import Document
from builds.delays import Cause
from builds.models import PassMarks
from cobaltshop.workflows.steps.locking import current_changes, locked_shop
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from notifications.services import calls
from orders.models import Event, Order
from orders.queries.webshop_orders import open_web_orders_without_workload
from orders.services import event_log
from sizing import services as sizing_services
from sizing.adviser import renamed
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.errors import Invalid
from workshop.models import Role, TimeOff, User
from workshop.services import sign_ins

# Days off may be entered late, but an older date is a typing mistake.
LONGEST_AGO = timedelta(days=30)


@use_case
def change_settings(act: Act, *, changes: Mapping[str, object]) -> None:
    shop = locked_shop()
    workshop_services.start_edit(shop, act.version)
    current_changes().cause_of_delay = Cause.LESS_CAPACITY
    required_payment, adviser = shop.require_payment, shop.adviser
    is_renumbering = changes.get("first_invoice_number") not in (None, shop.first_invoice_number)
    if is_renumbering and Document.objects.filter(kind=Document.Kind.INVOICE).exists():
        raise Invalid(
            {"first_invoice_number": "An invoice has been issued, and numbers cannot jump."}
        )
    if changed := workshop_services.apply_changes(shop, changes):
        event_log.record(act, None, Event.Kind.SETTINGS, f"Settings changed: {', '.join(changed)}.")
    if shop.adviser != adviser:
        sizing_services.rename_adviser(shop.adviser)
        calls.reword_scripts(partial(renamed, name=shop.adviser))
    if "guide_only" in changes:
        workshop_services.apply_changes(shop, {"sizing_chosen": True})
    if changes.get("require_two_factor"):
        sign_ins.sign_out([user for user in User.objects.all() if not user.has_two_factor])
    if "call_web_orders_without_workload" in changes:
        current_changes().edited_order_ids.update(open_web_orders_without_workload())
    if required_payment != shop.require_payment:
        unpaid = Order.objects.filter(status=Order.Status.CONFIRMED, paid_at=None)
        current_changes().edited_order_ids.update(unpaid.values_list("pk", flat=True))


@use_case_without_replan
def change_logo(act: Act, *, png: bytes) -> None:
    """With no picture, papers carry the shop's name. Those already issued stay as they are."""
    workshop_services.set_logo(png)
    event_log.record(act, None, Event.Kind.SETTINGS, "Logo changed." if png else "Logo removed.")


@use_case_without_replan
def change_connection(act: Act, *, title: str, changes: Mapping[str, str]) -> None:
    workshop_services.store_connections(locked_shop(), changes)
    if any(name.startswith(("BACKUP_", "AWS_")) for name in changes):
        workshop_services.update_second_place(tried_at=None)
    event_log.record(act, None, Event.Kind.SETTINGS, f"Settings changed: {title.lower()}.")


@use_case_without_replan
def change_paragraphs(act: Act, *, paragraphs: Mapping[str, str]) -> None:
    workshop_services.start_edit(shop := locked_shop(), act.version)
    kept = {kind: words for kind, words in paragraphs.items() if words}
    if workshop_services.apply_changes(shop, {"paragraphs": kept}):
        event_log.record(act, None, Event.Kind.SETTINGS, "Settings changed: words in emails.")


@use_case_without_replan
def settle_numbers(act: Act, *, last_used: Mapping[str, int]) -> None:
    """After a restore. The next document of each kind follows the number that is given here."""
    changes = {"numbers_in_doubt_since": None, "numbers_used": dict(last_used)}
    workshop_services.apply_changes(locked_shop(), changes)
    used = ", ".join(f"{Document.Kind(kind).label.lower()} {n}" for kind, n in last_used.items())
    event_log.record(
        act, None, Event.Kind.SETTINGS, f"Last numbers used before the restore: {used}."
    )


@use_case_without_replan
def skip_step(act: Act, *, step: str) -> None:
    """Takes a step of setting up off Today."""
    shop = locked_shop()
    workshop_services.apply_changes(shop, {"skipped_steps": sorted({*shop.skipped_steps, step})})


@use_case_without_replan
def change_pass_marks(act: Act, *, changes: Mapping[str, object]) -> None:
    """They apply at once, to tests under way too."""
    workshop_services.start_edit(locked_shop(), act.version)
    if changed := workshop_services.apply_changes(PassMarks.current(), changes):
        event_log.record(
            act, None, Event.Kind.SETTINGS, f"Test thresholds changed: {', '.join(changed)}."
        )


@use_case
def add_time_off(act: Act, *, changes: Mapping[str, object]) -> None:
    time_off = TimeOff()
    workshop_services.apply_changes(time_off, changes)
    if time_off.last_date < local_date(act.now) - LONGEST_AGO:
        why = f"That is more than {LONGEST_AGO.days} days ago. Check the year."
        raise Invalid({"last_date": why})
    _set_cause_of_delay(time_off)
    event_log.record(act, None, Event.Kind.TIME_OFF, f"Added: {time_off}.")


@use_case
def remove_time_off(time_off_id: int, act: Act) -> None:
    time_off = TimeOff.objects.get(pk=time_off_id)
    event_log.record(act, None, Event.Kind.TIME_OFF, f"Removed: {time_off}.")
    workshop_services.remove_time_off(time_off)
    _set_cause_of_delay(time_off)


def _set_cause_of_delay(time_off: TimeOff) -> None:
    current_changes().cause_of_delay = Cause.CLOSED if time_off.whole_shop else Cause.LESS_CAPACITY


@use_case_without_replan
def create_first_owner() -> tuple[str, str] | None:
    """A name and a new password, unless an owner can already sign in."""
    owners = User.objects.filter(role=Role.OWNER, is_active=True)
    if owners.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists():
        return None
    others = User.objects.exclude(role=Role.OWNER, is_active=True)
    taken = others.filter(username="owner").exists()
    name = f"owner-{secrets.token_hex(2)}" if taken else "owner"
    password = secrets.token_urlsafe(12)
    open_account(name, Role.OWNER, password)
    return name, password


@use_case_without_replan
def open_account(username: str, role: Role, password: str) -> None:
    workshop_services.set_password(workshop_services.get_or_create_user(username, role), password)


@use_case_without_replan
def note_staff_change(user: User, what: str, act: Act) -> None:
    """Django's own forms edit staff, for the sake of their password handling."""
    event_log.record(act, None, Event.Kind.STAFF, f"{user} ({user.role}) {what}.")


@use_case_without_replan
def issue_token(username: str, role: Role, act: Act) -> str:
    """Only a hash is stored, so this is the one time that the token can be read."""
    _, token = AuthToken.objects.create(workshop_services.get_or_create_user(username, role))
    event_log.record(act, None, Event.Kind.TOKEN, f"API token issued to {username}.")
    return str(token)


@use_case_without_replan
def revoke_token(digest: str, act: Act) -> None:
    token = AuthToken.objects.get(pk=digest)
    event_log.record(act, None, Event.Kind.TOKEN, f"API token of {token.user} revoked.")
    token.delete()
