"""Gives each form its other spellings, as forms of the same row with a `respelling` in their cell."""

import re
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from lexicode.formats import sections
from lexicode.formats.extension import MAX_SPELLING
from lexicode.formats.records import Respelling
from lexicode.support.arrays import Numbers, Records, opens_run

MARK = "mark"
_BETWEEN = "\0"
_SUSPECT_BANDS = 10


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


def respell(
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
