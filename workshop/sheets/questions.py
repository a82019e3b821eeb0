"""What a sheet's headings and words mean: known, guessed, or answered by its owner.

Reading a sheet notes each question that it meets, so that a preview can put them all to a person.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from workshop.sheets import cells
from workshop.sheets.answers import Answers, key
from workshop.sheets.grids import BadFile
from workshop.sheets.tables import ImportIssues, Layout, Row, Sheet

# Any number of columns can be added to the notes. Each gets a field whose name begins with this.
NOTES = "notes"
# What a question is about, if it asks how a column's sums of money are to be read.
FIGURES = "figures"
_WHAT = "What does it hold, or is it not to be read?"
_HOW = "Answer in the preview, or with --mapping."


@dataclass(frozen=True)
class Question:
    """`answer` is None until there is one. `usual` is what it would be if nobody had said."""

    about: str
    text: str
    hint: str
    choices: Mapping[str, str]
    answer: str | None
    usual: str | None
    is_guess: bool = False

    @property
    def name(self) -> str:
        return f"{self.about}:{key(self.text)}"


@dataclass(frozen=True)
class Columns:
    """The columns that one kind of sheet may have."""

    layout: Layout
    labels: Mapping[str, str]
    # A column with such a heading is never left unread unless someone has said so, and this is why.
    important: Mapping[str, str]

    def why_important(self, heading: str) -> str:
        found = (why for p, why in self.important.items() if re.search(p, heading, re.IGNORECASE))
        return next(found, "")


@dataclass(frozen=True)
class Vocabulary:
    """The meanings that one field can have, and the usual words for each, between commas."""

    meanings: Mapping[str, str]
    words: Mapping[str, str]
    guess: Callable[[str], str | None] = lambda word: None

    @cached_property
    def known(self) -> dict[str, str]:
        listed = self.words.items()
        return {key(word): meaning for meaning, words in listed for word in words.split(",")}


class Questions:
    def __init__(self, answers: Answers, issues: ImportIssues) -> None:
        self.answers, self.issues = answers.over(Answers()), issues
        self.asked: dict[str, Question] = {}

    def ask(self, question: Question) -> Question:
        if question.answer is not None and question.answer not in question.choices:
            choices = ", ".join(filter(None, question.choices))
            raise BadFile(f"'{question.text}' cannot mean '{question.answer}'. Choose: {choices}.")
        self.asked[question.name] = question
        return question

    def columns(self, sheet: Sheet, kind: Columns, guesses: Mapping[str, int]) -> dict[str, int]:
        """The position of each field. `guesses` overrule the usual headings."""
        known = {
            name: n
            for name, n in kind.layout.columns(sheet.headings).items()
            if n not in guesses.values()
        }
        usual = {n: name for name, n in {**known, **guesses}.items()}
        headed = {n: heading for n, heading in enumerate(sheet.headings) if heading}
        said = {n: self.answers.columns.get(key(heading)) for n, heading in headed.items()}
        taken = set(said.values()) - {NOTES}
        choices, found = {"": "Not read", **kind.labels}, dict[str, int]()
        for n, heading in headed.items():
            sample = next(sheet.values(n), "")
            why = sample and kind.why_important(heading)
            guess = usual.get(n) if usual.get(n) not in taken else None
            guess = guess or (None if why else "")
            answer, is_guess = said[n], said[n] is None and n in guesses.values()
            answer = guess if answer is None else answer
            unsaid = usual.get(n, None if why else "")
            self.ask(Question("column", heading, sample[:60], choices, answer, unsaid, is_guess))
            if answer is None:
                self.issues.add_problem(f"{why} {_WHAT} {_HOW}", None, heading)
            elif not answer and why:
                self.issues.warn(f"{heading} is not read, as you said. {why}")
            elif answer:
                found[answer if answer != NOTES or unsaid == NOTES else f"{NOTES}:{n}"] = n
                if is_guess:
                    self.issues.warn(f"The column {heading} was read as: {choices[answer].lower()}")
        self._refuse_doubles()
        return found

    def _refuse_doubles(self) -> None:
        first: dict[str, Question] = {}
        for question in self.about("column"):
            if question.answer and question.answer != NOTES:
                other = first.setdefault(question.answer, question)
                if other is not question:
                    label = question.choices[question.answer].lower()
                    raise BadFile(f"{other.text} and {question.text} are both read as: {label}.")

    def meaning(self, row: Row, name: str, vocabulary: Vocabulary) -> str | None:
        """None for a blank cell, and for a word that nobody has explained, which is a problem."""
        if not (word := self.issues.read(row, name, cells.parse_value)):
            return None
        question = self.asked.get(f"{name}:{key(word)}") or self._ask_word(
            row, name, word, vocabulary
        )
        if question.answer is None:
            could_be = "; ".join(vocabulary.meanings.values())
            why = f"'{word}' is not understood. It may mean one of: {could_be}. {_HOW}"
            self.issues.add_cell_problem(row, name, why)
        elif question.is_guess:
            label = vocabulary.meanings[question.answer]
            self.issues.warn(f"'{question.text}' was taken to mean '{label}'", row.number)
        return question.answer

    def _ask_word(self, row: Row, name: str, word: str, vocabulary: Vocabulary) -> Question:
        said, known = (
            self.answers.words.get(name, {}).get(key(word)),
            vocabulary.known.get(key(word)),
        )
        usual, is_guess = known or vocabulary.guess(word), not (said or known)
        hint = f"under {row.headings.get(name, name)}"
        return self.ask(
            Question(name, word[:200], hint, vocabulary.meanings, said or usual, known, is_guess)
        )

    def reading(
        self, row: Row, name: str, doubt: str, choices: Mapping[str, str], guess: str | None = None
    ) -> str | None:
        """One answer serves every figure in the column that is in the same doubt."""
        text = f"{row.headings[name]} {doubt}"
        said = self.answers.words.get(FIGURES, {}).get(key(text))
        hint = f"Row {row.number} has {row.cells[name][:60]}"
        asked = Question(FIGURES, text, hint, choices, said or guess, None, not said)
        question = self.asked.get(asked.name) or self.ask(asked)
        if question.answer is None:
            why = f"{text}. It may mean one of: {'; '.join(choices.values())}. {_HOW}"
            self.issues.add_cell_problem(row, name, why)
        elif question.is_guess:
            self.issues.warn(f"{text}. We took it to mean '{choices[question.answer]}'", row.number)
        return question.answer

    def doubt(self, question: Question, why: str) -> None:
        """Takes back a guess."""
        self.asked[question.name] = replace(question, answer=None)
        self.issues.add_problem(f"{why} {_HOW}", None, question.hint.removeprefix("under "))

    def about(self, what: str) -> list[Question]:
        return [question for question in self.asked.values() if question.about == what]

    @property
    def about_words(self) -> list[Question]:
        return [each for each in self.asked.values() if each.about not in ("column", "row")]

    def as_answers(self) -> Answers:
        """Those about rows are left out, as another sheet has other rows."""
        general = [*self.about("column"), *self.about_words]
        return answers_from({(q.about, q.text): q.answer for q in general})

    def to_remember(self, earlier: Answers) -> Answers:
        """Only what a person said, and not what would have been understood anyway."""
        answers: dict[tuple[str, str], str | None] = {
            **{("column", text): answer for text, answer in earlier.columns.items()},
            **{(n, word): m for n, words in earlier.words.items() for word, m in words.items()},
        }
        read = {each.answer for each in self.about("column")}
        for question in [*self.about("column"), *self.about_words]:
            # A column that only made way for another is wanted in a sheet that lacks the other.
            made_way = question.answer == "" and question.usual in read
            is_news = question.answer != question.usual and not (question.is_guess or made_way)
            answers[question.about, key(question.text)] = question.answer if is_news else None
        return answers_from(answers)


def answers_from(given: Mapping[tuple[str, str], str | None]) -> Answers:
    """Each key is a question's `about` and its `text`."""
    grouped: dict[str, dict[str, str]] = {}
    for (about, text), answer in given.items():
        if answer is not None:
            grouped.setdefault(about, {})[text] = answer
    return Answers(columns=grouped.pop("column", {}), rows=grouped.pop("row", {}), words=grouped)
