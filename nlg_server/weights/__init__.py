"""The shipped adapters, and the way from a model's description to its weights."""
