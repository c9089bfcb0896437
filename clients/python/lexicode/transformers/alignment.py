"""Which text, word and characters each token stands for: what `BatchEncoding.word_ids` and its relatives read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.transformers.sequences import END, NOTHING, ROW, SEQUENCE, START, WORD, Text, Tokens, row_name

Span = tuple[int, int]


@dataclass(frozen=True)
class Alignment:
    """One padded sequence, with the methods of a fast tokenizer's encoding. Each list is made when it is asked for.

    A word of a plain text is one of its chunks. A token that spans several has the number of the first.
    """

    _tokenizer: Tokenizer
    _texts: tuple[Text, ...]
    _tokens: Tokens

    def __getstate__(self) -> dict[str, Any]:
        """A stored batch must open without its table, so what needs the table is worked out now."""
        return vars(self) | {"_tokenizer": None, "_words": self._words, "tokens": self.tokens}

    @property
    def n_sequences(self) -> int:
        return len(self._texts)

    @cached_property
    def tokens(self) -> list[str]:
        rows = self._tokens[:, ROW].tolist()
        names = {row: row_name(self._tokenizer, row) for row in set(rows)}
        return [names[row] for row in rows]

    @cached_property
    def offsets(self) -> list[Span]:
        return [(start, end) for start, end in self._tokens[:, [START, END]].tolist()]

    @cached_property
    def sequence_ids(self) -> list[int | None]:
        return [None if number == NOTHING else number for number in self._tokens[:, SEQUENCE].tolist()]

    @cached_property
    def word_ids(self) -> list[int | None]:
        return [first if first != NOTHING else None for first, _ in self._words]

    @cached_property
    def _words(self) -> list[list[int]]:
        """The first and the last word of each token."""
        words = self._tokens[:, [WORD, WORD]]
        for number, text in enumerate(self._texts):
            if isinstance(text, str):
                own = self._tokens[:, SEQUENCE] == number
                ends = np.cumsum([len(chunk) for chunk in self._tokenizer.chunks(text)])
                words[own, 0] = ends.searchsorted(self._tokens[own, START], "right")
                words[own, 1] = np.maximum(words[own, 0], ends.searchsorted(self._tokens[own, END]))
        return words.tolist()  # type: ignore[no-any-return]

    def token_to_sequence(self, token: int) -> int | None:
        return self.sequence_ids[token]

    def token_to_word(self, token: int) -> int | None:
        return self.word_ids[token]

    def token_to_chars(self, token: int) -> Span | None:
        return None if self.sequence_ids[token] is None else self.offsets[token]

    def word_to_tokens(self, word: int, sequence: int = 0) -> Span | None:
        found = [token for token in self._of(sequence) if self._words[token][0] <= word <= self._words[token][1]]
        return (found[0], found[-1] + 1) if found else None

    def word_to_chars(self, word: int, sequence: int = 0) -> Span | None:
        span = self.word_to_tokens(word, sequence)
        return span and (self.offsets[span[0]][0], self.offsets[span[1] - 1][1])

    def char_to_token(self, place: int, sequence: int = 0) -> int | None:
        return next((t for t in self._of(sequence) if self.offsets[t][0] <= place < self.offsets[t][1]), None)

    def char_to_word(self, place: int, sequence: int = 0) -> int | None:
        token = self.char_to_token(place, sequence)
        return None if token is None else self.word_ids[token]

    def _of(self, sequence: int) -> list[int]:
        return [token for token, number in enumerate(self.sequence_ids) if number == sequence]
