"""Reviewing ratings: in the terminal, on a web page, and as an export."""
