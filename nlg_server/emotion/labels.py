"""The classifier's outputs: a softmax over the 32 emotions, then three yes-or-no heads."""

from personas.emotion import FEELINGS

HEADS = ("neutral", "crisis", "disclosure")
LABELS = (*map(str, FEELINGS), *HEADS)
MAX_TOKENS = 128
