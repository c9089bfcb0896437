"""A compound inflects as its last part, and so does a verb with a prefix."""

from collections.abc import Iterable, Iterator, Sequence

from data.recipes.morphology import sources
from data.recipes.morphology.bundles import part_of
from data.recipes.morphology.wordbook import DraftReading, Wordbook

_SHORTEST_FIRST, _SHORTEST_LAST = 3, 4
# Each part must be this much commoner than the whole, or the word only happens to hold them.
_MARGIN = 3
_NAME, _HAS_PART = 0.8, 0.3


def inflect_compounds(book: Wordbook, keys: Iterable[str]) -> None:
    """Give a known lemma the forms of the shorter one that it ends with: `oproepen` has `opgeroepen`."""
    for key in keys:
        if any(reading.inflection for reading in book.spellings.get(key, ())):
            continue
        for cut in range(2, len(key) - _SHORTEST_LAST + 1):
            for head in book.spellings.get(key[cut:], ()):
                if not head.inflection or head.is_guess or head.lemma.fixed:
                    continue
                for whole in book.spellings.get(key[:cut] + book.key(head.lemma.text), ()):
                    lemma, last = whole.lemma, head.lemma.text.lower()
                    alike = lemma.text.endswith(last) and lemma.parts.get(part_of(head.inflection), 0) >= _HAS_PART
                    if (
                        whole.is_headword
                        and alike
                        and all(r.inflection != head.inflection for r in book.of(lemma, key))
                    ):
                        text = lemma.text.removesuffix(last) + head.text.lower()
                        book.add(DraftReading(lemma, head.inflection, text, sources.RULES), key)


def add_compounds(book: Wordbook, keys: Iterable[str], links: Sequence[str], *, capitalized_nouns: bool) -> None:
    """Read a spelling that nothing explains as a new compound.

    `links` are what may stand between the parts, such as the `s` of `Arbeitszeit`.
    """
    uses = book.uses()

    def common(key: str, rate: float) -> Iterator[DraftReading]:
        readings = book.spellings.get(key, ())
        nominal = (r for r in readings if r.lemma.vouched and r.inflection[:1] != "V" and not r.is_guess)
        return (r for r in nominal if uses[r.lemma] >= _MARGIN * rate and (capitalized_nouns or r.text.islower()))

    def first_part(key: str, rate: float) -> str:
        for link in links:
            if key.endswith(link) and len(bare := key[: len(key) - len(link)]) >= _SHORTEST_FIRST:
                for reading in common(bare, rate):
                    return reading.text + link
        return ""

    for key in keys:
        rate = book.rates[key]
        if key in book.spellings or not key.isalpha() or (not capitalized_nouns and book.capitals(key) > _NAME):
            continue
        for cut in range(_SHORTEST_FIRST, len(key) - _SHORTEST_LAST + 1):
            if key[cut:] not in book.spellings:
                continue
            heads = [
                r for r in common(key[cut:], rate) if r.lemma.parts.get("N", 0) + r.lemma.parts.get("ADJ", 0) > 0.5
            ]
            if heads and (first := first_part(key[:cut], rate)):
                head = max(heads, key=lambda reading: reading.weight * uses[reading.lemma])
                own = [reading for reading in heads if reading.lemma is head.lemma and reading.text == head.text]
                _add(book, key, first.capitalize() if head.text[0].isupper() else first.lower(), own)
                break


def _add(book: Wordbook, key: str, first: str, heads: list[DraftReading]) -> None:
    last = heads[0].lemma
    lemma = book.lemma(first + last.text.lower(), sources.RULES, vouched=False)
    lemma.parts = lemma.parts or last.parts
    lemma.add_cells((cell for cell in last.cells if part_of(cell) in ("N", "ADJ")), sources.RULES)
    for head in heads:
        if not head.is_headword:
            book.add(DraftReading(lemma, head.inflection, first + head.text.lower(), sources.RULES), key)
