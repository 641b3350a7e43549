"""The user's cache folder: things that are slow to make and safe to delete."""

from pathlib import Path

from platformdirs import user_cache_path

from nlg_server.errors import SetupError


def cache_folder() -> Path:
    """Give the folder of converted models, data sets and Rasa's environment, whatever MIEN_HOME is."""
    try:
        return user_cache_path("mien", appauthor=False, ensure_exists=True)
    except OSError as error:
        raise SetupError(
            f"Can't make the cache folder {error.filename}: {error.strerror}. Set XDG_CACHE_HOME."
        ) from None
