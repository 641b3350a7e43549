"""`mien eval`: every quality figure, with its 95% interval."""
