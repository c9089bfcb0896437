"""Analyses of words: SIGMORPHON 2022 segmentations (`un @@kind @@ness`), and MorphyNet's derivations.

The root is taken to be the part that is rarest in the file. An inflected word whose lemma the file does not show is
left out.
"""

import re
from collections import Counter
from collections.abc import Iterator

from lexicode.words.features import rewrite
from lexicode.words.problems import Problem
from lexicode_registry.catalogue import facts
from lexicode_registry.importers.resource import MALFORMED, LeftOut, Resource, entry
from lexicode_registry.importers.words import word_or_affix

NEEDS = "lines of a word, a tab and its parts (un @@kind @@ness), or MorphyNet's six columns"

# Three flags: inflected, derived, compound.
_CATEGORY = re.compile(r"[01]{3}")
_ONLY_INFLECTED = "100"
# In a compound, a part is taken for an affix only if this many of the file's words have it.
_AFFIX_USES = 50

_Parts = tuple[str, ...]


class _Survey:
    """What the whole file shows, which one line does not: the format marks neither roots nor endings."""

    def __init__(self, resource: Resource) -> None:
        self.uses: Counter[str] = Counter()
        self.endings: set[_Parts] = set()
        self.lemmas: dict[_Parts, str] = {}
        for _, line in resource.lines():
            word, *cells = line.split("\t")
            if cells and len(parts := _parts(cells[0])) > 1:
                self.uses.update(parts)
                if cells[-1] == _ONLY_INFLECTED:
                    self.endings.add(parts[1:])
                elif cells[-1].startswith("0"):
                    self.lemmas[parts] = word
        self.inflectional = {part for ending in self.endings for part in ending}

    def stem(self, parts: _Parts) -> _Parts:
        """A derived word's parts without its endings; none if it is not clear where they start."""
        known = next((parts[:stop] for stop in range(2, len(parts)) if parts[stop:] in self.endings), ())
        return known or (() if parts[-2] in self.inflectional else parts[:-1])

    def lemma(self, word: str, stem: _Parts) -> str:
        """Parts are lemmas themselves, and need not join into one: `real ize` does, and `acedo ar` does not."""
        if stem in self.lemmas or len(stem) < 2:
            return self.lemmas.get(stem) or "".join(stem)
        joined = "".join(stem)
        # An ending may take the place of a last letter: realize, realizing.
        return joined if word.startswith(joined[:-1] if len(stem[-1]) > 2 else joined) else ""


def read(resource: Resource) -> Iterator[facts.Statement]:
    language, survey = resource.sole_language(), _Survey(resource)
    for number, line in resource.lines():
        if not line.startswith("#"):
            yield entry(number, _analysis, line.split("\t"), language, survey)


def _parts(written: str) -> _Parts:
    return tuple(filter(None, map(str.strip, written.split("@@"))))


def _analysis(cells: list[str], language: str, survey: _Survey) -> Iterator[facts.Fact]:
    if len(cells) == 6 and cells[5] in ("prefix", "suffix"):
        base, word, affix = word_or_affix(language, cells[0]), word_or_affix(language, cells[1]), cells[4].strip("-")
        bound = facts.Key("morpheme", language, f"{affix}-" if cells[5] == "prefix" else f"-{affix}")
        yield from map(facts.StatedUnit, (word, base, bound))
        yield facts.Components(word, (bound, base) if cells[5] == "prefix" else (base, bound))
        return
    is_flagged = len(cells) == 3 and _CATEGORY.fullmatch(cells[2])
    if not (is_flagged or (len(cells) == 2 and ("@@" in cells[1] or cells[0] == cells[1]))) or not _parts(cells[1]):
        raise Problem(MALFORMED, "the line is neither a word with its parts nor a MorphyNet derivation")
    spelled, parts, flags = cells[0], _parts(cells[1]), cells[2] if is_flagged else "000"
    lemma = spelled
    if flags[0] == "1" and len(parts) > 1:
        parts = parts[:1] if flags == _ONLY_INFLECTED else survey.stem(parts)
        lemma = survey.lemma(spelled, parts)
    if not lemma:
        raise LeftOut("an inflected word whose lemma the file does not show")
    key = word_or_affix(language, lemma)
    yield facts.StatedUnit(key)
    if lemma != spelled:
        yield facts.StatedForm(key, rewrite(lemma, spelled), spelled)
    if len(parts) > 1 and not any(" " in part for part in parts):
        morphemes = [facts.Key("morpheme", language, text) for text in _marked(parts, flags[2] == "1", survey.uses)]
        yield from map(facts.StatedUnit, morphemes)
        yield facts.Components(key, morphemes)


def _marked(parts: _Parts, is_compound: bool, uses: Counter[str]) -> Iterator[str]:
    """With a hyphen on each affix. Affixes recur, so the root is the rarest part."""
    root = min(range(len(parts)), key=lambda place: (uses[parts[place]], -len(parts[place])))
    for place, part in enumerate(parts):
        if place == root or (is_compound and uses[part] < _AFFIX_USES):
            yield part
        else:
            yield f"{part.strip('-')}-" if place < root else f"-{part.strip('-')}"
