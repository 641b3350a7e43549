"""Conversations, in Discord and in the terminal."""
