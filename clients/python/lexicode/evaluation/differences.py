"""How much of a text two tables encode differently."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.exchange import Exchange
from lexicode.formats.ids import REGISTRY_PRIVATE


class Change(NamedTuple):
    bytes: int
    changed_bytes: int
    old_tokens: int
    new_tokens: int

    @property
    def share(self) -> float:
        return self.changed_bytes / self.bytes if self.bytes else 0.0


def changed_bytes(old: Tokenizer, new: Tokenizer, texts: Iterable[str]) -> Change:
    """A token is unchanged if the other table has one in the same place with the same word and modifiers."""
    numbers: dict[object, int] = {}
    before, after = _Reader(old, numbers), _Reader(new, numbers)
    size = changed = old_tokens = new_tokens = 0
    for text in texts:
        was, now = before.tokens(text), after.tokens(text)
        size += _size(text)
        changed += sum(_size(text[start:end]) for start, end, _ in set(was).difference(now))
        old_tokens, new_tokens = old_tokens + len(was), new_tokens + len(now)
    return Change(size, changed, old_tokens, new_tokens)


def _size(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))


class _Reader:
    """Gives each token a number that is the same in both tables if its meaning is."""

    def __init__(self, tokenizer: Tokenizer, numbers: dict[object, int]) -> None:
        self._tokenizer, self._exchange, self._numbers = tokenizer, Exchange(tokenizer), numbers
        self._number = cache(self._look_up)

    def tokens(self, text: str) -> list[tuple[int, int, int]]:
        encoding = self._tokenizer.encode(text)
        bounds = self._tokenizer.offsets(encoding).tolist()
        numbers = map(self._number, encoding.ids.tolist(), encoding.modifiers.tolist())
        return list(zip(bounds, bounds[1:], numbers, strict=False))

    def _look_up(self, row: int, modifiers: int) -> int:
        [token] = self._exchange.to_portable([row], [modifiers])
        unit = (token.kind, token.language, token.label) if token.unit_id >= REGISTRY_PRIVATE.start else token.unit_id
        return self._numbers.setdefault((unit, *sorted(token.modifiers.items())), len(self._numbers))
