"""The ranges of global unit ids, and how an id is written."""

import re

from lexicode.errors import InputError

CHARACTERS = range(0x110000)
CONTROLS = range(0x110000, 0x120000)
STANDARD = range(0x200000, 0x70000000)
REGISTRY_PRIVATE = range(0x70000000, 0x78000000)
PROJECT_PRIVATE = range(0x78000000, 0x80000000)

# In id order from the start of CONTROLS. CHAR is the row shared by characters that have none of their own.
CONTROL_NAMES = ("PAD", "BOS", "EOS", "SEP", "MASK", "UNK", "SWITCH", "CHAR", *(f"SPARE{n}" for n in range(16)))


def format_id(unit_id: int) -> str:
    return f"L+{unit_id:04X}"


def is_written_id(text: str) -> bool:
    """Whether a text that may be a word or an id is an id."""
    return re.fullmatch(r"[Ll]\+[0-9A-Fa-f]+", text) is not None


def parse_id(text: str) -> int:
    """Read `L+20A3F1` or a decimal number."""
    digits, base = (text[2:], 16) if text[:2].upper() == "L+" else (text, 10)
    try:
        unit_id = int(digits, base) if digits.isascii() and digits.isalnum() else -1
    except ValueError:
        unit_id = -1
    if not 0 <= unit_id < PROJECT_PRIVATE.stop:
        raise InputError(f"{text[:40]!r} is not a unit id; write it as L+20A3F1 or as a decimal number below 2^31")
    return unit_id
