"""A project's own words, which get a row whatever their frequency."""

import io
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError
from lexicode.fitting.learning import language_tag
from lexicode.formats.extension import MAX_SPELLING, Word
from lexicode.formats.records import NO_LANGUAGE
from lexicode.inputs import sheets
from lexicode.inputs.documents import Reading, read_texts
from lexicode.inputs.storage import suffix

_HEADINGS = ("word", "text")


def own_word(text: str, language: str | None, tokenizer: Tokenizer) -> Word:
    """With no language, it is in the one that the table knows it in, else in the table's first."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if not 0 < len(text) <= MAX_SPELLING:
        raise InputError(f"{text!r:.40} cannot be a word; use 1 to {MAX_SPELLING} characters")
    if any(unicodedata.category(character) == "Cc" for character in text):
        raise InputError(f"{text!r:.40} cannot be a word; remove its control characters")
    if not any(map(str.isalpha, text)) and len(tokenizer.chunks(text)) == 1:
        return Word(text, kind="group")
    if not language:
        known = tokenizer.lookup(text)
        candidates = (known.language if known and known.kind != "group" else None, *tokenizer.languages)
        language = next((tag for tag in candidates if tag and tag in tokenizer.languages), NO_LANGUAGE)
    return Word(text, language_tag(language, tokenizer), kind="phrase" if " " in text else "lemma")


def read_words(path: Path, language: str | None, tokenizer: Tokenizer, encoding: str) -> Iterator[Word]:
    """One word a line, or a CSV or TSV with a column headed `word` and perhaps one headed `language`."""
    reading = Reading(encoding=encoding)
    reading.format_of(str(path))  # refuses a workbook by its name
    lines = list(io.StringIO("".join(read_texts([path], reading._replace(format="text"))), newline=None))
    if suffix(str(path)) in (".csv", ".tsv") or any("\t" in line.strip() for line in lines):
        rows = list(sheets.rows(lines, _HEADINGS, str(path)))
    else:
        rows = [(number, {"word": line}) for number, line in enumerate(lines, 1) if line.strip()]
    if not rows:
        raise InputError(f"{path} lists no word; write one on each line")
    for number, cells in rows:
        try:
            if cells is None:
                raise InputError("its cells do not fit the headings; quote a word that holds the separator")
            text = cells.get("word", cells.get("text", ""))
            yield own_word(text, cells.get("language", "").strip() or language, tokenizer)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
