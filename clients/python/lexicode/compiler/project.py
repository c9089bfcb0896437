"""Adds a project's extension to the lexicon."""

from itertools import count

from lexicode.compiler.lexicon import USES, Headword, Lexicon, Spelling
from lexicode.formats import sections
from lexicode.formats.extension import Extension, Word
from lexicode.formats.ids import PROJECT_PRIVATE


def extend(lexicon: Lexicon, extension: Extension) -> None:
    """Re-rank the spellings that the release has, and give the others private ids in the order listed."""
    languages, fresh_ids = lexicon.languages, count(PROJECT_PRIVATE.start)

    def add(kind: str, text: str, language: int) -> Spelling:
        unit = next(fresh_ids)
        lexicon.units[unit] = Headword(kind, text, language, "provisional")
        return Spelling(unit, language, text, "", 0, 0, 0)

    def piece(text: str) -> Spelling:
        if len(text) == 1:
            return lexicon.character(text)
        if text not in lexicon.pieces:
            lexicon.pieces[text] = add("group", text, sections.NEUTRAL)
        return lexicon.pieces[text]

    def word(entry: Word) -> Spelling:
        language = languages.tags.index(entry.language)
        if found := lexicon.find(entry.text, language or None):
            return found
        if entry.kind == "group" or not language:
            return piece(entry.text)
        key = lexicon.unicode.lower_one(entry.text, languages.turkic[language])
        return lexicon.words[language].setdefault(key, add(entry.kind, entry.text, language))

    counted = [(word(entry), entry.zipf) for entry in extension.words]
    counted += [(piece(text), zipf) for text, zipf in sorted(extension.pieces.items())]
    for spelling, zipf in counted:
        if zipf:
            spelling.uses += USES[zipf] * max(languages.own_weight, languages.weights[spelling.language])
            spelling.zipf = zipf
            lexicon.measured.add(spelling)
        else:
            lexicon.required.append(spelling)
