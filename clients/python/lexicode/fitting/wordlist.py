"""A project's own words, which get a row whatever their frequency."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError
from lexicode.fitting.learning import language_tag
from lexicode.formats.extension import MAX_SPELLING, OwnWord
from lexicode.formats.records import NO_LANGUAGE
from lexicode.inputs.documents import BadRecords, InputOptions
from lexicode.inputs.wordlists import listed_words


def own_word(text: str, language: str | None, tokenizer: Tokenizer) -> OwnWord:
    """With no language, it is in the one that the table knows it in, else in the table's first."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if not 0 < len(text) <= MAX_SPELLING:
        raise InputError(f"{text!r:.40} cannot be a word; use 1 to {MAX_SPELLING} characters")
    if any(unicodedata.category(character) == "Cc" for character in text):
        raise InputError(f"{text!r:.40} cannot be a word; remove its control characters")
    if not any(map(str.isalpha, text)) and len(tokenizer.chunks(text)) == 1:
        return OwnWord(text, kind="group")
    if not language:
        known = tokenizer.lookup(text)
        candidates = (known.language if known and known.kind != "group" else None, *tokenizer.languages)
        language = next((tag for tag in candidates if tag and tag in tokenizer.languages), NO_LANGUAGE)
    return OwnWord(text, language_tag(language, tokenizer), kind="phrase" if " " in text else "lemma")


def read_words(
    path: Path,
    language: str | None,
    tokenizer: Tokenizer,
    encoding: str,
    quotes: str | None = None,
    bad: BadRecords | None = None,
) -> Iterator[OwnWord]:
    listed = list(listed_words(path, InputOptions(encoding=encoding, quotes=quotes)))
    if not listed:
        raise InputError(f"{path} lists no word; write one on each line")
    for line, text, own_language, fault in listed:
        try:
            if fault:
                raise InputError(fault)
            yield own_word(text, own_language or language, tokenizer)
        except InputError as error:
            (bad or BadRecords(skip=False)).meet(f"{path}, line {line}", str(error))
