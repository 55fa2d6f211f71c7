"""A study as one file, to keep or to take to another installation."""
