"""The keys that a query may stand for, by how people write each script in Latin letters: `potha` for `pota`."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

_MAX_KEYS_A_SCRIPT = 32
_MAX_QUERY = 32
_VOWELS = tuple("aeiou")


class Guess(NamedTuple):
    """A key, for words whose first character lies in a range."""

    key: str
    first: int
    last: int


class _Script:
    def __init__(self, declared: dict[str, Any]) -> None:
        self.letters: list[int] = declared["letters"]
        self._unspoken: str = declared.get("unspoken", "")
        self._meant = {typed: meant.replace("_", "").split(" ") for typed, meant in declared["typed"].items()}
        self._parts = re.compile("|".join([*sorted(self._meant, key=len, reverse=True), "."]))

    def keys(self, typed: str) -> list[str]:
        """The likeliest ones: a key's cost is the sum of its choices' places in their lists."""
        kept = [(0, "")]
        for choices in self._choices(typed):
            longer = [(cost + place, key + choice) for cost, key in kept for place, choice in enumerate(choices)]
            kept = sorted(longer)[:_MAX_KEYS_A_SCRIPT]
        return list(dict.fromkeys(key for _, key in kept))

    def _choices(self, typed: str) -> Iterator[Sequence[str]]:
        parts = self._parts.findall(typed)
        for part, following in zip(parts, [*parts[1:], ""], strict=True):
            yield self._meant.get(part, [part])
            if self._unspoken and not part.endswith(_VOWELS) and not following.startswith(_VOWELS):
                yield ("", self._unspoken) if following else (self._unspoken, "")


_DECLARED = tomllib.loads(files(__package__).joinpath("habits.toml").read_text("utf-8"))
_SCRIPTS = list(map(_Script, _DECLARED.values()))


def guesses(key: str) -> list[Guess]:
    if not 0 < len(key) <= _MAX_QUERY:
        return []
    return [
        Guess(other, *script.letters) for script in _SCRIPTS for other in script.keys(key) if other not in (key, "")
    ]
