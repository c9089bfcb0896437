"""Gives each form its other spellings, as forms of the same row with a `respelling` in their cell."""

import json
import re
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from lexicode.formats import sections
from lexicode.formats.extension import MAX_SPELLING
from lexicode.formats.records import Respelling
from lexicode.formats.sections import CELL_SHIFT, Meaning
from lexicode.support.arrays import Numbers, Records, opens_run

MARK = "mark"
_BETWEEN = "\0"
_SUSPECT_BANDS = 10
_RESPELLED_RANK = 1 << 15


class Respelled(NamedTuple):
    """The numbers of the forms that one rule changes, and what they become."""

    rule: int  # of `sections.RESPELLINGS`
    forms: Numbers
    texts: list[str]


def check(respellings: list[Respelling]) -> None:
    """A rule that the encoder lacks, or could not apply, must not be passed over in silence."""
    for rule, listed, typed, _ in respellings:
        is_mark = rule == MARK and not listed and len(typed) == 1 and not typed.isascii()
        if not (is_mark or (rule in sections.RESPELLINGS and listed and _BETWEEN not in listed + typed)):
            raise ValueError(f"there is no respelling {rule!r} of {listed!r} as {typed!r}")
    if len(marks_of(respellings)) > sections.MAX_MARKS:
        raise ValueError(f"a language has over {sections.MAX_MARKS} optional marks")


def marks_of(respellings: list[Respelling]) -> list[int]:
    """The characters that may be put after any letter."""
    return sorted({ord(each.typed) for each in respellings if each.rule == MARK})


def with_respelled(meaning: Meaning, by_language: list[list[Respelling]]) -> Meaning:
    """Each respelled form follows its listed one, and every cell makes room for the number of a rule."""
    respelled = _of_all_languages(meaning, by_language)
    used = sorted({each.rule for each in respelled})
    schema = json.loads(meaning["schema"][:-1].tobytes()) | {"respellings": [sections.RESPELLINGS[n] for n in used]}
    meaning["schema"] = np.frombuffer(json.dumps(schema, separators=(",", ":")).encode() + b"\0", np.uint8)
    if not respelled:
        return meaning
    bits, listed = len(used).bit_length(), meaning["forms"]
    listed["cell"][listed["row"] < len(meaning["rows"]) - 2] <<= bits
    meaning["rows"]["baked"] <<= bits
    meaning["settings"]["language_shift"][0] += bits

    sources = np.concatenate([each.forms for each in respelled])
    fresh = listed[sources]
    values = np.repeat([used.index(each.rule) + 1 for each in respelled], [len(each.forms) for each in respelled])
    fresh["cell"] |= values.astype(np.uint32) << CELL_SHIFT
    fresh["rank"] |= _RESPELLED_RANK
    fresh["roles"][fresh["roles"] & sections.CLAIMS == 0] &= sections.WORD | sections.TURKIC
    meaning["text"] = _store_texts(meaning["text"], fresh, [text for each in respelled for text in each.texts])
    order = np.argsort(sources, kind="stable")
    meaning["forms"] = np.insert(listed, sources[order] + 1, fresh[order])
    _renumber_forms(meaning, sources[order])
    return meaning


def _of_all_languages(meaning: Meaning, by_language: list[list[Respelling]]) -> list[Respelled]:
    forms = meaning["forms"]
    is_word = (forms["roles"] & (sections.WORD | sections.CLAIMS) > 0) & (forms["row"] < len(meaning["rows"]) - 2)
    languages = forms["language"] * is_word
    order = np.argsort(languages, kind="stable")
    bounds = np.searchsorted(languages[order], np.arange(len(by_language) + 1))
    capitals = {point: upper for point, _, upper in meaning["casings"][:-1].tolist()}
    return [
        respelled
        for own, start, stop in zip(by_language, bounds, bounds[1:], strict=False)
        for respelled in _of_language(forms, meaning["text"], order[start:stop], own, capitals)
    ]


def _store_texts(pool: Numbers, forms: Records, texts: list[str]) -> Numbers:
    units = np.frombuffer(("\0".join(texts) + "\0").encode("utf-16-le"), "<u2")
    lengths = np.diff(np.flatnonzero(units == 0), prepend=-1) - 1
    forms["text"], forms["length"] = len(pool) - 1 + lengths.cumsum() - lengths, lengths
    return np.concatenate([pool[:-1], units[units != 0], pool[-1:]])


def _renumber_forms(meaning: Meaning, sources: Numbers) -> None:
    """`sources` are the sorted numbers of the forms after which one was put."""
    references = [meaning[name]["form"][:-1] for name in ("before", "after", "borrowings")]
    for numbers in (*references, meaning["parts"][:-1], meaning["rows"]["first_form"]):
        moved = numbers != sections.END_OF_PARTS
        numbers[moved] += np.searchsorted(sources, numbers[moved]).astype(np.uint32)


def _of_language(
    forms: Records, pool: Numbers, numbers: Numbers, respellings: list[Respelling], capitals: dict[int, int]
) -> Iterator[Respelled]:
    """Apply one language's rules to its forms. A spelling that it lists, or that an earlier rule gives, is left out."""
    rules = {
        rule: pairs for rule, name in enumerate(sections.RESPELLINGS) if (pairs := _pairs(respellings, name, capitals))
    }
    if not rules or not len(numbers):
        return
    joined = _joined(forms[numbers], pool)
    if len(texts := joined.split(_BETWEEN)) != len(numbers):
        raise ValueError("a word holds U+0000")
    listed, made = set(compress(texts, _are_sure(forms, numbers).tolist())), set[tuple[int, str]]()
    ends = np.cumsum(np.fromiter(map(len, texts), int, len(texts)) + 1)
    for rule, pairs in rules.items():
        pattern = re.compile("|".join(map(re.escape, sorted(pairs, key=len, reverse=True))))
        found = [match.start() for match in re.finditer(f"(?:{pattern.pattern})[^{_BETWEEN}]*", joined)]
        places = np.searchsorted(ends, found, "right").tolist()
        typed = _replace(_BETWEEN.join([texts[place] for place in places]), pattern, pairs).split(_BETWEEN)
        fresh = [each for each in zip(places, typed, strict=False) if each[1] not in listed and each not in made]
        made.update(fresh)
        if fresh := [each for each in fresh if 0 < len(each[1]) <= MAX_SPELLING]:
            yield Respelled(rule, numbers[[place for place, _ in fresh]], [text for _, text in fresh])


def _are_sure(forms: Records, numbers: Numbers) -> Numbers:
    """A form ten times as common as its headword may owe its count to a respelling, as `Strasse` of `Strass` does.

    The respelling is then listed too, and the heavier of the two is read.
    """
    rows = forms["row"][numbers]
    headwords = numbers[np.maximum.accumulate(np.arange(len(rows)) * opens_run(rows))]
    return np.asarray(forms["weight"][numbers].astype(int) - forms["weight"][headwords] < _SUSPECT_BANDS)


def _pairs(respellings: list[Respelling], rule: str, capitals: dict[int, int]) -> dict[str, str]:
    """Where two pairs list the same, the first in code point order counts. A capital follows its small letter."""

    def capitalized(text: str) -> str:
        return text[:1].translate(capitals) + text[1:]

    own = sorted((each.listed, each.typed) for each in respellings if each.rule == rule)
    pairs = [*own, *((capitalized(listed), capitalized(typed)) for listed, typed in own)]
    return dict(reversed(pairs))


def _replace(text: str, pattern: re.Pattern[str], pairs: dict[str, str]) -> str:
    if all(len(listed) == 1 for listed in pairs):
        return text.translate(str.maketrans(pairs))  # far quicker where most letters change
    return pattern.sub(lambda match: pairs[match[0]], text)


def _joined(forms: Records, pool: Numbers) -> str:
    lengths = forms["length"].astype(np.int64) + 1
    ends = lengths.cumsum()
    units = pool[np.arange(ends[-1]) + np.repeat(forms["text"] - (ends - lengths), lengths)]
    units[ends - 1] = ord(_BETWEEN)
    return str(units[:-1].tobytes().decode("utf-16-le"))
