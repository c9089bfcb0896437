"""All that a vocabulary is learned from: the release's words, the project's, and the user's text, on one scale."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from lexicode.errors import InputError, ProfileError
from lexicode.formats.ids import format_id, parse_id
from lexicode.stock import own_text
from lexicode.stock.bpe import Bpe
from lexicode.stock.origin import Origin
from lexicode.stock.own_text import OwnText
from lexicode.stock.spellings import Spellings
from lexicode.stock.usage import Usage, Uses, commonest, mixed, scaled

# Rarer spellings than these hardly change which merges are made.
_LEAST_SPELLINGS, _SPELLINGS_A_TOKEN = 64_000, 2
_LEAST_A_LANGUAGE = 2000
# A word that must get a token counts as this many times the uses of an average token.
_REQUIRED_FACTOR = 2
# A BPE with this many bytes a token was trained on the language.
_FAMILIAR_BYTES = 2.7


class Material(NamedTuple):
    uses: Uses  # as shares of all words
    usages: dict[str, Usage]
    required: list[str]
    text: OwnText | None

    def running_words(self) -> Uses:
        """The languages' spellings, as often as text has them."""
        return commonest(mixed([(usage.written(power=1), 1) for usage in self.usages.values()]), _LEAST_SPELLINGS)

    def is_familiar_to(self, bpe: Bpe) -> bool:
        uses = self.running_words()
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
    own = None if text is None else own_text.count(text, most)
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
