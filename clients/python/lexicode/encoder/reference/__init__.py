"""The encoder and decoder in plain Python: the specification that the native ones must agree with.

Read `characters`, `spelling`, `readings`, `encoder`, `path` and `attachments`, in that order.
"""

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from lexicode.encoder.encoding import Encoding
from lexicode.encoder.reference.attachments import Attacher, fold_margins
from lexicode.encoder.reference.encoder import Encoder
from lexicode.encoder.reference.spelling import TokenSpeller
from lexicode.formats import sections
from lexicode.formats.table import Table


class Reference:
    """Stands in for the native codec."""

    def __init__(self, table: Table) -> None:
        table.verify()
        self._table = table
        self._speller = TokenSpeller(table)
        self._encoder = Encoder(table, self._speller)
        self._attacher = Attacher(self._speller)

    def encode(self, text: str, hint: int, trace: bool) -> Encoding:
        if not isinstance(text, str):
            raise TypeError
        passages = map(self._attacher.attach, self._encoder.encode(text, hint))
        tokens = [token for passage in passages for token in fold_margins(passage, self._table.rules)]
        rows = [token.row | (token.trace << sections.TRACE_SHIFT if trace else 0) for token in tokens]
        return Encoding(
            np.array(rows, np.int32), np.array([token.modifiers for token in tokens], np.int64), self._table
        )

    def encode_all(
        self, texts: tuple[str, ...], hint: int, _threads: int
    ) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int64]]:
        encodings = [self.encode(text, hint, False) for text in ("", *texts)]
        rows, modifiers = (
            np.concatenate([each.ids for each in encodings]),
            np.concatenate([each.modifiers for each in encodings]),
        )
        return rows, modifiers, np.cumsum([*map(len, encodings)], dtype=np.int64)

    def decode(
        self, rows: NDArray[np.int32], modifiers: NDArray[np.int64], ends: NDArray[np.int64] | None
    ) -> tuple[str, int]:
        texts = []
        for row, packed in zip(rows.tolist(), modifiers.tolist(), strict=True):
            if not self._speller.is_valid(row, packed):
                break
            texts.append(self._speller.token(row, packed))
        if ends is not None:
            ends[: len(texts)] = list(accumulate(map(len, texts)))
        return "".join(texts), len(texts)

    # The native codec's short cuts, which the reference never takes.

    def encode_plainly(self, _text: str) -> Encoding | None:
        return None

    def decode_plainly(self, _ids: object, _modifiers: object) -> str | None:
        return None

    def chunk_bounds(self, text: str) -> NDArray[np.int32]:
        return np.array([0, *accumulate(map(len, self._speller.characters.chunks(text)))], np.int32)
