"""The language models whose dimensions we know, and how to find one from a typed name."""

import csv
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from enum import Enum, auto
from functools import cached_property, lru_cache
from importlib.resources import files

from sizing.model_names import ModelName, parse_name, repository_in
from sizing.quantisation import GGUF_UNSTATED
from sizing.shape import Shape

# Names round the count ("7B" is 6.74 or 7.62), and some counts include an image encoder.
SIZE_TOLERANCE = 0.15
# It stands in place of a GGUF tag for weights in any other kind of file.
WHOLE_REPOSITORY = ""
FILE = files("sizing").joinpath("catalogue.csv")


@dataclass(frozen=True)
class Model:
    name: str
    params_b: float
    shape: Shape
    context: int = 0  # the longest sequence that it takes, or 0 if that is not known
    bits: float | None = None  # for each weight, where the model is published quantised
    nominal_bits: int | None = None
    also: tuple[str, ...] = ()  # the names of other models that have the same dimensions
    source: str = ""
    is_looked_up: bool = False  # its name is a repository's, on Hugging Face
    copies: tuple[tuple[str, float], ...] = ()  # each GGUF tag there, with its file's real bits


@dataclass(frozen=True)
class Entry:
    """One of a model's names."""

    text: str
    name: ModelName
    model: Model


class Likeness(Enum):
    EXACT = auto()
    PARTIAL = auto()  # the name leaves out a word, a version or the size
    DISPUTED = auto()  # the size that was given is not this model's
    TUNED = auto()  # the name is of another model, which was made from this one


_CERTAIN = (Likeness.EXACT, Likeness.TUNED)


@dataclass(frozen=True)
class Lookup:
    name: ModelName
    matches: tuple[Entry, ...]
    likeness: Likeness

    @cached_property
    def model(self) -> Model | None:
        """Set only if the name leaves no doubt about the dimensions."""
        alike = len({(each.model.shape, each.model.params_b) for each in self.matches}) == 1
        return self.matches[0].model if alike and self.likeness in _CERTAIN else None

    @cached_property
    def candidates(self) -> tuple[Model, ...]:
        """The models that a doubtful name could mean."""
        return () if self.model else tuple(each.model for each in self.matches)

    @property
    def known_as(self) -> str:
        return self.matches[0].text

    @property
    def is_exact(self) -> bool:
        return self.model is not None and self.likeness is Likeness.EXACT

    @cached_property
    def sizes_b(self) -> tuple[float, float] | None:
        """The least and the most that the named model can have, or None if we have to ask."""
        size, known = self.name.size_b, [each.model.params_b for each in self.matches]
        if self.likeness is Likeness.DISPUTED:
            return None
        if not known:
            return (size, size) if size and self.name.size_is_total else None
        # A family's name with no size is a question, even if we know only one of the family.
        is_specific = size or self.likeness is Likeness.EXACT
        return (
            (min(known), max(known))
            if is_specific and about_equal(max(known), min(known))
            else None
        )

    @property
    def question(self) -> str:
        """What to ask about a name that does not give a size."""
        if self.likeness is Likeness.DISPUTED:
            size = round(self.matches[0].model.params_b, 1)
            return (
                f"{self.known_as} has {size:g} billion parameters in all. Do you mean that model? "
                "Give its name without a size, or another model's size without a name."
            )
        if self.matches:
            options = ", ".join(each.text for each in _spread(self.matches))
            return f"Which model do you mean: {options}, or another? Give its full name or size."
        if self.name.size_b:
            return (
                "We do not know this model, and the size in its name is not its total size. "
                "How many billion parameters has it in all?"
            )
        return "We do not know this model. How many billion parameters has it?"


class Catalogue:
    def __init__(self, models: Iterable[Model]) -> None:
        self.models = tuple(models)
        self._entries = [
            Entry(text, parse_name(text), model)
            for model in self.models
            for text in (model.name, *model.also)
        ]
        self.names = [entry.text for entry in self._entries]
        self._by_name = lru_cache(maxsize=1024)(self._search)

    def look_up(self, text: str | None, size_b: float | None = None) -> Lookup:
        """A size that was given separately chooses among the models of one name."""
        found = self._by_name(text or "")
        if not size_b or found.name.size_b or not found.matches:
            return found
        sized = self._by_name(f"{text} {size_b:g}B")
        if sized.is_exact:
            return replace(sized, name=found.name)
        if found.model and not any(has_size(entry, size_b) for entry in found.matches):
            return replace(found, likeness=Likeness.DISPUTED)
        return found

    def _search(self, text: str) -> Lookup:
        name = parse_name(text)
        possible = [each for each in self._entries if _could_be(name, each)]

        def distance(entry: Entry) -> tuple[int, ...]:
            """Qwen3 32B is the model named 32B, and not also the 30B that is nearly as big."""
            known = entry.name
            size_differs = (known.size_b != name.size_b, known.size_is_total != name.size_is_total)
            return *size_differs, len(known.words), known.date != name.date

        # Ollama's default is seldom the largest of a family, so "latest" has to be asked about.
        sizes = {
            each.model
            for each in possible
            if each.name.words == name.words and each.name.version == name.version
        }
        is_vague = name.is_ollama_tag and "latest" in text.lower() and len(sizes) > 1
        exact = [each for each in possible if _is_named_in_full(name, each.name)]
        if exact and not is_vague:
            return Lookup(name, _nearest(exact, distance), Likeness.EXACT)
        if possible:
            nearest = _nearest(possible, distance) if name.size_b else tuple(possible)
            return Lookup(name, nearest, Likeness.PARTIAL)
        # "Mixtral 7B" and "Kimi K2 32B" give the size of one expert, or of the active part.
        sizeless = replace(name, size_b=None)
        family = [each for each in self._entries if _could_be(sizeless, each)]
        larger = [
            e for e in family if e.model.shape.experts > 1 and e.model.params_b > (name.size_b or 0)
        ]
        if family and larger == family and not name.gives_both_sizes:
            return Lookup(
                name, _nearest(family, lambda e: (round(e.model.params_b),)), Likeness.DISPUTED
            )
        bases = [each for each in self._entries if _is_tuned_from(name, each.name)]
        longest = _nearest(bases, lambda entry: (-len(entry.name.before_size),))
        return Lookup(name, longest, Likeness.TUNED)


class LookedUp(Catalogue):
    """Knows one repository, by its whole name.

    Anyone can publish a model under any name, so it says nothing about other models' names.
    """

    def __init__(self, model: Model) -> None:
        super().__init__([model])

    def _search(self, text: str) -> Lookup:
        [entry] = self._entries
        if repository_in(text).lower() != entry.text.lower():
            return BUILT_IN.look_up(text)
        name = parse_name(text)
        if not name.format and dict(entry.model.copies).keys() - {WHOLE_REPOSITORY}:
            name = replace(name, format=GGUF_UNSTATED)
        return Lookup(name, (entry,), Likeness.EXACT)


def about_equal(size_b: float, other_b: float, tolerance: float = SIZE_TOLERANCE) -> bool:
    return abs(size_b - other_b) <= tolerance * other_b


def has_size(entry: Entry, size_b: float) -> bool:
    """The size in its name will do, even where that is only a part, or is rounded to 1B."""
    sizes = (size for size in (entry.model.params_b, entry.name.size_b) if size)
    return any(about_equal(size_b, size) or size_b == round(size) for size in sizes)


def _could_be(name: ModelName, entry: Entry) -> bool:
    known = entry.name
    if not name.words or not set(name.words) <= set(known.words):
        return False
    if name.version != known.version[: len(name.version)]:
        return False
    if name.size_b is None:
        # Mistral gives one name to models of very different sizes, and only the date differs.
        return name.date in ("", known.date) or bool(known.version and not known.date)
    return name.size_b == known.size_b or about_equal(name.size_b, entry.model.params_b, 0.07)


def _is_named_in_full(name: ModelName, known: ModelName) -> bool:
    """Qwen-7B is not Qwen2.5-7B, so a missing generation is never filled in, and nor is a size."""
    return (
        set(name.words) == set(known.words)
        and name.version == known.version
        and (name.size_b is not None or known.size_b is None)
    )


def _is_tuned_from(name: ModelName, known: ModelName) -> bool:
    """Hermes-3-Llama-3.1-8B has the whole of its base model's name in it."""
    return (
        known.size_b is not None
        and (name.size_b, name.size_is_total) == (known.size_b, known.size_is_total)
        and (name.sees_images, name.is_mixture) == (known.sees_images, known.is_mixture)
        and bool(known.version or not known.size_is_total or name.before_size == known.before_size)
        and set(known.words) <= set(name.words)
        and name.before_size[-len(known.before_size) :] == known.before_size
    )


def _nearest(
    entries: Sequence[Entry], distance: Callable[[Entry], tuple[int, ...]]
) -> tuple[Entry, ...]:
    least = min(map(distance, entries), default=())
    return tuple(entry for entry in entries if distance(entry) == least)


def _spread(entries: Sequence[Entry]) -> list[Entry]:
    """Picks up to five different models, from the smallest to the largest."""
    one_each = {entry.model: entry for entry in reversed(entries)}.values()
    ordered = sorted(one_each, key=lambda entry: entry.model.params_b)
    return list(dict.fromkeys(ordered[step * (len(ordered) - 1) // 4] for step in range(5)))


def _from_row(row: Mapping[str, str]) -> Model:
    shape = {f.name: (float if f.type is float else int)(row[f.name]) for f in fields(Shape)}
    return Model(
        name=row["name"],
        params_b=float(row["params_b"]),
        shape=Shape.from_dict(shape),
        context=int(row["context"]),
        bits=float(row["bits"]) if row["bits"] else None,
        nominal_bits=int(row["nominal_bits"]) if row["nominal_bits"] else None,
        also=tuple(filter(None, row["also"].split("; "))),
        source=row["source"],
    )


BUILT_IN = Catalogue(map(_from_row, csv.DictReader(FILE.read_text(encoding="utf-8").splitlines())))
