"""A Discord on loopback that enforces the documented rules, for stock discord.py. Start from `harness`."""
