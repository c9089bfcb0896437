"""An analysed line as a sentence of CoNLL-U. The dictionary knows no syntax, so those columns are empty."""

import re
from collections.abc import Iterator, Sequence

from lexicode.dictionaries.records import Word
from lexicode.formats.ids import format_id
from lexicode.words.features import to_ud

_SIGN = re.compile(r"([^\s\ufeff])\1*")


def sentence(number: int, line: str, words: Sequence[Word]) -> str:
    rows = []
    for place, word in enumerate(_with_signs(line, words), 1):
        part_of_speech, features = to_ud(word.inflection or "")
        notes = {
            "Guessed": "Yes" * word.guessed,
            "Lang": word.language,
            "SpaceAfter": "No" * bool(line[word.end : word.end + 1].strip()),
            "TokenRange": f"{word.start}:{word.end}",
            "Unit": word.unit_id and format_id(word.unit_id),
        }
        misc = "|".join(f"{name}={value}" for name, value in notes.items() if value)
        columns = (word.text, word.lemma, part_of_speech, word.inflection, features, "", "", "", misc)
        rows.append("\t".join([str(place), *(" ".join((column or "_").split()) for column in columns)]))
    text = " ".join(line.removeprefix("\ufeff").split())
    return "\n".join([f"# sent_id = {number}", f"# text = {text}", *rows, "", ""])


def _with_signs(line: str, words: Sequence[Word]) -> Iterator[Word]:
    """Punctuation and symbols are tokens too, with no reading."""
    at = 0
    for word in (*words, None):
        for sign in _SIGN.finditer(line, at, word.start if word else len(line)):
            yield Word(sign[0], *sign.span(), None, None, None, None, False)
        if word:
            yield word
            at = word.end
