"""Reports on a study's labels."""
