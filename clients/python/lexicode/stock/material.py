"""All that a vocabulary is learned from: the release's words, the project's, and the user's text, on one scale."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import regex

from lexicode.errors import InputError, ProfileError
from lexicode.fitting.counting import sample
from lexicode.formats.ids import format_id, parse_id
from lexicode.stock.bpe import Bpe
from lexicode.stock.origin import Origin, Spellings
from lexicode.stock.usage import Usage, Uses, commonest, mixed, scaled

# A script without spaces gives long runs, which are cut.
_LETTERS = r"\p{L}[\p{L}\p{M}\u200c\u200d]{0,39}"
_CHUNK = regex.compile(rf" ?{_LETTERS}(?:['’]{_LETTERS})?|\p{{N}}{{1,12}}| ?[^\s\p{{L}}\p{{N}}]{{1,16}}\n{{0,2}}")
_LEAST_PAIRS = 3
_MOST_DISTINCT = 2_000_000
_LINES, _LINE_LENGTH, _LEAST_TO_SPARE = 400, 400, 20
# With this many words, the text counts as much as the release.
_EVEN_WORDS = 100_000
# Rarer spellings than these hardly change which merges are made.
_LEAST_SPELLINGS, _SPELLINGS_A_TOKEN = 64_000, 2
_LEAST_A_LANGUAGE = 2000
# A word that must get a token counts as this many times the uses of an average token.
_REQUIRED_FACTOR = 2
# A BPE with this many bytes a token was trained on the language.
_FAMILIAR_BYTES = 2.7


class OwnText(NamedTuple):
    uses: Uses  # as shares of its words
    words: int
    lines: list[str]  # a sample of what was counted
    held_out: list[str]  # lines that were not, to measure on

    @property
    def share(self) -> float:
        """How much it counts, where the release has the rest."""
        return self.words / (self.words + _EVEN_WORDS)


def count_text(texts: Iterable[str], most: int) -> OwnText:
    if isinstance(texts, str):
        raise InputError("text must be a list of documents, not one str; write [text], and read a file yourself")
    lines = [line for block in sample(texts) for line in block.splitlines(keepends=True)]
    prose = [number for number, line in enumerate(lines) if any(map(str.isalpha, line))]
    if not prose:
        raise InputError("the text has no words; check the files, or leave them out")
    spread = prose[:: max(1, len(prose) // _LINES)]
    # A short text is too dear to hold anything back.
    held_out = set(spread[5::10]) if len(prose) >= _LEAST_TO_SPARE else set()
    # A line that the text repeats would be counted after all.
    spared = {lines[number].strip() for number in held_out}
    if len(spared) > len({lines[number].strip() for number in prose}) / 2:
        held_out, spared = set(), set()
    chunks: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for line in lines:
        if line.strip() not in spared:
            found = _CHUNK.findall(line)
            chunks.update(found)
            pairs.update(pairwise(found))
            if len(pairs) > _MOST_DISTINCT:
                pairs = Counter(dict(pairs.most_common(_MOST_DISTINCT // 2)))
    words = sum(times for chunk, times in chunks.items() if _is_word(chunk))
    uses: Uses = {chunk: times / words for chunk, times in chunks.items()}
    for (left, right), times in pairs.items():
        if times >= _LEAST_PAIRS and right[0] == " " and _is_word(left) and _is_word(right):
            # Each word is in two pairs, of which only one can become a token.
            uses[left + right] = taken = times / words / 2
            for word in (left, right):
                uses[word] = max(uses[word] - taken, 1 / words)

    def shown(numbers: Iterable[int]) -> list[str]:
        return [lines[number].strip()[:_LINE_LENGTH] for number in sorted(numbers)]

    return OwnText(
        commonest(uses, most),
        words,
        shown(number for number in spread if lines[number].strip() not in spared),
        shown(held_out),
    )


def _is_word(chunk: str) -> bool:
    return chunk.lstrip(" ")[:1].isalpha()


@dataclass(frozen=True)
class Material:
    uses: Uses  # as shares of all words
    usages: dict[str, Usage]
    required: list[str]
    text: OwnText | None

    @cached_property
    def running_words(self) -> Uses:
        """The languages' spellings, as often as text has them."""
        own = [(self.text.uses, self.text.share)] if self.text else []
        each = (1 - sum(share for _, share in own)) / len(self.usages)
        return commonest(mixed([*((usage.in_text, each) for usage in self.usages.values()), *own]), _LEAST_SPELLINGS)

    def is_familiar_to(self, bpe: Bpe) -> bool:
        uses = self.running_words
        size = sum(len(text.encode()) * count for text, count in uses.items())
        return bool(size >= _FAMILIAR_BYTES * bpe.counts(uses).sum())

    def shortfalls(self, bpe: Bpe, added: int, wanted: int) -> list[str]:
        """What was asked for and could not be had."""
        notes = []
        if added < wanted:
            notes.append(f"only {added:,} of {wanted:,} tokens could be made; add languages, or your own text")
        spaced = bpe.encode([f" {word}" for word in self.required])
        bare = bpe.encode(self.required)
        if cut := [word for word, *ways in zip(self.required, spaced, bare, strict=True) if min(map(len, ways)) > 1]:
            notes.append(f"{len(cut):,} of the project's own words take several tokens, such as {cut[0]!r}")
        return notes


def gather(
    source: Origin,
    spellings: Spellings,
    weights: Mapping[str, float],
    tokens: int,
    text: Iterable[str] | None,
    progress: Callable[[str], object],
    own_marks: bool = False,
) -> Material:
    """For a vocabulary of about `tokens` new tokens, in the languages of `weights`."""
    if not weights:
        raise InputError("every language has the weight 0; give at least one a higher weight")
    most = _LEAST_SPELLINGS + _SPELLINGS_A_TOKEN * tokens
    progress("Counting the text")
    own = None if text is None else count_text(text, most)
    usages, parts = {}, []
    for tag, share in scaled(weights).items():
        progress(f"Reading the words of {tag}")
        quota = max(_LEAST_A_LANGUAGE, min(most, int(1.5 * share * most)))
        usages[tag] = Usage.of(spellings, source.extension, tag, quota)
        written = (usages[tag].with_own_marks() if own_marks else usages[tag]).written()
        parts.append((commonest(written, quota), share * (1 - own.share if own else 1)))
    if own:
        parts.append((own.uses, own.share))
    required = _required(source, spellings, weights)
    shapes = {shape: 1.0 for word in required for shape in (f" {word}", word)}
    return Material(mixed([*parts, (shapes, _REQUIRED_FACTOR / tokens)]), usages, required, own)


def _required(source: Origin, spellings: Spellings, tags: Iterable[str]) -> list[str]:
    """The profile's included words, and the extension's that have no frequency."""
    words = [word.text for word in source.extension.words if not word.zipf]
    for wanted in source.profile.include:
        if isinstance(wanted, str) and wanted[:2].upper() != "L+":
            words.append(wanted)
            continue
        unit = parse_id(str(wanted))
        if not (text := spellings.headword(unit, [*tags, *source.weights])):
            raise ProfileError(f"the included unit {format_id(unit)} is no word of these languages; pin without it")
        words.append(text)
    return list(dict.fromkeys(words))
