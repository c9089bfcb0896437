"""What the catalogue can hold as a text. A new spelling must also pass `vetting`, which knows markup from a word."""

import unicodedata

import regex

from lexicode.formats.records import CODE
from lexicode.words.problems import Problem, quoted

MAX_SPELLING = 200
MAX_NOTE = 2_000

# Editors put these around right-to-left words, where they are layout, as blanks are.
_DIRECTION_MARKS = "\u200e\u200f\u061c\u202a\u202b\u202c"
_PLAIN = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_UNSTORABLE = regex.compile(r"[\0\p{Cs}]")
_CONTROL = regex.compile(r"\p{Cc}")
# Joiners and the Mongolian vowel separator are the format characters that belong to a spelling.
_INVISIBLE = regex.compile(r"(?V1)[\p{Cn}\ufffd\p{Cf}--[\u200c\u200d\u180e]]")
_MARKUP = regex.compile(r"&#?\w+;|\S#\p{L}|</?\p{L}[^<>]*>|\[\[|\]\]|\{\{|\}\}|'''|```|://|\|")
_SUBSTANCE = regex.compile(r"[\p{L}\p{M}\p{N}\p{S}\p{Co}]")
_LEADING_MARK = regex.compile(r"[\p{M}\u200c\u200d]")


def composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def exact(text: str, limit: int = MAX_SPELLING) -> str:
    """Text that is kept as it is, provided that the database can hold it."""
    if len(text) > limit:
        raise Problem("too-long", f"{quoted(text)} is longer than {limit:,} characters; shorten it")
    if _UNSTORABLE.search(text):
        raise Problem(
            "bad-character", f"{quoted(text)} holds NUL, or bytes that are not in the file's encoding; remove them"
        )
    return text


def prose(text: str, limit: int = MAX_NOTE) -> str:
    """A note, name or identifier: trimmed, on one line, and composed."""
    cleaned = composed(exact(" ".join(text.split()), limit))
    if not cleaned:
        raise Problem("empty", "a text is empty; fill it in or leave the entry out")
    if found := _CONTROL.search(cleaned):
        raise _bad_character(cleaned, found[0])
    return cleaned


def _bad_character(text: str, character: str) -> Problem:
    return Problem("bad-character", f"{quoted(text)} holds U+{ord(character):04X}, which spells nothing; remove it")


def spelling(kind: str, text: str, language: str = "") -> str:
    """The spelling under which a unit of this kind, or one of its forms, is filed."""
    if kind == "group":
        if len(text) < 2:
            raise Problem("empty", f"{quoted(text)} is no group; a group has two characters or more")
        return exact(text)
    if len(text) <= MAX_SPELLING // 3 and _PLAIN.fullmatch(text):
        return composed(text)
    text = prose(text.strip().strip(_DIRECTION_MARKS), MAX_SPELLING)
    if found := _INVISIBLE.search(text):
        raise _bad_character(text, found[0])
    if language == CODE:
        return text
    if found := _MARKUP.search(text):
        raise Problem("markup", f"{quoted(text)} holds markup ({quoted(found[0])}); give the plain spelling")
    if not _SUBSTANCE.search(text):
        raise Problem("no-word", f"{quoted(text)} is only punctuation; give a word")
    if kind != "morpheme" and _LEADING_MARK.match(text):
        raise Problem("no-word", f"{quoted(text)} starts with a mark that has no letter; give the whole word")
    return text
