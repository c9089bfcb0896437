"""Groups that no word list counts: prose punctuation, runs of particles, digits and emoji."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import regex

from data.recipes.frequencies import band, frequencies
from data.recipes.sources import WORDFREQ
from lexicode.formats.records import CODE, NO_LANGUAGE, Source
from lexicode_registry.catalogue import facts

SOURCE = Source("lexicode-marks", "MIT", "model", "Punctuation, digits and particles, estimated by a model", "")
DIGIT_BANDS = {1: 64, 2: 52, 3: 36}
# Round numbers and the starts of recent years.
COMMON_TRIPLE = 50
# The zeros of Arabic, Persian, Devanagari, Bengali and Myanmar, whose digits are in everyday use.
OTHER_ZEROS, OTHER_PAIRS = "٠۰०০၀", 32
RAREST_EMOJI = 1_000


def _listed(languages: Sequence[str]) -> Iterator[facts.Piece]:
    for name in ("marks.toml", "joins.toml"):
        table = tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))
        for language in languages:
            for bands in (table.get(language, {}), table.get("*", {})):
                for zipf, groups in bands.items():
                    texts = groups.split() if isinstance(groups, str) else groups
                    yield from (facts.Piece(language, facts.group(text), int(zipf)) for text in texts)


def _digits(languages: Sequence[str]) -> Iterator[facts.Piece]:
    for length, usual in DIGIT_BANDS.items():
        for text in map("".join, product("0123456789", repeat=length)):
            common = length == 3 and (text.endswith("00") or "180" <= text <= "203")
            yield from (facts.Piece(tag, facts.group(text), COMMON_TRIPLE if common else usual) for tag in languages)
    for zero in OTHER_ZEROS:
        for pair in product(range(ord(zero), ord(zero) + 10), repeat=2):
            yield facts.Piece(NO_LANGUAGE, facts.group("".join(map(chr, pair))), OTHER_PAIRS)


def _emoji() -> Iterator[facts.Piece]:
    for text, frequency in frequencies("en").items():
        if frequency >= RAREST_EMOJI and regex.fullmatch(r"(?=[\p{Extended_Pictographic}\p{RI}])\X", text):
            # wordfreq drops the selector that asks for a picture.
            plain = len(text) == 1 and not regex.match(r"\p{Emoji_Presentation}", text)
            for spelling, tag in product([text, f"{text}\ufe0f"][: 1 + plain], ("en", NO_LANGUAGE)):
                yield facts.Piece(tag, facts.group(spelling), band(frequency))


def build(languages: Sequence[str]) -> Iterator[tuple[Source, Iterable[Any]]]:
    yield SOURCE, [*_listed([*languages, NO_LANGUAGE]), *_digits([*languages, NO_LANGUAGE, CODE])]
    yield WORDFREQ, _emoji()
