"""Importing existing labels from a file into a study."""
