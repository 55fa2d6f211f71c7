import gc
import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rubricate.settings")

application = get_wsgi_application()

# By default, the collector would run several times in each request.
gc.freeze()
gc.set_threshold(20_000)
