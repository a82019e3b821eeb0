"""Where settings come from: the environment, `.env` and the shop's data folder."""

import logging
import os
import secrets
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import SplitResult, urlsplit

import environ
import platformdirs

if dotenv := os.environ.get("COBALTSHOP_ENV_FILE", ".env"):
    environ.Env.read_env(dotenv)


def setting(name: str, default: str = "") -> str:
    """An empty value counts as unset, because that is how compose passes on a missing one."""
    return os.environ.get(name, "").strip() or default


def refuse(name: str, why: str) -> NoReturn:
    """One line, under any server or command. It never quotes the value, which may be a secret."""
    sys.exit(f"{name} cannot be used: {why}")


def count(name: str, default: int) -> int:
    value = setting(name, str(default))
    if not (value.isdecimal() and len(value) < 6):
        refuse(name, f"it must be a whole number, such as {default}.")
    return int(value)


def log_level() -> str:
    level = setting("LOG_LEVEL", "WARNING").upper()
    if level not in logging.getLevelNamesMapping():
        refuse("LOG_LEVEL", "choose DEBUG, INFO, WARNING or ERROR.")
    return level


def url(name: str, example: str, *schemes: str) -> str:
    """A server's address, or an empty string if the setting is unset."""
    value = setting(name)
    if value and not ((parts := _parts(value)) and parts.scheme in schemes and parts.hostname):
        refuse(name, f"write it like {example}")
    return value


def _parts(address: str) -> SplitResult | None:
    try:
        parts = urlsplit(address)
        return parts if parts.port != 0 and len(address.split()) == 1 else None
    except ValueError:
        return None


def public_url() -> str:
    value = url("PUBLIC_URL", "https://orders.example.com", "http", "https").rstrip("/")
    parts = urlsplit(value)
    if parts.path or set(value) & set("?#@") or not value.isascii():
        refuse("PUBLIC_URL", "give only a scheme, a host and a port: https://orders.example.com")
    return f"{parts.scheme}://{parts.netloc.lower()}" if value else ""


def data_dir() -> Path:
    default = platformdirs.user_data_dir("cobaltshop", appauthor=False)
    folder = Path(setting("COBALTSHOP_DATA_DIR", default)).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        refuse("COBALTSHOP_DATA_DIR", f"{folder}: {error.strerror}.")
    if not os.access(folder, os.W_OK):
        refuse("COBALTSHOP_DATA_DIR", f"this user may not write to {folder}.")
    return folder


def generated_secret(path: Path) -> str:
    if not path.exists():
        handle, draft = tempfile.mkstemp(dir=path.parent)
        with os.fdopen(handle, "w") as file:
            file.write(secrets.token_urlsafe(50))
            file.flush()
            os.fsync(handle)
        # A link is atomic and never replaces, so processes that start together agree on one key.
        with suppress(FileExistsError):
            os.link(draft, path)
        Path(draft).unlink()
    return path.read_text().strip()


def remembered(path: Path, default: str) -> str:
    return path.read_text().strip() if path.exists() else default


def _named_database(address: str) -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore"), suppress(ValueError, TypeError):
        config: dict[str, Any] = environ.Env.db_url_config(address)
        known = config.get("ENGINE", "").endswith((".postgresql", ".sqlite3"))
        # An in-memory database would lose every order at the next restart.
        if known and config["NAME"] not in ("", ":memory:"):
            return config
    refuse("DATABASE_URL", "write it like postgres://user:password@host:5432/name")


def database(address: str, folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = (
        _named_database(address)
        if address
        else {"ENGINE": "django.db.backends.sqlite3", "NAME": str(folder / "shop.sqlite3")}
    )
    if config.get("ENGINE", "").endswith("sqlite3"):
        # SQLite ignores select_for_update; taking the write lock at BEGIN stands in for it.
        options = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
        }
    else:
        options = {"connect_timeout": 5}
    config["OPTIONS"] = options | config.get("OPTIONS", {})
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
