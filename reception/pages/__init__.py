"""The reports on how messages were received."""
