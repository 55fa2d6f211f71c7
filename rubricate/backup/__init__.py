"""Backing up a whole installation and restoring it, while it runs."""
