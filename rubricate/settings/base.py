"""Where the server runs, and what it connects to."""

from pathlib import Path
from urllib.parse import urlsplit

import environ

from rubricate.home import home, secret_key

env = environ.Env()

HOME = home()
PACKAGE = Path(__file__).parents[1]
# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DEBUG = env.bool("RUBRICATE_DEBUG", default=False)
SECRET_KEY = env.str("RUBRICATE_SECRET_KEY", default="") or secret_key(HOME)

# The address at which people reach this server, where that is not the loopback one.
PUBLIC_URL = env.str("RUBRICATE_URL", default="").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
# The reverse proxies whose X-Forwarded-For and X-Forwarded-Proto are believed.
PROXIES = [address.strip() for address in env.list("RUBRICATE_PROXIES", default=[])]
# Without a known proxy every request looks like plain HTTP, and a redirect would never end.
if PROXIES and SESSION_COOKIE_SECURE:
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    # Less than the year that browsers' preload lists ask for, so no domain is bound for good.
    SECURE_HSTS_SECONDS = 30 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Browsers share cookies between the ports of a host, so these names keep clear of other apps.
SESSION_COOKIE_NAME = "rubricate_session"
CSRF_COOKIE_NAME = "rubricate_csrf"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],  # the way back to Prolific is a link
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

ROOT_URLCONF = "rubricate.urls"
WSGI_APPLICATION = "rubricate.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

if env.str("DATABASE_URL", default=""):
    database = env.db("DATABASE_URL")
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(HOME / "rubricate.sqlite3")}
if database["ENGINE"].endswith("sqlite3"):
    database["OPTIONS"] = {
        # A deferred transaction that later writes fails at once when another writer is busy.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # FULL syncs each commit, so an acknowledged label survives a power cut.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    # Without these, a request waits for minutes on a server that has gone without a word.
    patience = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10}
    database["OPTIONS"] = patience | database.get("OPTIONS", {})
DATABASES = {"default": database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

USE_I18N = False
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step
MEDIA_ROOT = HOME / "uploads"  # never served

# With no broker, a worker looks in the database for jobs that are due, and sends them to itself.
HAS_BROKER = bool(env.str("CELERY_BROKER_URL", default=""))
# kombu warns at each start unless the address has a host, even for memory.
CELERY_BROKER_URL = env.str("CELERY_BROKER_URL") if HAS_BROKER else "memory://localhost"
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, float] = {"polling_interval": 0.05}
if CELERY_BROKER_URL.startswith("redis"):
    # A page that starts a job must not wait for a broker that is down, or that has gone silent.
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 2,
    }
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # the sweep sends a lost message again
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # there are none; or it warns
CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # a worker waits for its broker however long it takes
WORKERS_SWEEP = env.bool("RUBRICATE_WORKERS_SWEEP", default=True)
PULSE_FILE = env.str("RUBRICATE_PULSE_FILE", default="")

PROLIFIC_TOKEN = env.str("PROLIFIC_TOKEN", default="").strip()
PROLIFIC_URL = (env.str("PROLIFIC_URL", default="") or "https://api.prolific.com").rstrip("/")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "logging.Formatter" if DEBUG else "rubricate.logs.Formatter",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        # These two have handlers of their own, which would print any exception's message.
        "django": {"handlers": []},
        "_granian": {"handlers": [], "propagate": True},
    },
}
