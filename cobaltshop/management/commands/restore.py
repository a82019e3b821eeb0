from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.timezone import localtime

from cobaltshop.management.base import ShopCommand
from cobaltshop.workflows.backups import restore


class Command(ShopCommand):
    help = "Makes this shop the one in a backup. If anything goes wrong, nothing changes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace",
            "--force",
            action="store_true",
            help="Overwrite a shop that has data, after backing it up.",
        )

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        done = restore(file, self.act.now, replace=replace)
        self.stdout.write(
            f"Restored the shop as it was at {localtime(done.taken_at):%H:%M on %d %B %Y}."
        )
        if done.replaced_shop:
            self.stdout.write(f"The shop that was here is in {done.replaced_shop}.")
        if done.held_back:
            self.stdout.write(f"Unsent messages held back for staff to check: {done.held_back}.")
