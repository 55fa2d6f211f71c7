"""The REST API. Each endpoint calls the function that its page calls."""
