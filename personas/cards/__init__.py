"""Character cards and lorebooks: the files that carry them, and their text as a persona's fields."""
