"""The NLG server: a persona and a history in, a reply with a fitting emotion out."""

import os

# Libraries read these when they are imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
