"""A BPE as `tokenizer.json` holds it: reading its tokens as bytes, and appending to it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from lexicode.errors import InputError
from lexicode.fitting.merging import BREAK, Numbers, SymbolRun

Json = dict[str, Any]

SPACE_MARK = "▁"
_BATCH = 10_000
_FALLBACK_BYTE = re.compile(r"<0x([0-9A-F]{2})>")
# A byte-level BPE writes a printable byte as that Latin-1 character, and the others in order from U+0100.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_WRITING = {byte: 0x100 + n for n, byte in enumerate(sorted({*range(0x100)} - {*_PRINTABLE}))}
_READING = {written: byte for byte, written in _WRITING.items()}


class Cuts(NamedTuple):
    """Texts as one array of tokens, with BREAK after each chunk, and which text each place belongs to."""

    symbols: Numbers
    texts: Numbers


def as_bytes(spelling: bytes) -> str:
    return spelling.decode("latin-1").translate(_WRITING)


def steps(stage: Json | None) -> list[Json]:
    """The steps of a normalizer, a pre-tokenizer or a decoder."""
    if stage and stage["type"] == "Sequence":
        (inner,) = (value for value in stage.values() if isinstance(value, list))
        return [step for each in inner for step in steps(each)]
    return [stage] if stage else []


class Bpe:
    """A byte-level BPE, or one of characters with byte fallback. It is never changed: methods return another."""

    def __init__(self, spec: Json, name: str = "this model") -> None:
        self.spec, self.model = spec, spec["model"]
        self.byte_level = any(step["type"] == "ByteLevel" for step in steps(spec["pre_tokenizer"]))
        kind = self.model["type"]
        if kind == "BPE" and (self.model.get("end_of_word_suffix") or self.model.get("continuing_subword_prefix")):
            kind = "BPE with word markers"
        elif kind == "BPE" and not (self.byte_level or self.model.get("byte_fallback")):
            kind = "BPE without byte fallback"
        if kind != "BPE":
            raise InputError(
                f"{name} has a {kind} tokenizer, which cannot be continued; use a model with a byte-level BPE"
                " (GPT-2, Llama 3, Qwen, SmolLM2), a BPE with byte fallback (Llama 2, Mistral, Gemma)"
                " or, for embeddings, WordPiece (BERT, MiniLM)"
            )
        self.added: dict[int, str] = {token["id"]: token["content"] for token in spec["added_tokens"]}

    @classmethod
    def of(cls, tokenizer: Tokenizer, name: str = "this model") -> "Bpe":
        return cls(json.loads(tokenizer.to_str()), name)

    @cached_property
    def tokens(self) -> list[str]:
        """As they are written, by id. An id that is not in use has ""."""
        written = {number: token for token, number in self.model["vocab"].items()} | self.added
        return [written.get(number, "") for number in range(max(written) + 1)]

    @cached_property
    def spellings(self) -> list[bytes]:
        """What each id decodes to."""
        return [
            token.encode() if number in self.added else self._read(token) for number, token in enumerate(self.tokens)
        ]

    @property
    def texts(self) -> list[str]:
        """The spellings for people to read, with part of a character as `\\xe0`."""
        return [spelling.decode(errors="backslashreplace") for spelling in self.spellings]

    @cached_property
    def unmergeable(self) -> frozenset[int]:
        """The ids that no merge may take: added tokens, and the bytes of a fallback."""
        fallback = () if self.byte_level else filter(_FALLBACK_BYTE.fullmatch, self.model["vocab"])
        return frozenset([*self.added, *map(self.model["vocab"].get, fallback)])

    @cached_property
    def _bare(self) -> Tokenizer:
        """This tokenizer as it treats the inside of a text: with no space put before, and nothing around."""
        normalizers = [step for step in steps(self.spec["normalizer"]) if step["type"] != "Prepend"]
        unprefixed: Json = {"ByteLevel": {"add_prefix_space": False}, "Metaspace": {"prepend_scheme": "never"}}
        splitters = [step | unprefixed.get(step["type"], {}) for step in steps(self.spec["pre_tokenizer"])]
        bare = {
            "normalizer": {"type": "Sequence", "normalizers": normalizers},
            "pre_tokenizer": {"type": "Sequence", "pretokenizers": splitters},
            "model": self.model | {"dropout": None},
        }
        return Tokenizer.from_str(
            json.dumps(self.spec | dict.fromkeys(["post_processor", "truncation", "padding"]) | bare)
        )

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._bare.encode_batch_fast(list(texts))]

    def cut(self, texts: Iterable[str]) -> Cuts:
        ids, chunks, lengths = [], [], list[int]()
        remaining = iter(texts)
        while batch := self._bare.encode_batch(list(islice(remaining, _BATCH))):
            ids.append(np.fromiter(chain.from_iterable(encoding.ids for encoding in batch), np.int64))
            chunks.append(np.fromiter(chain.from_iterable(encoding.word_ids for encoding in batch), np.int64))
            lengths += map(len, batch)
        symbols, owners = np.concatenate(ids), np.repeat(np.arange(len(lengths)), lengths)
        ends = 1 + np.flatnonzero(np.diff(owners << 20 | np.concatenate(chunks), append=-1))
        symbols[np.isin(symbols, list(self.unmergeable))] = BREAK
        return Cuts(np.insert(symbols, ends, BREAK), np.insert(owners, ends, owners[ends - 1]))

    def counts(self, uses: Mapping[str, float]) -> NDArray[np.float64]:
        """Of each token, in texts that are used so often."""
        cuts = self.cut(uses)
        counts = np.bincount(cuts.symbols + 1, np.array([*uses.values()])[cuts.texts], len(self.tokens) + 1)
        return counts[1:].astype(np.float64)

    def lengths(self, uses: Mapping[str, float], first_new: int) -> NDArray[np.float64]:
        """How many tokens these texts take with none of the merges from `first_new` on, with one, and so on."""
        counts, vocab, saved = self.counts(uses), self.model["vocab"], []
        total = counts.sum()
        for left, right in reversed(self.model["merges"]):
            if (token := vocab[left + right]) < first_new:
                break
            saved.append(counts[token])
            np.add.at(counts, [vocab[left], vocab[right]], counts[token])
        return np.cumsum([total, *saved])[::-1]

    def changed(self, model: Json | None = None, **stages: Json | None) -> "Bpe":
        return Bpe(self.spec | stages | {"model": self.model | (model or {})})

    def extended(self, characters: Sequence[str] = (), merges: Sequence[SymbolRun] = ()) -> "Bpe":
        """With new tokens after all the old ones: first the characters, then one for each merge."""
        tokens = [*self.tokens, *characters]
        for left, right in merges:
            tokens.append(tokens[left] + tokens[right])
        # An added token keeps its id only if the model lists it. Otherwise it would move behind the new tokens.
        vocab = {token: number for number, token in enumerate(tokens) if token}
        written = [[tokens[left], tokens[right]] for left, right in merges]
        return self.changed({"vocab": vocab, "merges": [*self.model["merges"], *written]})

    def first(self, size: int) -> "Bpe":
        """Without the tokens from `size` on, each of which one of the last merges made."""
        vocab = {token: number for token, number in self.model["vocab"].items() if number < size}
        merges = self.model["merges"]
        return self.changed({"vocab": vocab, "merges": merges[: len(merges) - len(self.tokens[size:])]})

    def _read(self, token: str) -> bytes:
        if self.byte_level:
            return token.translate(_READING).encode("latin-1", "replace")
        byte = _FALLBACK_BYTE.fullmatch(token)
        return bytes.fromhex(byte[1]) if byte else token.replace(SPACE_MARK, " ").encode()
