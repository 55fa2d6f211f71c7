"""Simulated annotators, for dry runs and the demo. Their raters are marked as simulated."""
