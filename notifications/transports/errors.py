from enum import Enum, auto


class Trouble(Enum):
    TEMPORARY = auto()
    PERMANENT = auto()
    OPTED_OUT = auto()
    OUR_SETTINGS = auto()
    # The provider may have taken the message, so a plain retry could send it twice.
    UNKNOWN = auto()


class TransportError(Exception):
    """`why` is for staff. It is in our words, because a provider's own quote the recipient."""

    def __init__(self, trouble: Trouble, why: str) -> None:
        super().__init__(why)
        self.trouble, self.why = trouble, why
