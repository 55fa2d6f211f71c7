"""Prolific: the way in, completion codes, the API, review and payment."""
