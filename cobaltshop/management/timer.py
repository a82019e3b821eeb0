"""Embedded mode's stand-in for Celery beat."""

import threading
import time

from django.db import close_old_connections
from django.utils import timezone

from cobaltshop.workflows.sweeps import SWEEPS, run_sweep


def start_sweeps() -> None:
    # A thread each, so that a slow mail server or a long backup delays nothing else.
    for name in SWEEPS:
        threading.Thread(target=_repeat, args=[name], name=f"sweep-{name}", daemon=True).start()


def _repeat(name: str) -> None:
    while True:
        run_sweep(name, timezone.now())
        close_old_connections()
        time.sleep(SWEEPS[name].every_seconds)
