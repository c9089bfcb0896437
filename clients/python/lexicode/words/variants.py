"""The other ways in which a listed spelling is typed, as rules that give all of them one key."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from lexicode.formats.records import Respelling

# Scripts that are written without spaces, so that a word may start anywhere in a run of their letters.
UNSPACED_SCRIPTS = frozenset({"Hani", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"})
_ACCENT = re.compile("[\u0300-\u036f]")


class Writing(NamedTuple):
    """How a language is written. writing.toml explains the fields."""

    alike: list[tuple[str, str]]
    mutations: list[str]
    proclitics: list[str]
    enclitics: list[str]
    links: list[str] | None
    syllables: bool


@cache
def _declared() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("writing.toml").read_text("utf-8"))


def writing(tag: str) -> Writing:
    own = _declared().get(tag.partition("-")[0], {})

    def runs(slots: list[list[str]]) -> list[str]:
        return sorted({"".join(run) for run in product(*(["", *slot] for slot in slots))} - {""})

    return Writing(
        [(listed, typed) for listed, typed in (*_declared()["all"]["alike"], *own.get("alike", ()))],
        own.get("mutations", []),
        runs(own.get("proclitics", [])),
        runs(own.get("enclitics", [])),
        own.get("links"),
        own.get("syllables", False),
    )


class Variants(NamedTuple):
    """A key loses the `dropped` characters, and then each of `replaced` is replaced, the longest first."""

    dropped: str
    replaced: dict[str, str]

    @classmethod
    def of(cls, tag: str, respellings: Iterable[Respelling], folded: Callable[[str], str]) -> "Variants":
        """`folded` takes a text to the keys' lower case and normal form."""
        given = [*((each.listed, each.typed) for each in respellings), *writing(tag).alike]
        pairs = [(folded(listed), folded(typed)) for listed, typed in given]
        dropped = "".join(sorted({one + two for one, two in pairs if len(one + two) == 1}))
        kept = dict.fromkeys(map(ord, dropped))
        pairs = [(one.translate(kept), two.translate(kept)) for one, two in pairs]
        replaced: dict[str, str] = {}
        for group in sorted(_groups(pair for pair in pairs if all(pair)), key=lambda each: max(map(len, each))):
            # The rules for single letters also hold inside the longer ones: `ї` is `i` with a diaeresis, like `ï`.
            plainest = _replace(min(group, key=_plainness), replaced)
            replaced |= {text: plainest for text in group if _replace(text, replaced) != plainest}
        return cls(dropped, dict(sorted(replaced.items())))


def _groups(pairs: Iterable[tuple[str, str]]) -> list[list[str]]:
    """The sets of texts that some chain of pairs makes alike."""
    group_of: dict[str, set[str]] = {}
    for one, two in pairs:
        joined = group_of.get(one, {one}) | group_of.get(two, {two})
        group_of |= dict.fromkeys(joined, joined)
    return sorted(map(list, {tuple(sorted(group)) for group in group_of.values()}))


def _plainness(text: str) -> tuple[bool, bool, int, str]:
    """Latin letters without accents stand for their group, so that terms can be read."""
    return not text[0].isascii(), bool(_ACCENT.search(text)), -len(text) if text.isalpha() else len(text), text


def _replace(text: str, replaced: Mapping[str, str]) -> str:
    inside = sorted((each for each in replaced if each in text), key=len, reverse=True)
    return re.sub("|".join(map(re.escape, inside)), lambda found: replaced[found[0]], text) if inside else text
