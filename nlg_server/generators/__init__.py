"""Sources of candidate replies."""
