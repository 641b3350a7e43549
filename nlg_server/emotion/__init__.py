"""Reading the user's emotion, and choosing the reply's."""
