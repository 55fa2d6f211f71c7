"""How messages are received: threads of comments and their replies."""
