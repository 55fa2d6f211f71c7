"""The names of the Celery queues."""

DEFAULT_QUEUE, MODELS_QUEUE = "celery", "models"
