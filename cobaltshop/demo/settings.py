"""The real settings, cut off from the real database, providers and secrets."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="cobaltshop-demo-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

_REAL = (
    *("DATABASE_", "REDIS_", "SECRET_", "PUBLIC_", "PROXY_"),
    *("EMAIL_", "TWILIO_", "SHOPIFY_", "WOOCOMMERCE_", "IMAP_", "BACKUP_", "AWS_"),
)
for _name in [name for name in os.environ if name.startswith(_REAL)]:
    del os.environ[_name]
os.environ |= {"COBALTSHOP_DATA_DIR": _folder, "COBALTSHOP_ENV_FILE": ""}

from cobaltshop.settings import *  # noqa: E402, F403

IS_DEMO = True
# Cookies ignore ports, so the usual names would sign staff out of a real shop on this computer.
SESSION_COOKIE_NAME = "demo_session"
CSRF_COOKIE_NAME = "demo_csrf"
