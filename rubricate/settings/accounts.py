"""Signing in, and the mail that resets a password."""

from datetime import timedelta
from urllib.parse import urlsplit

from rubricate.settings.base import PUBLIC_URL, env

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "/"
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60  # how long a sign-in link or a reset link lasts
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
_VALIDATORS = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_VALIDATORS}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_VALIDATORS}.CommonPasswordValidator"},
    {"NAME": f"{_VALIDATORS}.NumericPasswordValidator"},
    {"NAME": f"{_VALIDATORS}.UserAttributeSimilarityValidator"},
]

# By name alone, a stranger could lock anyone out. By address alone, one classmate could lock out
# the class, and behind a proxy everyone.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "accounts.passwords.network_of"
AXES_USERNAME_CALLABLE = "accounts.browsers.counted_name"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False
# The sign-in view reports a lockout, so that no middleware runs in the annotator's requests.
SILENCED_SYSTEM_CHECKS = ["axes.W002"]

_MAIL_URL = env.str("RUBRICATE_MAIL_URL", default="")
RESET_BY_MAIL = bool(_MAIL_URL and PUBLIC_URL)
if _MAIL_URL:
    vars().update(env.email_url_config(_MAIL_URL))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = (
    env.str("RUBRICATE_MAIL_FROM", default="") or f"rubricate@{urlsplit(PUBLIC_URL).hostname}"
)
