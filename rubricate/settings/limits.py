"""How much a request may bring, and how often."""

DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000  # a page of 100 items, each with a long checklist
