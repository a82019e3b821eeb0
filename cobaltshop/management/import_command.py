"""What the two import commands share."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import rich.progress
from django.core.management import CommandError
from rich.console import Console

from cobaltshop.import_export.options import ImportOptions
from cobaltshop.import_export.results import ImportResult
from cobaltshop.management.base import ShopCommand
from workshop.acts import Act
from workshop.sheets.answers import Answers
from workshop.sheets.grids import MAX_FILE_BYTES, BadFile, Progress
from workshop.sheets.tables import ReadOptions
from workshop.text import sanitise

Importer = Callable[[bytes, Act, ImportOptions, Progress], ImportResult]
PROGRESS_EVERY_ROWS = 1000


class ImportCommand(ShopCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="CSV or XLSX")
        parser.add_argument("--dry-run", action="store_true", help="check it, and store nothing")
        parser.add_argument("--notify", action="store_true", help="tell customers their dates")
        parser.add_argument("--sheet", default="", help="which sheet of a workbook")
        parser.add_argument("--encoding", default="", help="of a CSV file, such as mac-roman")
        parser.add_argument("--mapping", type=Path, help="JSON: what its columns and words mean")

    def run(self, importer: Importer, options: dict[str, Any]) -> ImportResult:
        read_options = ReadOptions(
            options["sheet"], options["encoding"], options.get("month_first", False)
        )
        flags = {
            name: options.get(name, False)
            for name in ("dry_run", "confirm", "notify", "history", "advised")
        }
        import_options = ImportOptions(read_options, **flags, answers=_answers(options["mapping"]))
        with self.progress_display() as progress:
            return importer(_contents(Path(options["file"])), self.act, import_options, progress)

    def report(self, outcome: ImportResult, *, on_stdout: bool = True) -> None:
        """A message can quote a cell, and so must not carry its control codes to the terminal."""
        issues = outcome.issues
        for text in filter(None, [outcome.how_read, *issues.warnings, *issues.problems]):
            self.stderr.write(sanitise(str(text)), style_func=str)
        if outcome.issues.problems:
            raise CommandError(outcome.summary)
        (self.stdout if on_stdout else self.stderr).write(outcome.summary, style_func=str)

    @contextmanager
    def progress_display(self) -> Iterator[Progress]:
        if not sys.stderr.isatty():
            yield self.log_progress
            return
        with rich.progress.Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Reading the file", total=None)
            yield lambda step, done, total: bar.update(
                task, description=step, completed=done, total=total or 1
            )

    def log_progress(self, step: str, done: int, total: int) -> None:
        if done and done % PROGRESS_EVERY_ROWS == 0:
            self.stderr.write(f"{step}: {done:,} of {total:,}", style_func=str)


def _answers(path: Path | None) -> Answers:
    try:
        return Answers.from_json(_contents(Path(path))) if path else Answers()
    except BadFile as error:
        raise CommandError(error.why) from None


def _contents(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            # One byte more than the limit is enough to be refused.
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise CommandError(f"Cannot read {path}: {error.strerror}.") from None
