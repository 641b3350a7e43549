"""A persona's avatars, one for each emotion. The neutral one is its usual picture."""
