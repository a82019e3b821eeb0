from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from cobaltshop.backups import schema
from cobaltshop.management.base import ShopCommand
from cobaltshop.workflows.backups import back_up


class Command(ShopCommand):
    help = "Writes everything to one file. The shop may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def prepare(self) -> None:
        # A backup taken for the sake of an upgrade must not be what starts that upgrade.
        if not schema.applied():
            super().prepare()

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        back_up(file, self.act.now)
        self.stdout.write(f"Backed up to {file} ({file.stat().st_size:,} bytes).")
