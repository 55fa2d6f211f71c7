"""Durable background work: the row is the truth, and a Celery message only wakes a worker."""
