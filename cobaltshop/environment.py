"""Where settings come from: the environment, `.env` and the shop's data folder."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import environ
import platformdirs

if dotenv := os.environ.get("COBALTSHOP_ENV_FILE", ".env"):
    environ.Env.read_env(dotenv)


def setting(name: str, default: str = "") -> str:
    """An empty value counts as unset, because that is how compose passes on a missing one."""
    return os.environ.get(name, "").strip() or default


def data_dir() -> Path:
    default = platformdirs.user_data_dir("cobaltshop", appauthor=False)
    folder = Path(setting("COBALTSHOP_DATA_DIR", default)).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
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


def database(url: str, folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = (
        environ.Env.db_url_config(url)
        if url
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
