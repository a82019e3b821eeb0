"""What the web shop clients are given, and what they raise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from orders.webshops.snapshots import Line


@dataclass(frozen=True)
class Fulfilment:
    """What the web shop should now show for one shipment."""

    order_id: str
    # This is stable, and no other shipment has it.
    key: str
    # There is a model slug for each machine. They only ever get fewer, and none means an undo.
    machines: tuple[str, ...]
    # No machine of the order is still in the shop.
    is_last: bool
    # This gives the model slug for a line, or None for extras and other goods.
    machine_of: Callable[[Line], str | None]
    # A collection has no carrier.
    carrier: str = ""
    courier: str = ""
    tracking_numbers: tuple[str, ...] = ()
    tracking_urls: tuple[str, ...] = ()


class Memory(Protocol):
    """JSON that a client keeps between its attempts at one shipment."""

    data: dict[str, Any]

    def save(self) -> None:
        """Commits `data` durably."""


class WebshopError(Exception):
    """Its text is for staff. `is_unclear` means that a write may have happened."""

    def __init__(
        self,
        message: str,
        *,
        is_permanent: bool = False,
        is_unclear: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.is_permanent = is_permanent
        self.is_unclear = is_unclear
        self.retry_after = retry_after
