"""The one-word texts that carriers treat as commands."""

_STOP = {"STOP", "STOPALL", "UNSUBSCRIBE", "OPTOUT"}
_START = {"START", "UNSTOP"}
# These work too, but may be about the order, so a person reads them.
_STOP_OR_NOT = {"CANCEL", "END", "QUIT", "REVOKE"}
_START_OR_NOT = {"YES"}


def stops_texts(body: str) -> bool:
    return body.strip().upper() in _STOP | _STOP_OR_NOT


def starts_texts(body: str) -> bool:
    return body.strip().upper() in _START | _START_OR_NOT


def needs_reading(body: str) -> bool:
    return body.strip().upper() not in _STOP | _START
