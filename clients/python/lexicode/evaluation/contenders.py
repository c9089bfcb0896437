"""Tables, tiktoken vocabularies, `tokenizer.json` files and SentencePiece models behind one interface."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError
from lexicode.formats.ids import CHARACTERS
from lexicode.formats.sections import FRAGMENT
from lexicode.inputs import storage
from lexicode.support.extras import require


class Tokenized(NamedTuple):
    """One text's tokens."""

    rows: Sequence[int]
    modifiers: Sequence[int]
    starts: NDArray[np.int64]  # in code points; INSIDE for a token that starts inside a character
    fallbacks: int
    intact: bool  # whether they decode to the text


INSIDE = -1


class Contender(ABC):
    name: str
    size: int

    @abstractmethod
    def cut(self, text: str) -> Tokenized: ...


class TableContender(Contender):
    """Fallback is a token with a letter that is only a group, a character or a fragment."""

    def __init__(self, name: str, tokenizer: Tokenizer) -> None:
        self.name, self.size, self._tokenizer = name, tokenizer.vocab_size, tokenizer
        self._is_piece = cache(self._row_is_piece)
        self._fragment_bit = FRAGMENT * any(dimension.name == "role" for dimension in tokenizer.dimensions)

    def cut(self, text: str) -> Tokenized:
        tokens = self._tokenizer.encode(text)
        rows = tokens.ids.tolist()
        units = zip(rows, tokens.unit_ids.tolist(), strict=True)
        fallbacks = sum(chr(unit).isalpha() if unit < CHARACTERS.stop else self._is_piece(row) for row, unit in units)
        fallbacks += int(np.count_nonzero(tokens.modifiers & self._fragment_bit))
        starts = self._tokenizer.offsets(tokens.ids, tokens.modifiers)[:-1]
        return Tokenized(rows, tokens.modifiers.tolist(), starts, fallbacks, self._tokenizer.decode(tokens) == text)

    def _row_is_piece(self, row: int) -> bool:
        about = self._tokenizer.row(row)
        return about.kind == "group" and any(map(str.isalpha, about.label))


class Tiktoken(Contender):
    def __init__(self, name: str, encoding: Any) -> None:
        self.name, self.size, self._encoding = name, encoding.n_vocab, encoding

    def cut(self, text: str) -> Tokenized:
        rows = self._encoding.encode_ordinary(text)
        pieces = self._encoding.decode_tokens_bytes(rows)
        content = b"".join(pieces)
        leads = np.frombuffer(content, np.uint8) & 0xC0 != 0x80
        offsets = np.cumsum([0, *map(len, pieces)])[:-1]
        starts = np.where(leads[offsets], np.cumsum(leads)[offsets] - 1, INSIDE)
        return _plain(rows, starts, None, content.decode() == text)


class HuggingFace(Contender):
    def __init__(self, name: str, tokenizer: Any, unknown: int | None) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        self.name, self.size, self._tokenizer, self._unknown = name, tokenizer.get_vocab_size(), tokenizer, unknown

    def cut(self, text: str) -> Tokenized:
        tokens = self._tokenizer.encode(_scalars(text), add_special_tokens=False)
        starts, ends = np.array(tokens.offsets, np.int64).reshape(-1, 2).T
        # The bytes of one character all have its offsets. So does a space that the tokenizer itself put before it.
        added = np.array([piece in ("▁", "Ġ") for piece in tokens.tokens[:-1]], bool)
        starts[1:][(starts[1:] < ends[:-1]) & ~added] = INSIDE
        intact = self._tokenizer.decode(tokens.ids, skip_special_tokens=False) == text
        return _plain(tokens.ids, starts, self._unknown, intact)


class SentencePiece(Contender):
    def __init__(self, name: str, processor: Any) -> None:
        self.name, self.size, self._processor = name, processor.vocab_size(), processor

    def cut(self, text: str) -> Tokenized:
        tokens = self._processor.encode(_scalars(text), return_type="offset_mapping")
        rows, starts = tokens["ids"], np.array([start for start, _ in tokens["offsets"]], np.int64)
        for index, row in enumerate(rows):
            if self._processor.is_byte(row) and "<0x80>" <= self._processor.id_to_piece(row) < "<0xC0>":
                starts[index] = INSIDE
        return _plain(rows, starts, self._processor.unk_id(), self._processor.decode(rows) == text)


def _scalars(text: str) -> str:
    """These libraries refuse a lone surrogate; replacing it counts against their round trips."""
    return text.encode(errors="replace").decode()


def _plain(rows: list[int], starts: NDArray[np.int64], unknown: int | None, intact: bool) -> Tokenized:
    """For tokens without modifiers, fallback is the unknown token or one that holds part of a character."""
    fallbacks = starts == INSIDE
    fallbacks[:-1] |= starts[1:] == INSIDE
    return Tokenized(rows, [0] * len(rows), starts, int((fallbacks | (np.array(rows) == unknown)).sum()), intact)


def open_peer(source: str, name: str | None = None) -> Contender:
    """A file, a model's folder, or the name of a tiktoken vocabulary, which tiktoken downloads."""
    path = Path(source)
    if not path.exists():
        return _named_tiktoken(source, name or source)
    if path.is_dir():
        path /= "tokenizer.json"
    name = name or (path.absolute().parent.name if path.stem == "tokenizer" else path.name.partition(".")[0])
    with storage.opened(str(path)) as (file, _):
        content = file.read()
    kind = storage.suffix(str(path))
    if kind not in (".tiktoken", ".json", ".model"):
        raise InputError(f"{path} is not a .tiktoken, .json or .model file; name a table with --table")
    library = require({".tiktoken": "tiktoken", ".json": "tokenizers", ".model": "sentencepiece"}[kind], "eval")
    try:
        if kind == ".tiktoken":
            return Tiktoken(name, library.Encoding(**_tiktoken_fields(path, content)))
        if kind == ".model":
            processor = library.SentencePieceProcessor()
            processor.LoadFromSerializedProto(content)
            return SentencePiece(name, processor)
        tokenizer = library.Tokenizer.from_buffer(content)
        unknown = tokenizer.token_to_id(getattr(tokenizer.model, "unk_token", None) or "<unk>")
        return HuggingFace(name, tokenizer, unknown)
    except (ValueError, RuntimeError, OSError) as error:
        raise InputError(f"{library.__name__} cannot read {path} ({error!s:.200}); check that it is whole") from error


def _named_tiktoken(source: str, name: str) -> Tiktoken:
    tiktoken = require("tiktoken", "eval")
    if source not in tiktoken.list_encoding_names():
        raise InputError(
            f"{source} is no file and no tiktoken vocabulary; those are {', '.join(tiktoken.list_encoding_names())}"
        )
    try:
        return Tiktoken(name, tiktoken.get_encoding(source))
    except (OSError, ValueError) as error:
        raise InputError(f"tiktoken cannot download {source}; name a copy of {source}.tiktoken instead") from error


def _tiktoken_fields(path: Path, content: bytes) -> dict[str, Any]:
    """Such a file holds ranks alone. The rest is that of the vocabulary which the file is named after."""
    public = require("tiktoken_ext.openai_public", "eval")
    family = next((name for name in public.ENCODING_CONSTRUCTORS if "k_" in name and name[:5] in path.name), None)
    if family is None:
        raise InputError(f"{path} does not say how to split text; put r50k_, p50k_, cl100k or o200k in its name")
    ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, filter(None, content.splitlines()))}
    if len(set(ranks.values())) < len(ranks) or any(bytes([byte]) not in ranks for byte in range(256)):
        raise ValueError("it lacks a byte or repeats a rank")
    with patch.object(public, "load_tiktoken_bpe", return_value=ranks):
        pattern = public.ENCODING_CONSTRUCTORS[family]()["pat_str"]
    return {"name": family, "pat_str": pattern, "mergeable_ranks": ranks, "special_tokens": {}}
