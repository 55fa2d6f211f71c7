"""Safe with no configuration. docs/running.md lists the environment variables."""

from rubricate.settings.accounts import *  # noqa: F403
from rubricate.settings.api import *  # noqa: F403
from rubricate.settings.base import *  # noqa: F403
from rubricate.settings.limits import *  # noqa: F403
from rubricate.settings.training import *  # noqa: F403

INSTALLED_APPS = [
    "rubricate",
    "console",
    "archive",
    "reception",  # before training, whose report follows its own
    "training",
    "llm_autolabel",
    "recruitment",
    "reports",
    "annotation",
    "jobs",
    "accounts",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    # Not rest_framework: only its browsable API needs that, and its tags cost each process 15 MB.
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "rubricate.limits.middleware.LimitsMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "accounts.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
