"""The periodic background jobs. Celery beat and the embedded timer both run this list.

Each asks the database what is due, so running one late, twice or in two places does no harm.
"""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.contrib.sessions.models import Session
from django.db import Error

from cobaltshop import disk
from cobaltshop.import_export import uploads
from cobaltshop.workflows import (
    backups,
    bench,
    calls,
    catching_up,
    checking,
    copies,
    dispatching,
    mail,
    planning,
    privacy,
    sending,
    webshops,
    write_backs,
)
from notifications.models import Message
from workshop import services as workshop_services
from workshop.models import ApiReply, Submission, SweepRun

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sweep:
    run: Callable[..., object]
    every_seconds: int = 60
    # It is scheduled once for each of these, so that one provider never waits for another.
    channels: Sequence[str] = ()


def tidy(now: datetime) -> None:
    workshop_services.delete_expired_tallies(now)
    workshop_services.delete_submissions(until=now - Submission.KEPT_FOR)
    workshop_services.delete_api_replies(until=now - ApiReply.KEPT_FOR)
    uploads.delete_abandoned(now)
    privacy.erase_old_invoices(now)
    privacy.forget_strangers(now)
    Session.objects.filter(expire_date__lt=now).delete()


# Messages come after the shop's own work, so that one pass also sends what the others wrote.
SWEEPS = {
    "webshops": Sweep(webshops.process_inbox, every_seconds=5),
    "mail": Sweep(mail.read_mailbox, every_seconds=30),
    "margins": Sweep(planning.learn_margins),
    "dates": Sweep(planning.refresh_dates),
    "benches": Sweep(bench.judge_running_tests),
    "stress_tests": Sweep(checking.remind_builders),
    "parcels": Sweep(dispatching.chase_parcels),
    "calls": Sweep(calls.send_digest),
    "tidy": Sweep(tidy),
    "receipts": Sweep(sending.fetch_missing_receipts),
    "messages": Sweep(sending.send_due, every_seconds=5, channels=Message.Channel.values),
    "write_backs": Sweep(write_backs.write_due, every_seconds=15),
    "catching_up": Sweep(catching_up.catch_up),
    "backup": Sweep(backups.back_up_daily),
    "copies": Sweep(copies.copy_if_due),
}


def schedule() -> list[tuple[str, str]]:
    """Each sweep's name, with the channel to run it for. That is empty for most."""
    return [(name, channel) for name, job in SWEEPS.items() for channel in job.channels or [""]]


def run_sweep(name: str, now: datetime, channel: str = "") -> bool:
    """A sweep that fails is logged and shown as stopped, and does not affect the others."""
    try:
        SWEEPS[name].run(now, *filter(None, [channel]))
        workshop_services.record_sweep(name, now)
    except Exception as error:
        log.exception("The %s sweep failed", name)
        disk.note_if_full(error)
        _ensure_sweep_row(name, now)
        return False
    return True


def _ensure_sweep_row(name: str, now: datetime) -> None:
    """A sweep that has never once worked needs a row too, or it would never look overdue."""
    with suppress(Error):
        if not SweepRun.objects.filter(name=name).exists():
            workshop_services.record_sweep(name, now)
