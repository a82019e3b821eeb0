"""Queries whose SQL is written once, for the few that run on every page or in every replan.

Django writes a query's SQL each time that it runs, and for a few wide rows that takes longer than
fetching them. So does planning it, and PostgreSQL keeps these queries' plans. This is the only file
that reaches into the ORM.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Aggregate, Expression, Model, QuerySet, Value

R = TypeVar("R")


class Given(Expression):
    """Stands for a value that is read from a prepared query's argument, each time that it runs."""

    def __init__(self, read: Callable[[Any], object] = lambda argument: argument) -> None:
        super().__init__()
        self.read = read

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]

    def value(self, argument: object, compiler: Any) -> object:
        if type(value := self.read(argument)) in (int, str):
            return value
        _, params = compiler.compile(Value(value))
        return next(iter(params), None)


class Daily(Given):
    """A value that lasts all day, such as a cut-off date. PostgreSQL plans for each one.

    Otherwise it would assume that a third of all rows pass the cut-off, and read the whole table.
    """


class Prepared(Generic[R]):
    """Make it once, at the top of a module. Whatever differs between runs must be a `Given`."""

    def __init__(self, queryset: QuerySet[Any, R]) -> None:
        self._queryset = queryset

    @cached_property
    def _written(self) -> tuple[Any, str, Sequence[object]]:
        compiler = self._queryset.all().query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        compiler.get_converters = lambda columns: converters
        if compiler.connection.vendor == "postgresql":
            sql, params = _with_constants_written_in(sql, params, compiler.connection)
        return compiler, sql, params

    def __call__(self, argument: object = None) -> list[R]:
        written, sql, params = self._written
        compiler = copy(written)
        # Each thread has a connection of its own.
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        on_postgres = compiler.connection.vendor == "postgresql"
        if on_postgres and any(isinstance(p, Daily) for p in params):
            params = [p.value(argument, compiler) if isinstance(p, Daily) else p for p in params]
            sql, params = _with_constants_written_in(sql, params, compiler.connection)
        values = [p.value(argument, compiler) if isinstance(p, Given) else p for p in params]
        compiler.as_sql = lambda: (sql, values)
        queryset: Any = self._queryset.all()
        queryset.query.get_compiler = lambda *args, **kwargs: compiler
        # A log of queries could not show the values that were sent beside them.
        if not on_postgres or compiler.connection.queries_logged:
            return list(queryset)
        with compiler.connection.execute_wrapper(_with_kept_plan):
            return list(queryset)

    def get(self, argument: object = None) -> R:
        for row in self(argument):
            return row
        model = self._queryset.model
        raise model.DoesNotExist(f"{model.__name__} matching query does not exist.")

    def prefetch(self, owners: Sequence[Model], name: str, argument: object = None) -> None:
        """As `prefetch_related_objects` does, it makes the rows each owner's `name.all()`."""
        if not owners:
            return
        key, by_owner = getattr(owners[0], name).field, defaultdict(list)
        for row in self(argument):
            by_owner[getattr(row, key.attname)].append(row)
        for owner in owners:
            own = getattr(owner, name).get_queryset()
            own._result_cache, own._prefetch_done = by_owner[owner.pk], True
            for row in by_owner[owner.pk]:
                key.set_cached_value(row, owner)
            vars(owner).setdefault("_prefetched_objects_cache", {})[name] = own


def _with_constants_written_in(
    sql: str, params: Sequence[object], connection: Any
) -> tuple[str, Sequence[object]]:
    """A plan that is kept can use a partial index only if it can see the constants."""
    written = (
        "%s" if isinstance(p, Given) else connection.ops.compose_sql("%s", [p]).replace("%", "%%")
        for p in params
    )
    return sql.replace("%%", "%%%%") % tuple(written), [p for p in params if isinstance(p, Given)]


def _with_kept_plan(execute: Any, sql: str, params: Any, many: bool, context: Any) -> Any:
    """Django's usual cursor puts the values into the SQL, which must then be planned afresh."""
    # A shop on SQLite is spared loading the driver.
    from psycopg import Cursor  # noqa: PLC0415

    context["cursor"].cursor.close()
    context["cursor"].cursor = Cursor(context["connection"].connection)
    return execute(sql, params, many, context)


def totals(queryset: QuerySet[Any], *aggregates: Aggregate) -> Prepared[tuple[Any, ...]]:
    """Its one row is what `queryset.aggregate` would give."""
    named = {f"total_{n}": each for n, each in enumerate(aggregates)}
    # Grouping by a constant puts every row in one group.
    return Prepared(queryset.order_by().values(all=Value(1)).annotate(**named).values_list(*named))


def first_of(queryset: QuerySet[Any], count: int) -> Prepared[Any]:
    """It chooses its rows by id first, so that only those few are joined to other tables."""
    return Prepared(queryset.filter(pk__in=queryset.values("pk")[:count])[:count])
