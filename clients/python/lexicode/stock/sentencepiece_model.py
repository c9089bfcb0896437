"""`tokenizer.model` with the new tokens, for the tools that read it and not `tokenizer.json`."""

from typing import Any

from sentencepiece import sentencepiece_model_pb2

from lexicode.stock.bpe import Bpe

# New pieces merge after all old ones, of which some are scored -1e9. A float32 that large tells steps of 256 apart.
_FIRST_SCORE, _SCORE_STEP = -2e9, -256


def extended(stored: bytes, bpe: Bpe) -> bytes:
    model: Any = sentencepiece_model_pb2.ModelProto.FromString(stored)  # type: ignore[attr-defined]
    for number, token in enumerate(bpe.tokens[len(model.pieces) :], len(model.pieces)):
        kind = "NORMAL" if token and number not in bpe.added else "USER_DEFINED"
        model.pieces.add(piece=token or f"<unused id {number}>", score=_FIRST_SCORE + _SCORE_STEP * number, type=kind)
    return bytes(model.SerializeToString())
