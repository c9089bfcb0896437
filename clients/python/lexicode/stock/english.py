"""Model-written English and program code: what a base model already does well, and must go on doing."""

from importlib.resources import files

_PASSAGES = (files("lexicode.stock") / "english.txt").read_text("utf-8").rstrip("\n").split("\n====\n")

ALL = tuple(_PASSAGES)
# Tokens are chosen and first vectors fitted with the one part, and the reported loss is measured on the other.
FITTED, HELD_OUT = ALL[:-2], ALL[-2:]
