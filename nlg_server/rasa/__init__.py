"""Rasa's NLG contract, and the bundled assistant."""
