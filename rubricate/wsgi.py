import gc
import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rubricate.settings")

application = wrap_wsgi_with_proxy_headers(get_wsgi_application(), settings.PROXIES)

# By default, the collector would run several times in each request.
gc.freeze()
gc.set_threshold(20_000)
