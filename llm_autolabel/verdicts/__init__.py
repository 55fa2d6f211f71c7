"""Reports on whether a model can do the people's work. The statistics are in `agreement`."""
