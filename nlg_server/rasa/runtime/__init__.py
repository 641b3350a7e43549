"""Real Rasa as a child process: its environment, training and running."""
