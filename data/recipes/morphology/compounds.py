"""A compound inflects as its last part, and so does a verb with a prefix."""

from collections.abc import Iterable, Iterator, Sequence

from data.recipes.morphology import sources
from data.recipes.morphology.lexicon import Lexicon, Reading, part_of

_SHORTEST_FIRST, _SHORTEST_LAST = 3, 4
# Each part must be this much commoner than the whole, or the word only happens to hold them.
_MARGIN = 3
_NAME, _HAS_PART = 0.8, 0.3


def inflect_compounds(lexicon: Lexicon, keys: Iterable[str]) -> None:
    """Give a known lemma the forms of the shorter one that it ends with: `oproepen` has `opgeroepen`."""
    for key in keys:
        known = lexicon.spellings.get(key, ())
        if any(reading.inflection for reading in known):
            continue
        for cut in range(2, len(key) - _SHORTEST_LAST + 1):
            for head in lexicon.spellings.get(key[cut:], ()):
                if not head.inflection or head.inflection[0] == "-" or head.lemma.fixed:
                    continue
                for whole in lexicon.spellings.get(key[:cut] + lexicon.key(head.lemma.text), ()):
                    lemma, last = whole.lemma, head.lemma.text.lower()
                    alike = lemma.text.endswith(last) and lemma.parts.get(part_of(head.inflection), 0) >= _HAS_PART
                    if whole.is_headword and alike and not lexicon.of(lemma, key):
                        text = lemma.text.removesuffix(last) + head.text.lower()
                        lexicon.add(Reading(lemma, head.inflection, text, sources.RULES.name), key)


def add_compounds(lexicon: Lexicon, keys: Iterable[str], links: Sequence[str], *, capitalized_nouns: bool) -> None:
    """Read a spelling that nothing explains as a new compound.

    `links` are what may stand between the parts, such as the `s` of `Arbeitszeit`.
    """
    uses = lexicon.uses()

    def common(key: str, rate: float) -> Iterator[Reading]:
        readings = lexicon.spellings.get(key, ())
        nominal = (r for r in readings if r.lemma.vouched and not r.inflection.startswith(("V", "-")))
        return (r for r in nominal if uses[r.lemma] >= _MARGIN * rate and (capitalized_nouns or r.text.islower()))

    def first_part(key: str, rate: float) -> str:
        for link in links:
            if key.endswith(link) and len(bare := key[: len(key) - len(link)]) >= _SHORTEST_FIRST:
                for reading in common(bare, rate):
                    return reading.text + link
        return ""

    for key in keys:
        rate = lexicon.rates[key]
        if key in lexicon.spellings or not key.isalpha() or (not capitalized_nouns and lexicon.capitals(key) > _NAME):
            continue
        for cut in range(_SHORTEST_FIRST, len(key) - _SHORTEST_LAST + 1):
            if key[cut:] not in lexicon.spellings:
                continue
            heads = [
                r for r in common(key[cut:], rate) if r.lemma.parts.get("N", 0) + r.lemma.parts.get("ADJ", 0) > 0.5
            ]
            if heads and (first := first_part(key[:cut], rate)):
                head = max(heads, key=lambda reading: reading.weight * uses[reading.lemma])
                _add(lexicon, key, first.capitalize() if head.text[0].isupper() else first.lower(), head)
                break


def _add(lexicon: Lexicon, key: str, first: str, head: Reading) -> None:
    lemma = lexicon.lemma(first + head.lemma.text.lower(), sources.RULES.name, vouched=False)
    lemma.parts = lemma.parts or head.lemma.parts
    if not head.is_headword:
        lexicon.add(Reading(lemma, head.inflection, first + head.text.lower(), sources.RULES.name), key)
