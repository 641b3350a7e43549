"""The shared vocabulary, persona file readers and the bundled personas."""
