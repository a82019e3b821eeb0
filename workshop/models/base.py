from typing import Any, NoReturn, TypeVar

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from workshop.errors import Refused

M = TypeVar("M", bound=models.Model)


def money_field(label: str | None = None, **more: Any) -> "models.DecimalField[Any, Any]":
    validators = [MinValueValidator(0)]
    return models.DecimalField(label, max_digits=9, decimal_places=2, validators=validators, **more)


def percent_field(label: str | None = None, **more: Any) -> "models.DecimalField[Any, Any]":
    validators = [MinValueValidator(0), MaxValueValidator(100)]
    return models.DecimalField(label, max_digits=5, decimal_places=2, validators=validators, **more)


class Versioned(models.Model):
    """People's edits raise the version and replans do not, so only a stale tab is refused."""

    version = models.PositiveIntegerField(default=1, editable=False)

    class Meta:
        abstract = True


class PermanentQuerySet(models.QuerySet[M]):
    def delete(self) -> NoReturn:
        raise Refused("The shop's records are never deleted.")


class PermanentManager(models.Manager[M]):
    def get_queryset(self) -> PermanentQuerySet[M]:
        return PermanentQuerySet(self.model, using=self._db)


class Permanent(models.Model):
    class Meta:
        abstract = True

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise Refused("The shop's records are never deleted.")


def sum_field(**more: Any) -> "models.DecimalField[Any, Any]":
    """It holds what the largest order could come to, and may be negative."""
    return models.DecimalField(max_digits=15, decimal_places=2, **more)
