"""Amounts of money and percentages, as people read them."""

from decimal import Decimal


def pounds(amount: Decimal | None) -> str:
    return "none" if amount is None else f"{'-' * (amount < 0)}£{abs(amount):,.2f}"


def percent(rate: Decimal) -> str:
    return f"{Decimal(rate).normalize():f}%"
