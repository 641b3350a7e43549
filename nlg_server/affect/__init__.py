"""The affect of words: valence, arousal and dominance."""
