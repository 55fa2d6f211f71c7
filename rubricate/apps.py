from importlib import import_module

from django.apps import AppConfig


class RubricateConfig(AppConfig):
    name = "rubricate"

    def ready(self) -> None:
        # Here, not in the package's __init__, so that commands on files never load Celery.
        import_module("rubricate.celery")
