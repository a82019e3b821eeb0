"""What came of an import."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cobaltshop.import_export.cards import SheetCard
from cobaltshop.import_export.options import ImportOptions
from cobaltshop.import_export.order_rows import SheetOrder
from workshop.models import SheetAnswers
from workshop.sheets.answers import Answers
from workshop.sheets.questions import Questions
from workshop.sheets.tables import ImportIssues


@dataclass
class ImportResult:
    """What an import did, or would do. With any problem, it stored nothing."""

    noun: str
    options: ImportOptions
    issues: ImportIssues = field(default_factory=ImportIssues)
    entries: Sequence[SheetOrder] = ()
    new: Sequence[SheetOrder] | Sequence[SheetCard] = ()
    known: int = 0
    confirmed: int = 0
    past: int = 0
    # A remark about what storing it led to.
    aftermath: str = ""

    def __post_init__(self) -> None:
        self.remembered = SheetAnswers.remembered(self.noun)
        self.questions = Questions(self.options.answers.over(self.remembered), self.issues)

    @property
    def summary(self) -> str:
        if problems := self.issues.problems:
            return f"Nothing was stored: the file has {pluralise(len(problems), 'problem')}."
        verb = "Would add" if self.options.dry_run else "Added"
        counts = [
            pluralise(len(self.new), self.noun),
            self.confirmed and f"{self.confirmed:,} confirmed",
            self.past and pluralise(self.past, "past sale"),
        ]
        known = f" {pluralise(self.known, self.noun)} already here, left unchanged."
        return f"{verb} {', '.join(map(str, filter(None, counts)))}.{known if self.known else ''}"

    @property
    def how_read(self) -> str:
        return self.issues.encoding and f"The file was read as {self.issues.encoding}."

    @property
    def may_store(self) -> bool:
        return not self.issues.problems and not self.options.dry_run

    @property
    def answers_to_remember(self) -> Answers:
        return self.questions.to_remember(self.remembered)


def pluralise(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
