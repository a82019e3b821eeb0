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
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

import environ
import platformdirs

LOCK_WAIT_S = 30

if dotenv := os.environ.get("COBALTSHOP_ENV_FILE", ".env"):
    environ.Env.read_env(dotenv)


def setting(name: str, default: str = "") -> str:
    """An empty value counts as unset, because that is how compose passes on a missing one."""
    return os.environ.get(name, "").strip() or default


def exit_with_error(name: str, why: str) -> NoReturn:
    """Exits with a one-line error. It never quotes the value, which may be a secret."""
    sys.exit(f"{name} cannot be used: {why}")


def int_setting(name: str, default: int) -> int:
    value = setting(name, str(default))
    if not (value.isdecimal() and len(value) < 6):
        exit_with_error(name, f"it must be a whole number, such as {default}.")
    return int(value)


def log_level() -> str:
    level = setting("LOG_LEVEL", "WARNING").upper()
    if level not in logging.getLevelNamesMapping():
        exit_with_error("LOG_LEVEL", "choose DEBUG, INFO, WARNING or ERROR.")
    return level


def url_setting(name: str, example: str, *schemes: str) -> str:
    """Returns a validated URL, or an empty string if the setting is unset."""
    value = setting(name)
    if value and not ((parts := _split_url(value)) and parts.scheme in schemes and parts.hostname):
        exit_with_error(name, f"write it like {example}")
    return value


def webshop_url(name: str) -> str:
    """A web shop's keys go with every request, so plain HTTP is only for this computer."""
    url = url_setting(name, "https://shop.example.com", "http", "https").rstrip("/")
    parts = urlsplit(url)
    if parts.scheme == "http" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        exit_with_error(name, "it must begin with https://")
    return url


def _split_url(address: str) -> SplitResult | None:
    try:
        parts = urlsplit(address)
        return parts if parts.port != 0 and len(address.split()) == 1 else None
    except ValueError:
        return None


def verifying_certificate(redis_url: str) -> str:
    """Celery accepts any certificate from a `rediss://` server unless it is told otherwise."""
    parts = urlsplit(redis_url)
    if parts.scheme != "rediss":
        return redis_url
    given = dict(parse_qsl(parts.query))
    # Celery knows these as CERT_NONE or none, and redis-py only as the second.
    required = given.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    checks_name = {"ssl_check_hostname": "false" if required == "none" else "true"}
    query = urlencode(checks_name | given | {"ssl_cert_reqs": required})
    return parts._replace(query=query).geturl()


def public_url() -> str:
    value = url_setting("PUBLIC_URL", "https://orders.example.com", "http", "https").rstrip("/")
    parts = urlsplit(value)
    if parts.path or set(value) & set("?#@") or not value.isascii():
        exit_with_error(
            "PUBLIC_URL", "give only a scheme, a host and a port: https://orders.example.com"
        )
    return f"{parts.scheme}://{parts.netloc.lower()}" if value else ""


def data_dir() -> Path:
    default = platformdirs.user_data_dir("cobaltshop", appauthor=False)
    folder = Path(setting("COBALTSHOP_DATA_DIR", default)).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        exit_with_error("COBALTSHOP_DATA_DIR", f"{folder}: {error.strerror}.")
    if not os.access(folder, os.W_OK):
        exit_with_error("COBALTSHOP_DATA_DIR", f"this user may not write to {folder}.")
    return folder


def generated_secret(path: Path) -> str:
    if not path.exists():
        handle, temp_path = tempfile.mkstemp(dir=path.parent)
        with os.fdopen(handle, "w") as file:
            file.write(secrets.token_urlsafe(50))
            file.flush()
            os.fsync(handle)
        # A link is atomic and never replaces, so processes that start together agree on one key.
        with suppress(FileExistsError):
            os.link(temp_path, path)
        Path(temp_path).unlink()
    return path.read_text().strip()


def read_file_or(path: Path, default: str) -> str:
    return path.read_text().strip() if path.exists() else default


def _parse_database_url(address: str) -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore"), suppress(ValueError, TypeError):
        config: dict[str, Any] = environ.Env.db_url_config(address)
        known = config.get("ENGINE", "").endswith((".postgresql", ".sqlite3"))
        # An in-memory database would lose every order at the next restart.
        if known and config["NAME"] not in ("", ":memory:"):
            return config
    exit_with_error("DATABASE_URL", "write it like postgres://user:password@host:5432/name")


def database(address: str, folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = (
        _parse_database_url(address)
        if address
        else {"ENGINE": "django.db.backends.sqlite3", "NAME": str(folder / "shop.sqlite3")}
    )
    if config.get("ENGINE", "").endswith("sqlite3"):
        # SQLite ignores select_for_update; taking the write lock at BEGIN stands in for it.
        options = {
            "transaction_mode": "IMMEDIATE",
            "timeout": LOCK_WAIT_S,
            # Each of some thirty threads has a cache of its own, which by default grows to 2 MB.
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; PRAGMA cache_size=-500"
            ),
        }
    else:
        # Only the queries in `workshop/prepared.py` are sent in a way that can be prepared.
        options = {"connect_timeout": 5, "prepare_threshold": 0}
    config["OPTIONS"] = options | config.get("OPTIONS", {})
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
