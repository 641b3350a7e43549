"""From a model's next-token scores to one reply."""
