"""Settings. Every name that a shop may set is listed in docs/reference/operations.md."""

from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext

from builds.carriers import COURIERS
from cobaltshop.environment import (
    data_dir,
    database,
    generated_secret,
    int_setting,
    log_level,
    public_url,
    read_file_or,
    setting,
    url_setting,
    verifying_certificate,
    webshop_url,
)

# Lets admin classes and querysets take type arguments at run time.
django_stubs_ext.monkeypatch()

PACKAGE_DIR = Path(__file__).resolve().parent
DATA_DIR = data_dir()

SECRET_KEY = setting("SECRET_KEY") or generated_secret(DATA_DIR / "secret_key")
DATABASES = {"default": database(setting("DATABASE_URL"), DATA_DIR)}
REDIS_URL = verifying_certificate(
    url_setting("REDIS_URL", "redis://host:6379/0", "redis", "rediss")
)
BACKUP_DIR = DATA_DIR / "backups"
BACKUPS_KEPT = int_setting("BACKUPS_KEPT", 14)
BACKUP_TO, BACKUP_PASSPHRASE = setting("BACKUP_TO"), setting("BACKUP_PASSPHRASE")
AWS_ACCESS_KEY_ID = setting("AWS_ACCESS_KEY_ID")
AWS_SECRET_ACCESS_KEY = setting("AWS_SECRET_ACCESS_KEY")
AWS_ENDPOINT_URL = setting("AWS_ENDPOINT_URL")
AWS_REGION = setting("AWS_REGION")

# Addresses

PUBLIC_URL_IS_SET = bool(setting("PUBLIC_URL"))
# `serve` notes its address here, so that links written by other commands lead to it.
ADDRESS_FILE = DATA_DIR / "address"
PUBLIC_URL = public_url() or read_file_or(ADDRESS_FILE, "http://127.0.0.1:8000")
_public = urlsplit(PUBLIC_URL)
_https = _public.scheme == "https"

# No link is ever built from the Host header, so a shop with no name of its own answers to any.
ALLOWED_HOSTS = [_public.hostname, "localhost", "127.0.0.1"] if PUBLIC_URL_IS_SET else ["*"]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
# The shop speaks plain HTTP, so an https address means that a proxy stands in front.
PROXY_COUNT = int_setting("PROXY_COUNT", 1 if _https else 0)
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _https
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _https else 0
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if PROXY_COUNT else None
CSRF_FAILURE_VIEW = "cobaltshop.web.csrf.failure"
SECURE_REFERRER_POLICY = "same-origin"
SILENCED_SYSTEM_CHECKS = [
    # These all follow from PUBLIC_URL, which cobaltshop.checks names instead.
    *("security.W004", "security.W012", "security.W016"),
    # The proxy redirects to HTTPS, and the rest of the domain is not the shop's to rule on.
    *("security.W005", "security.W008", "security.W021"),
]

# Django

INSTALLED_APPS = [
    "cobaltshop",
    "workshop",
    "orders",
    "sizing",
    "stock",
    "notifications",
    "builds",
    "shipping",
    "returns",
    "billing",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "django_filters",
    "knox",
    "axes",
    "django_otp",
    "django_otp.plugins.otp_totp",
    "django_otp.plugins.otp_static",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "cobaltshop.middleware.AdminPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "cobaltshop.middleware.SlashMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "cobaltshop.middleware.StrangersLimitMiddleware",
    "cobaltshop.middleware.UnavailableMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "cobaltshop.urls"
WSGI_APPLICATION = "cobaltshop.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside the package; a clone has them beside it.
        "DIRS": [
            PACKAGE_DIR / "_templates"
            if (PACKAGE_DIR / "_templates").is_dir()
            else PACKAGE_DIR.parent / "templates"
        ],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["cobaltshop.templatetags.shop"],
            "libraries": {"buttons": "cobaltshop.admin.buttons"},
        },
    }
]
LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = "Europe/London"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
DATA_UPLOAD_MAX_MEMORY_SIZE = 2_500_000
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    }
}

# Sign-in and browser security

AUTH_USER_MODEL = "workshop.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# By name and address together, so that a stranger cannot lock the owner out of the shop.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "cobaltshop.ip_addresses.client_ip"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_CALLABLE = "workshop.admin.sign_in.locked_out"
OTP_TOTP_ISSUER = "cobaltshop"
PASSWORD_RESET_TIMEOUT = 3600
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_TTL": None}
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# Messages

EMAIL_URL = url_setting(
    "EMAIL_URL", "smtp+tls://user:password@host:587", "smtp", "smtp+tls", "smtp+ssl"
)
EMAIL_TIMEOUT = 10
IMAP_URL = url_setting("IMAP_URL", "imaps://name:password@host/INBOX", "imaps", "imap", "imap+tls")
DEFAULT_FROM_EMAIL = setting("DEFAULT_FROM_EMAIL", "orders@localhost")
TWILIO_ACCOUNT_SID = setting("TWILIO_ACCOUNT_SID")
TWILIO_AUTH_TOKEN = setting("TWILIO_AUTH_TOKEN")
TWILIO_FROM = setting("TWILIO_FROM")
TWILIO_API_URL = url_setting("TWILIO_API_URL", "https://api.twilio.com", "http", "https").rstrip(
    "/"
)
TWILIO_TIMEOUT = 10
_HUGGING_FACE = "https://huggingface.co"
HF_ENDPOINT = (
    url_setting("HF_ENDPOINT", _HUGGING_FACE, "http", "https").rstrip("/") or _HUGGING_FACE
)

SHOPIFY_WEBHOOK_SECRET = setting("SHOPIFY_WEBHOOK_SECRET")
WOOCOMMERCE_WEBHOOK_SECRET = setting("WOOCOMMERCE_WEBHOOK_SECRET")
SHOPIFY_STORE_URL = webshop_url("SHOPIFY_STORE_URL")
SHOPIFY_CLIENT_ID = setting("SHOPIFY_CLIENT_ID")
SHOPIFY_CLIENT_SECRET = setting("SHOPIFY_CLIENT_SECRET")
SHOPIFY_ACCESS_TOKEN = setting("SHOPIFY_ACCESS_TOKEN")
WOOCOMMERCE_URL = webshop_url("WOOCOMMERCE_URL")
WOOCOMMERCE_KEY = setting("WOOCOMMERCE_KEY")
WOOCOMMERCE_SECRET = setting("WOOCOMMERCE_SECRET")

# Couriers change their sites, so each link can be replaced: TRACKING_URL_ROYAL_MAIL and so on.
TRACKING_URLS = {
    carrier: setting(f"TRACKING_URL_{carrier.upper().replace('-', '_')}", courier.tracking_url)
    for carrier, courier in COURIERS.items()
}

# Celery

CELERY_BROKER_URL = REDIS_URL
# In local time, beat falls silent for an hour when the clocks go back.
CELERY_TIMEZONE = "UTC"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_timeout": 5, "socket_connect_timeout": 2}
# On a small server, one process for each core would leave none free while a provider hangs.
CELERY_WORKER_CONCURRENCY = 4
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULE_FILENAME = str(DATA_DIR / "beat-schedule")

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["cobaltshop.api.permissions.Token"],
    "DEFAULT_PERMISSION_CLASSES": ["cobaltshop.api.permissions.HasRole"],
    "DEFAULT_PARSER_CLASSES": ["cobaltshop.api.parsers.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "cobaltshop.api.pagination.NewestFirstPagination",
    "DEFAULT_SCHEMA_CLASS": "cobaltshop.api.schema.ShopSchema",
    "EXCEPTION_HANDLER": "cobaltshop.api.errors.exception_response",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "UNICODE_JSON": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "cobaltshop",
    "VERSION": "1",
    "DESCRIPTION": (
        "Orders, sizing, stock and the build queue. Send `Authorization: Bearer TOKEN`. "
        "Sets of values (stages, reasons, statuses) may gain members, and replies may gain "
        "fields. A machine's slug never changes."
    ),
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "ENABLE_DJANGO_DEPLOY_CHECK": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    # Without the default hook, choices stay inline and need no names of their own.
    "POSTPROCESSING_HOOKS": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}


LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "redacting": {
            "class": "cobaltshop.logs.RedactingFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "redacting"}},
    "root": {"handlers": ["console"], "level": log_level()},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # At INFO it logs request addresses, which hold phone numbers.
        "twilio": {"level": "WARNING"},
        # At DEBUG it logs request addresses, which may hold WooCommerce's secret.
        "urllib3": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        # Celery gives these a handler of its own, which would not redact, unless they have one.
        "celery.task": {"handlers": ["console"], "propagate": False},
        "multiprocessing": {"handlers": ["console"], "propagate": False},
        "gunicorn.error": {"handlers": [], "level": "INFO", "propagate": True},
        # Addresses hold what staff searched for, which no pattern could recognise.
        "gunicorn.access": {"handlers": [], "level": "WARNING", "propagate": False},
    },
}
