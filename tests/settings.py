"""The real settings, cut off from the developer's own shop. TEST_DATABASE_URL picks PostgreSQL."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="cobaltshop-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

_REAL = ("REDIS_", "SECRET_", "PUBLIC_", "PROXY_", "EMAIL_", "TWILIO_", "DEFAULT_FROM_")
_REAL += ("IMAP_", "BACKUP_", "AWS_", "HF_")
for _name in [name for name in os.environ if name.startswith(_REAL) or "WEBHOOK" in name]:
    del os.environ[_name]
os.environ |= {
    "COBALTSHOP_DATA_DIR": _folder,
    "COBALTSHOP_ENV_FILE": "",
    "DATABASE_URL": os.environ.get("TEST_DATABASE_URL", ""),
}

from cobaltshop.settings import *  # noqa: E402, F403
from cobaltshop.settings import DATABASES  # noqa: E402

# A quick one for new passwords, and the real one for those in released backups.
PASSWORD_HASHERS = [
    f"django.contrib.auth.hashers.{name}PasswordHasher" for name in ("MD5", "PBKDF2")
]
# Otherwise each new test client would index every static file.
WHITENOISE_AUTOREFRESH = True
DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because an in-memory database locks differently from the one that shops use.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
