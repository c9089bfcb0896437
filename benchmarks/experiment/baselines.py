"""The tokenizers that Lexicode is compared with: a BPE trained on the corpus, and stock vocabularies."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tiktoken
import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers
from torch import Tensor, nn
from torch.nn.functional import embedding
from transformers.convert_slow_tokenizer import bytes_to_unicode

from benchmarks.experiment.corpus import Corpus
from benchmarks.experiment.model import Ends, Tokens
from lexicode.errors import InputError
from lexicode.support.files import replacing
from lexicode.torch.head import row_nats

# As in o200k, marks stay with their letters, and so do joiners here: without that Sinhala would be cut mid-word.
WORDS = (
    r"[^\r\n\p{L}\p{N}]?[\p{L}\p{M}\x{200C}\x{200D}]+(?:['’][a-z]{1,2}\b)?|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
PRIVATE_PLANE = 0xF0000


class PlainEnds(Ends):
    """An embedding matrix that is also the output layer."""

    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(rows, width) * 0.02)
        self.bias = nn.Parameter(torch.zeros(rows))

    @torch.no_grad()
    def start_from(self, ids: Tensor, modifiers: Tensor) -> None:
        counts = ids.bincount(minlength=len(self.bias)) + 1
        self.bias.copy_((counts / counts.sum()).log())

    def embed(self, ids: Tensor, modifiers: Tensor) -> Tensor:
        return embedding(ids, self.weight)

    def rows(self) -> Tensor:
        return self.weight

    def nats(self, hidden: Tensor, ids: Tensor, modifiers: Tensor) -> Tensor:
        rows = row_nats(hidden, self.rows(), self.bias, ids)
        return torch.stack([rows, torch.zeros_like(rows)], dim=1)


class Plain:
    """A vocabulary whose tokens are rows and nothing more."""

    def __init__(self, rows: int, encode: Callable[[str], list[int]], decode: Callable[[list[int]], str]) -> None:
        self.rows, self._encode, self._decode = rows, encode, decode
        self.provenance: dict[str, str] = {}

    def encode(self, text: str) -> Tokens:
        ids = torch.tensor(self._encode(text), dtype=torch.int64)
        return Tokens(ids, torch.zeros_like(ids), len(text.encode()))

    def decode(self, tokens: Tokens) -> str:
        return self._decode(tokens.ids.tolist())

    def ends(self, width: int) -> Ends:
        return PlainEnds(self.rows, width)


class Bpe(Plain):
    """A vocabulary that knows the bytes of each row, and the rows that one of several words was joined from."""

    def __init__(self, spellings: list[bytes], parts: list[list[int]], encode: Callable[[str], list[int]]) -> None:
        super().__init__(len(spellings), encode, lambda ids: b"".join(spellings[i] for i in ids).decode())
        self.spellings, self.parts = spellings, parts


def _paragraphs(text: str) -> list[str]:
    """Text is cut only where `WORDS` cuts it too, so a token such as `.\\n\\n` can be learned and used."""
    return re.split(r"(?<=\n)(?=\S)", text)


def _encoded(tokenizer: Tokenizer, texts: list[str]) -> list[list[int]]:
    return [encoding.ids for encoding in tokenizer.encode_batch_fast(texts, add_special_tokens=False)]


def _trained(tokenizer: Tokenizer, texts: list[str], rows: int, alphabet: list[str], path: Path) -> Tokenizer:
    if not path.exists():
        trainer = trainers.BpeTrainer(vocab_size=rows, initial_alphabet=alphabet, show_progress=False)
        tokenizer.train_from_iterator(texts, trainer)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            tokenizer.save(str(scratch))
    return Tokenizer.from_file(str(path))


def _tokens(tokenizer: Tokenizer) -> list[str]:
    return [tokenizer.id_to_token(row) for row in range(tokenizer.get_vocab_size())]


def trained_bpe(corpus: Corpus, rows: int, multiword: float, folder: Path) -> Bpe:
    """Byte-level BPE of the corpus. The last `multiword` share of its merges may join words, as SuperBPE's do."""
    words = Tokenizer(models.BPE())
    words.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Split(Regex(WORDS), "isolated"), pre_tokenizers.ByteLevel(False, use_regex=False)]
    )
    name, word_rows = f"{corpus.digest}-{rows}-{multiword}", rows - round(rows * multiword)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    words = _trained(words, _paragraphs(corpus.pool), word_rows, alphabet, folder / f"{name}-words.json")
    byte_of = {letter: byte for byte, letter in bytes_to_unicode().items()}
    spellings = [bytes(byte_of[letter] for letter in token) for token in _tokens(words)]
    if not multiword:
        whole = [[row] for row in range(len(spellings))]
        return Bpe(spellings, whole, lambda text: [i for ids in _encoded(words, _paragraphs(text)) for i in ids])

    # The trainer cannot resume, so a second BPE reads each token of the first as one private-use character.
    def letters(text: str) -> list[str]:
        return ["".join(chr(PRIVATE_PLANE + i) for i in ids) for ids in _encoded(words, _paragraphs(text))]

    alphabet = [chr(PRIVATE_PLANE + i) for i in range(len(spellings))]
    phrases = _trained(Tokenizer(models.BPE()), letters(corpus.pool), rows, alphabet, folder / f"{name}-phrases.json")
    # Its alphabet comes first and in order, so the first BPE's rows keep their numbers.
    parts = [[ord(letter) - PRIVATE_PLANE for letter in token] for token in _tokens(phrases)]
    return Bpe(
        [b"".join(spellings[part] for part in joined) for joined in parts],
        parts,
        lambda text: [i for ids in _encoded(phrases, letters(text)) for i in ids],
    )


def _cut(corpus: Corpus, encode: Callable[[str], list[int]], decode: Callable[[list[int]], str]) -> Plain:
    """Keep the rows that the corpus uses. Held-out text counts too, which flatters a stock vocabulary a little."""
    encoded = {text: encode(text) for text in corpus.texts}
    used = np.unique([i for ids in encoded.values() for i in ids])
    return Plain(
        len(used), lambda text: np.searchsorted(used, encoded[text]).tolist(), lambda ids: decode(used[ids].tolist())
    )


def stock(corpus: Corpus, source: str) -> Plain:
    """A tiktoken vocabulary by name, a `tokenizer.json` file, or the one of a model on the Hugging Face hub."""
    try:
        if source in tiktoken.list_encoding_names():
            encoding = tiktoken.get_encoding(source)
            return _cut(corpus, encoding.encode_ordinary, encoding.decode)
        tokenizer = Tokenizer.from_file(source) if Path(source).is_file() else Tokenizer.from_pretrained(source)
    except OSError as error:
        raise InputError(f"cannot fetch the vocabulary {source}; go online, or name a tokenizer.json") from error
    return _cut(
        corpus,
        lambda text: [i for ids in _encoded(tokenizer, _paragraphs(text)) for i in ids],
        lambda ids: tokenizer.decode(ids, skip_special_tokens=False),
    )
