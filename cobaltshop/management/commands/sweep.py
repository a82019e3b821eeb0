from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from cobaltshop.management.base import ShopCommand
from cobaltshop.workflows.sweeps import SWEEPS, run_sweep


class Command(ShopCommand):
    help = "Runs every sweep once."

    def handle(self, *args: Any, **options: Any) -> None:
        if failed := [name for name in SWEEPS if not run_sweep(name, timezone.now())]:
            raise CommandError(f"These sweeps failed: {', '.join(failed)}.")
