"""Refusing requests that are too large or too many. No query is made, and Redis is not asked."""
