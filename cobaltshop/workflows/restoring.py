"""Making this shop the one in a backup. It is one transaction, so a failure changes nothing."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import (
    DatabaseError,
    DataError,
    IntegrityError,
    transaction,
)
from django.utils.timezone import localtime

from billing.models import Document
from billing.queries import documents
from cobaltshop.backups import archive, schema, sources, tables
from cobaltshop.backups.place import ERASED, Place
from cobaltshop.workflows import backups, privacy
from cobaltshop.workflows.steps.locking import locked, locked_shop
from notifications.services import outbox
from orders.models import File
from orders.services import files
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.connections import Connections
from workshop.errors import Invalid, Refused
from workshop.models import Erasure, SecondPlace, Workshop

T = TypeVar("T")
HELD_BACK = "It was waiting when the backup was made, and may have gone since. Check, then resend."
# A backup from before this could have had no invoice after it that the shop numbered.
_FIRST_WITH_INVOICES = "billing.0001_initial"


@dataclass(frozen=True)
class Restored:
    taken_at: datetime
    held_back: int
    replaced_shop: Path | None
    erased_again: int
    lost_files: int
    passed_over: int
    may_miss_erasures: bool

    @property
    def remarks(self) -> list[str]:
        said = [
            (self.passed_over, "Newer copies that were damaged: {}."),
            (self.replaced_shop, "The shop that was here is in {}."),
            (self.held_back, "Unsent messages held back for staff to check: {}."),
            (self.erased_again, "People who had been erased since, and are erased again: {}."),
            (
                self.may_miss_erasures,
                "Check anyone whom you erased after that. They are back if the record of it had "
                "not reached this backup's second place.",
            ),
            (
                self.lost_files,
                "Photos and files that were missing or damaged, and are left out: {}.",
            ),
        ]
        when = f"{localtime(self.taken_at):%H:%M on %d %B %Y}"
        return [f"Restored the shop as it was at {when}.", *(t.format(n) for n, t in said if n)]


@dataclass(frozen=True)
class _Carried:
    """What the shop that is being replaced knows, and its backup cannot."""

    erasures: set[str]
    connections: Mapping[str, str]
    numbers: dict[str, int]
    shop_id: str | None


def restore(address: str | Path, now: datetime, *, replace: bool = False, **typed: str) -> Restored:
    """`typed` has settings for reaching and opening it, which the restored shop then keeps."""
    given = Connections(_or_else(Workshop.current, Workshop()), **typed)
    with archive.scratch(settings.BACKUP_DIR) as scratch:
        source = sources.find(str(address), given, scratch)
        if schema.unknown_migrations(source.header.migrations):
            raise Invalid({str(address): archive.NEWER_RELEASE_MESSAGE})
        erasures = source.erasures() | _erasures_in_second_place(given)
        with schema.atomic_schema_change():
            _or_else(schema.lock_shop, None)
            replaced_shop, carried = _back_up_before_replacing(replace, now), _carried(given)
            _load(source, str(address))
            schema.migrate_forward()
            lost = _settle(source, carried, typed, now)
            erased = privacy.erase_again(erasures | carried.erasures, Act.of_the_shop(now))
            held_back = outbox.mark_unsent_as_failed(HELD_BACK)
    return Restored(
        source.header.taken_at,
        held_back,
        replaced_shop,
        erased,
        lost,
        source.passed_over,
        may_miss_erasures=replaced_shop is None,
    )


def _or_else(read: Callable[[], T], fallback: T) -> T:
    """The shop that is here may be half upgraded, or have no tables at all."""
    try:
        with transaction.atomic():
            return read()
    except (DatabaseError, Workshop.DoesNotExist):
        return fallback


def _erasures_in_second_place(given: Connections) -> set[str]:
    """If it cannot be reached now, the next hourly copy finds them."""
    with suppress(Refused):
        return Place(given["BACKUP_TO"], given).names(ERASED) if given["BACKUP_TO"] else set()
    return set()


def _back_up_before_replacing(replace: bool, now: datetime) -> Path | None:
    has_data = _or_else(backups.has_data, True)
    if not (has_data and schema.applied_migrations()):
        return None
    if not replace:
        raise Refused("This shop has data, so nothing was restored. Add --replace to overwrite it.")
    if path := _or_else(lambda: backups.back_up_before("replaced", now), None):
        return path
    path = settings.BACKUP_DIR / f"replaced-{now:%Y-%m-%d-%H%M%S}.tables"
    archive.write(path, archive.Header(now, frozenset()), tables.dump_as_found())
    return path


def _carried(given: Connections) -> _Carried:
    def numbers() -> dict[str, int]:
        used = {k: documents.last_number(k, Workshop.current()) for k in Document.Kind.values}
        return {kind: number for kind, number in used.items() if number}

    return _Carried(
        _or_else(lambda: set(Erasure.objects.values_list("key", flat=True)), set()),
        given.stored,
        _or_else(numbers, {}),
        _or_else(SecondPlace.objects.values_list("shop_id", flat=True).first, None),
    )


def _load(source: sources.Source, name: str) -> None:
    models = schema.rebuild(source.header.migrations)
    try:
        tables.load(models, source.tables())
    except (DataError, IntegrityError, ValidationError, KeyError, TypeError, ValueError) as error:
        why = str(error).partition("\n")[0]
        raise Invalid({name: f"Its rows do not fit, so nothing was restored: {why}"}) from None


def _settle(
    source: sources.Source, carried: _Carried, typed: Mapping[str, str], now: datetime
) -> int:
    """Returns the number of files that were lost."""
    header, lost = source.header, source.lost_files
    with locked():
        shop = locked_shop()
        # The settings in use now are the ones that work, whatever they were when it was taken.
        settings_now = {**header.connections, **carried.connections, **typed}
        if settings_now := {name: value for name, value in settings_now.items() if value}:
            workshop_services.store_connections(shop, settings_now)
        if _FIRST_WITH_INVOICES in header.migrations or carried.numbers:
            since = shop.numbers_in_doubt_since or header.taken_at
            used = shop.numbers_used | carried.numbers
            workshop_services.apply_changes(
                shop, {"numbers_in_doubt_since": since, "numbers_used": used}
            )
        if carried.shop_id and not SecondPlace.objects.exists():
            workshop_services.second_place(now)
            workshop_services.update_second_place(shop_id=carried.shop_id)
        workshop_services.update_second_place(tried_at=None, problem="")
        broken = File.objects.filter(content__in=lost)
        count = broken.count()
        files.erase(broken)
        files.forget_thumbnails(lost)
    return count
