"""The tab “Prolific”."""
