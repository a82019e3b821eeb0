"""The decorators that make a function a use case."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import ParamSpec, TypeVar

from cobaltshop.workflows.steps import promises
from cobaltshop.workflows.steps.locking import Changes, locked
from cobaltshop.workflows.steps.order_state import update_orders
from cobaltshop.workflows.steps.replan import replan
from workshop.acts import Act

P = ParamSpec("P")
R = TypeVar("R")


def use_case(function: Callable[P, R]) -> Callable[P, R]:
    """Runs the function in one transaction under the lock, and then works out what follows.

    Each order that it edited has its status and its calls updated, and the queue is replanned.
    One of the function's arguments must give the time, as an `Act` or a datetime.
    """

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        now = _time_among(*args, *kwargs.values())
        with locked() as changes:
            typed = [each for each in args if isinstance(each, Act) and each.typed]
            changes.first_dates_wait = bool(typed)
            result = function(*args, **kwargs)
            if typed:
                promises.correct_unsent(typed[0])
            update_orders(changes.edited_order_ids, now)
            queue = replan(now)
            for callback in changes.after_replan:
                callback(queue)
        return result

    return run


def use_case_without_replan(function: Callable[P, R]) -> Callable[P, R]:
    """A cheaper `use_case`, for a function that cannot change any order's status or dates."""

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        with locked() as changes:
            result = function(*args, **kwargs)
            if changes != Changes():
                raise RuntimeError(f"{function.__name__} changes orders, so it needs @use_case.")
        return result

    return run


def _time_among(*arguments: object) -> datetime:
    for argument in arguments:
        if isinstance(argument, Act | datetime):
            return argument.now if isinstance(argument, Act) else argument
    raise TypeError("A use case must be given the time, as an Act or a datetime.")
