"""Letting strangers in, but not too often."""

from datetime import datetime

from workshop import services as workshop
from workshop.limits import Limit


def admit(limit: Limit, address: str, now: datetime) -> bool:
    return workshop.spend(limit, address, now)
