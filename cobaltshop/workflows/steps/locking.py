"""The shop's one lock, and what a use case has changed while holding it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import ParamSpec, TypeVar

from django.db import transaction

from builds.delays import Cause
from builds.models import Build
from workshop import services as workshop_services
from workshop.models import Workshop

P = ParamSpec("P")
R = TypeVar("R")


class LockNotHeld(RuntimeError):
    """A step was called outside a use case. This is always a fault in the calling code."""


@dataclass
class Changes:
    """What the end of a use case has to deal with."""

    edited_order_ids: set[int] = field(default_factory=set)
    # The replan sends these orders no message about a first date.
    quiet_order_ids: set[int] = field(default_factory=set)
    # Staff have asked that these customers be told nothing of the change, even its total.
    untold_order_ids: set[int] = field(default_factory=set)
    # News of a first date waits as news of a delay does, in case what was typed is wrong.
    first_dates_wait: bool = False
    # What the replan puts slipped dates down to, if the use case knows better than the plan.
    cause_of_delay: Cause | None = None
    # Each is called with the queue, once the replan has given it dates.
    after_replan: list[Callable[[list[Build]], None]] = field(default_factory=list)


_held: ContextVar[tuple[Workshop, Changes]] = ContextVar("held")


@contextmanager
def locked() -> Iterator[Changes]:
    with transaction.atomic():
        changes = Changes()
        token = _held.set((workshop_services.lock(), changes))
        try:
            yield changes
        finally:
            _held.reset(token)


def step(function: Callable[P, R]) -> Callable[P, R]:
    """Marks a function that needs the lock to be held already."""

    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        if _held.get(None) is None:
            raise LockNotHeld(f"{function.__name__} is a step. Call it from inside a use case.")
        return function(*args, **kwargs)

    return checked


@step
def locked_shop() -> Workshop:
    """The shop's settings, as they were read when the lock was taken."""
    return _held.get()[0]


@step
def current_changes() -> Changes:
    return _held.get()[1]
