"""Celery's side of the sweeps. The broker carries only ticks, so losing it loses no work."""

from django.utils import timezone

from cobaltshop.celery import app
from cobaltshop.workflows.sweeps import SWEEPS, run_sweep


@app.task(name="sweep", soft_time_limit=900, time_limit=960)
def sweep(name: str) -> None:
    run_sweep(name, timezone.now())


app.conf.beat_schedule = {
    name: {
        "task": "sweep",
        "args": [name],
        "schedule": job.every_seconds,
        # Ticks that pile up while the workers are away would only repeat one another.
        "options": {"expires": max(job.every_seconds, 30)},
    }
    for name, job in SWEEPS.items()
}
