import hashlib
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.utils.crypto import salted_hmac

from workshop import connections, text
from workshop.emails import parse_email
from workshop.errors import Invalid, Refused, Stale
from workshop.limits import Limit
from workshop.models import (
    ApiReply,
    Blob,
    Erasure,
    Logo,
    Role,
    SecondPlace,
    SheetAnswers,
    Submission,
    SweepRun,
    Tally,
    TimeOff,
    User,
    Versioned,
    Workshop,
)
from workshop.phones import is_uk_mobile, parse_phone
from workshop.prepared import Prepared
from workshop.sheets.answers import Answers

_LOCKED_SHOP = Prepared(Workshop.objects.select_for_update().filter(pk=1))


def lock() -> Workshop:
    """Waits for every other change to the shop. Call it first in a transaction, then read."""
    return _LOCKED_SHOP.get()


def refuse_if_stale(record: Versioned, seen: int | None) -> None:
    if seen is not None and seen != record.version:
        raise Stale(
            "Someone changed this after you opened it, so nothing was saved. "
            "Look at it again, then repeat what you did."
        )


def start_edit(record: Versioned, seen: int | None) -> None:
    """Raises the record's version. Refuses if it has changed since the person saw it."""
    refuse_if_stale(record, seen)
    record.version += 1
    record.save(update_fields=["version"])


def apply_changes(record: models.Model, changes: Mapping[str, object]) -> list[str]:
    """Validates and saves a plain edit. Returns the labels of the fields that changed."""
    was = {name: getattr(record, name) for name in changes}
    for name in (name for name in changes if changes[name] != was[name]):
        setattr(record, name, _cleaned(record, name, changes[name]))
    try:
        # One after the other, so that a model's own rules can rely on sound fields.
        record.clean_fields()
        record.clean()
        record.validate_unique()
    except ValidationError as error:
        raise Invalid({name: " ".join(why) for name, why in error.message_dict.items()}) from None
    record.save()
    labels = {field.name: str(field.verbose_name) for field in record._meta.concrete_fields}
    return [labels[name] for name in changes if getattr(record, name) != was[name]]


def _cleaned(record: models.Model, name: str, value: object) -> object:
    if not isinstance(value, str) or not value:
        return value
    try:
        if name.endswith("email"):
            return parse_email(value)
        if isinstance(record._meta.get_field(name), models.TextField):
            return text.clean_multiline(value, 4000)
        value = text.clean_line(value, 254)
        if name.endswith("mobile") and not is_uk_mobile(parse_phone(value)):
            raise ValueError("Texts can go only to a UK mobile, such as 07700 900123.")
        return parse_phone(value) if name.endswith(("phone", "mobile")) else value
    except ValueError as error:
        raise Invalid({name: str(error)}) from None


def store_learned_margins(shop: Workshop, margins: Mapping[str, object]) -> None:
    shop.learned_margins = margins
    shop.save(update_fields=["learned_margins"])


def remember_answers(kind: str, answers: Answers) -> None:
    fields = {"columns": answers.columns, "words": answers.words}
    if answers != SheetAnswers.remembered(kind):
        SheetAnswers.objects.update_or_create(kind=kind, defaults=fields)


def remove_time_off(time_off: TimeOff) -> None:
    time_off.delete()


def get_or_create_user(username: str, role: Role) -> User:
    user = User.objects.filter(username=username).first()
    if user is None:
        user = User()
        user.set_unusable_password()
        apply_changes(user, {"username": username, "role": role})
    elif user.role != role:
        raise Refused(f"{username} has the role {user.role}. Change it under Staff in the admin.")
    elif not user.is_active:
        raise Refused(f"{username}'s account is switched off.")
    return user


def set_password(user: User, password: str) -> None:
    user.set_password(password)
    user.save(update_fields=["password"])


def record_sweep(name: str, now: datetime) -> None:
    SweepRun.objects.bulk_create(
        [SweepRun(name=name, finished_at=now)],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["finished_at"],
    )


@transaction.atomic
def consume_rate_limit(limit: Limit, who: str, now: datetime) -> bool:
    """Counts one use, and says whether it was within the limit."""
    # Hashed, so that the table is no record of who visited.
    key = salted_hmac(limit.name, who, algorithm="sha256").hexdigest()
    Tally.objects.bulk_create([Tally(key=key, expires_at=now)], ignore_conflicts=True)
    tally = Tally.objects.filter(key=key)
    tally.filter(expires_at__lte=now).update(count=0, expires_at=now + limit.per)
    return bool(tally.filter(count__lt=limit.times).update(count=models.F("count") + 1))


def delete_expired_tallies(now: datetime) -> None:
    Tally.objects.filter(expires_at__lte=now).delete()


def record_submission(submission: Submission) -> None:
    submission.save(force_insert=True)


def delete_submissions(until: datetime) -> None:
    Submission.objects.filter(at__lte=until).delete()


def set_logo(png: bytes) -> None:
    Logo.objects.update_or_create(pk=1, defaults={"png": png})


def store_blob(data: bytes) -> str:
    digest = hashlib.sha256(data).hexdigest()
    if not Blob.objects.filter(pk=digest).exists():
        Blob.objects.create(digest=digest, data=data)
    return digest


def delete_unused_blobs(digests: Iterable[str | None]) -> None:
    for blob in Blob.objects.filter(pk__in=set(digests)).only("pk"):
        with suppress(models.ProtectedError):
            blob.delete()


def store_connections(shop: Workshop, changes: Mapping[str, str]) -> None:
    shop.sealed = connections.seal({**connections.Connections(shop).stored, **changes})
    shop.save(update_fields=["sealed"])


def record_erasures(keys: Iterable[str]) -> None:
    Erasure.objects.bulk_create([Erasure(key=key) for key in keys], 500, ignore_conflicts=True)


def update_second_place(**fields: object) -> None:
    SecondPlace.objects.filter(pk=1).update(**fields)


def second_place(now: datetime) -> SecondPlace:
    fresh = {"shop_id": secrets.token_hex(4), "since": now}
    return SecondPlace.objects.get_or_create(fresh, pk=1)[0]


def record_api_reply(reply: ApiReply) -> None:
    reply.save(force_insert=True)


def delete_api_replies(until: datetime) -> None:
    ApiReply.objects.filter(at__lte=until).delete()


def blank_api_replies() -> None:
    """They may name someone who has been erased. A repeat still does nothing."""
    ApiReply.objects.update(body=None)
