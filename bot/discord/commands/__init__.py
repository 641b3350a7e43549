"""Slash commands. `tree` lists them all."""
