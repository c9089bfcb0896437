"""A WordPiece vocabulary with a language's words, each with the English words that it means."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple
from unicodedata import normalize

import regex
from tokenizers import Tokenizer

from lexicode.dictionaries.dictionary import Dictionary
from lexicode.dictionaries.translating import Meaning
from lexicode.stock.bpe import Json
from lexicode.stock.usage import Usage, Uses, commonest

_MOST_WORDS, _PIECES = 150_000, 1500
_SHORTEST_STEM = 4
# A word whose accents are stripped is still told apart, unless this share of running words has some.
_ACCENTED_SHARE = 0.3
# A new token that cuts English words otherwise must be this many times as common as they are.
_PROTECTION = 30
_ACCENT = regex.compile("[\u0300-\u036f]")


class WordPieces(NamedTuple):
    spec: Json
    meanings: list[Meaning]  # of each new token; empty where it says nothing


def extend(
    base: Tokenizer, usages: Mapping[str, Usage], words: Dictionary, english: Uses, required: Sequence[str], add: int
) -> WordPieces:
    spec = json.loads(base.to_str()) | {"truncation": None, "padding": None}
    spec["normalizer"] = _keeping_marks(spec["normalizer"], usages.values())
    plain, prefix = Tokenizer.from_str(json.dumps(spec)), spec["model"]["continuing_subword_prefix"]
    tokens = _Candidates(plain, prefix)
    for tag, usage in usages.items():
        tokens.add_language(usage, words, tag)
    for word in required:
        tokens.add(word, 1, {})
    ranked = [token for token, _ in tokens.uses.most_common() if token not in spec["model"]["vocab"]]
    disturbed = _disturbed(_with_tokens(spec, ranked), plain, english)
    kept = [token for token in ranked if tokens.uses[token] > _PROTECTION * disturbed[token]]
    # Without each of its letters, a whole word would be unknown.
    kept = sorted(kept, key=lambda token: len(token.removeprefix(prefix)) > 1)[:add]
    return WordPieces(_with_tokens(spec, kept), [dict(tokens.meanings[token]) for token in kept])


class _Candidates:
    """Candidates as the normalizer writes them. Where spellings fall together, so do their meanings."""

    def __init__(self, plain: Tokenizer, prefix: str) -> None:
        self._plain, self._prefix = plain, prefix
        self.uses: Counter[str] = Counter()
        self.meanings = defaultdict[str, Counter[str]](Counter)

    def _chunks(self, text: str) -> list[str]:
        normalized = self._plain.normalizer.normalize_str(text) if self._plain.normalizer else text
        return [chunk for chunk, _ in self._plain.pre_tokenizer.pre_tokenize_str(normalized)]

    def add(self, text: str, uses: float, meaning: Meaning, inside: bool = False) -> None:
        if len(chunks := self._chunks(text)) == 1:
            token = self._prefix * inside + chunks[0]
            self.uses[token] += uses  # type: ignore[assignment]
            self.meanings[token].update({word: share * uses for word, share in meaning.items()})

    def add_language(self, usage: Usage, words: Dictionary, tag: str) -> None:
        meant, letters = {}, Counter[str]()
        for text, uses in commonest(usage.words, _MOST_WORDS).items():
            if meaning := words.meaning(text, tag, into="en"):
                meant[text] = meaning
            # A rare word with no meaning is better cut, since its start may have one.
            if meaning or uses > 1e-4:
                self.add(text, uses, meaning)
                self.add(usage.capital(text), uses / 10 * (usage.capital(text) != text), meaning)
            letters.update(dict.fromkeys("".join(self._chunks(text)), uses))
        for letter, uses in letters.items():
            self.uses.update(dict.fromkeys([letter, self._prefix + letter], uses))
        for piece, uses in commonest(usage.pieces, _PIECES).items():
            self.add(piece, uses, {}, inside=True)
        self._add_stems(usage, meant)

    def _add_stems(self, usage: Usage, meant: Mapping[str, Meaning]) -> None:
        """WordPiece takes the longest token that starts a word, so a stem gives unlisted forms their meaning."""
        for text, meaning in meant.items():
            for cut in (1, 2):
                if len(stem := text[:-cut]) >= _SHORTEST_STEM + stem.isascii() and stem not in usage.words:
                    self.add(stem, usage.words[text] / 20, meaning)
            if len(text) > _SHORTEST_STEM or not usage.spaced:
                self.add(text, usage.words[text] / (20 if usage.spaced else 1), meaning, inside=True)


def _keeping_marks(normalizer: Json | None, usages: Iterable[Usage]) -> Json | None:
    """BERT's normalizer strips every nonspacing mark, and with them most vowels of Sinhala or Telugu."""
    if not normalizer or normalizer["type"] != "BertNormalizer":
        return normalizer
    strips = normalizer["lowercase"] if normalizer["strip_accents"] is None else normalizer["strip_accents"]
    marks = {mark for usage in usages for mark in _telling_marks(usage)}
    if not strips or not marks:
        return normalizer
    others = rf"[\p{{Mn}}&&[^{''.join(sorted(marks))}]]"
    stripping = {"type": "Replace", "pattern": {"Regex": others}, "content": ""}
    return {"type": "Sequence", "normalizers": [normalizer | {"strip_accents": False}, {"type": "NFD"}, stripping]}


def _telling_marks(usage: Usage) -> set[str]:
    shares: Counter[str] = Counter()
    accented = 0.0
    for word, uses in commonest(usage.words, 20_000).items():
        shares.update(dict.fromkeys(regex.findall(r"\p{Mn}", decomposed := normalize("NFD", word)), uses))
        accented += uses * bool(_ACCENT.search(decomposed))
    marks = {mark for mark, share in shares.items() if share > 1e-3} - set(usage.optional_marks)
    return marks if accented > _ACCENTED_SHARE else {mark for mark in marks if not _ACCENT.match(mark)}


def _with_tokens(spec: Json, tokens: Sequence[str]) -> Json:
    old = spec["model"]["vocab"] | {added["content"]: added["id"] for added in spec["added_tokens"]}
    new = {token: number for number, token in enumerate(tokens, max(old.values()) + 1)}
    return spec | {"model": spec["model"] | {"vocab": old | new}}


def _disturbed(spec: Json, plain: Tokenizer, english: Uses) -> Counter[str]:
    """For each new token, the uses of the English words that it would be found in."""
    first_new, found = plain.get_vocab_size(), Counter[str]()
    encodings = Tokenizer.from_str(json.dumps(spec)).encode_batch([*english], add_special_tokens=False)
    for encoding, uses in zip(encodings, english.values(), strict=True):
        found.update(
            {token: uses for token, new in zip(encoding.tokens, encoding.ids, strict=True) if new >= first_new}
        )
    return found
