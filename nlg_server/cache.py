"""The user's cache folder: things that are slow to make and safe to delete."""

from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """Give the folder of converted models, data sets and Rasa's environment, whatever MIEN_HOME is."""
    return user_cache_path("mien", appauthor=False, ensure_exists=True)
