"""`tokenizer.model` with the new tokens, for the tools that read it and not `tokenizer.json`."""

import struct

import sentencepiece

from lexicode.stock.bpe import Bpe

_NORMAL, _USER_DEFINED = 1, 4
# New pieces merge after all old ones, of which some are scored -1e9. A float32 that large tells steps of 256 apart.
_FIRST_SCORE, _SCORE_STEP = -2e9, -256


def extended(model: bytes, bpe: Bpe) -> bytes:
    """In a protocol buffer, more entries of a repeated field may simply follow the message."""
    known = sentencepiece.SentencePieceProcessor(model_proto=model).get_piece_size()
    pieces = []
    for number, token in enumerate(bpe.tokens[known:], known):
        text = _first_field((token or f"<unused id {number}>").encode())
        score = b"\x15" + struct.pack("<f", _FIRST_SCORE + _SCORE_STEP * number)
        kind = bytes([0x18, _NORMAL if token and number not in bpe.added else _USER_DEFINED])
        pieces.append(_first_field(text + score + kind))
    return b"".join([model, *pieces])


def _first_field(content: bytes) -> bytes:
    """Field 1 with its length, which takes one or two groups of seven bits."""
    high, low = divmod(len(content), 128)
    return bytes([0x0A, low | 128, high] if high else [0x0A, low]) + content
