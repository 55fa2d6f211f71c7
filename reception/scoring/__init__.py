"""Scorers of the text alone. A kind of scorer is a job handler that calls `scorers.store`."""
