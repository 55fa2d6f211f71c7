"""Training a classifier on a label set."""
