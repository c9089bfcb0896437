"""Spellings of one word, such as `coeur` and `cœur` or `colour` and `color`: one lemma, not two."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace

from data.recipes.morphology import sources
from data.recipes.morphology.wordbook import DraftReading, Lemma, Wordbook

_KEPT = 0.01
# Two spellings are one word if the one with fewer senses shares this many of them with the other.
_SHARED_SENSES = 0.6


def _is_curated(lemma: Lemma) -> bool:
    return lemma.vouched and sources.is_curated(lemma.source)


def _standing(book: Wordbook, lemma: Lemma, rival: Lemma) -> tuple[float, ...]:
    """Where the lists count both as one (`ß`), the marked spelling may be outdated, so other evidence decides."""
    if (key := book.key(lemma.text)) == book.key(rival.text):
        counted = book.casings.get(key, {}).get(lemma.text, 0)
        return lemma.fixed, counted, _is_curated(lemma), bool(lemma.senses), lemma.published, len(lemma.text)
    return lemma.fixed, not _is_dwarfed(book, lemma, rival)


def _is_dwarfed(book: Wordbook, lemma: Lemma, rival: Lemma) -> bool:
    """Writers keep a mark far more often than this."""
    rates = book.rates
    return rates.get(book.key(lemma.text), 0) < _KEPT * rates.get(book.key(rival.text), 0)


def twins(book: Wordbook, rules: Iterable[str]) -> Iterator[tuple[Lemma, Lemma]]:
    """Pairs of lemmas with the same senses that differ by a rule, `pattern>replacement`. The rarer is first."""
    for pattern, _, replacement in (rule.partition(">") for rule in rules):
        for text in filter(re.compile(pattern).search, book.lemmas):
            lemma, other = book.lemmas[text], book.lemmas.get(re.sub(pattern, replacement, text))
            if (
                other
                and len(lemma.senses & other.senses) >= _SHARED_SENSES * min(len(lemma.senses), len(other.senses)) > 0
            ):
                is_rarer = book.rates.get(book.key(text), 0) <= book.rates.get(book.key(other.text), 0)
                yield (lemma, other) if is_rarer else (other, lemma)


def unmarked(book: Wordbook, variants: Mapping[str, str]) -> Iterator[tuple[Lemma, Lemma]]:
    """Of two lemmas that differ by a mark, the rarer or else the plain one goes, unless its meaning differs."""
    plainly = str.maketrans(dict(variants))
    for marked in book.lemmas.values() if variants else ():
        plain = book.lemmas.get(marked.text.translate(plainly), marked)
        if plain is marked or (plain.fixed and book.key(plain.text) != book.key(marked.text)):
            continue
        differs = _is_dwarfed(book, marked, plain) or (plain.senses and plain.senses.isdisjoint(marked.senses))
        ligature = len(book.key(plain.text)) > len(book.key(marked.text))
        if differs and not ligature and (marked.senses or _is_curated(marked)):
            continue
        plain_wins = _standing(book, plain, marked) > _standing(book, marked, plain)
        yield (marked, plain) if plain_wins else (plain, marked)


def merge(book: Wordbook, pairs: Iterable[tuple[Lemma, Lemma]]) -> None:
    """The first lemma of each pair becomes a spelling of the second, and gives it its forms."""
    for loser, winner in pairs:
        if loser.successor or winner.heir is loser:
            continue
        loser.successor = winner = winner.heir
        book.retired.append(loser)
        book.lemma(winner.text, loser.source, vouched=loser.vouched)
        for part, times in loser.votes.items():
            winner.vote(part, times)
    book.lemmas = {text: lemma for text, lemma in book.lemmas.items() if not lemma.successor}
    moved = [(key, r) for key, readings in book.spellings.items() for r in readings if r.lemma.successor]
    held = {key for key, reading in moved if book.of(reading.lemma.heir, key)}
    for key, reading in moved:
        book.drop(key, reading)
        _move(book, key, reading, held)


def _move(book: Wordbook, key: str, reading: DraftReading, held: Container[str]) -> None:
    """`held` has the keys that the heir had already."""
    old, new = reading.lemma, reading.lemma.heir
    # Where the lists do not tell the two apart, a variant would only hide the forms of other lemmas.
    if book.key(old.text) == book.key(new.text):
        if key in held or not reading.text.startswith(old.text):
            return
        reading.text = new.text + reading.text[len(old.text) :]
    elif key in held:
        return
    reading.lemma, reading.published = new, False
    book.add(reading, key)


def add_plain_spellings(book: Wordbook, variants: Mapping[str, str]) -> None:
    """An attested plain spelling that is no word of its own is a variant of the marked one."""
    plainly, own = str.maketrans(dict(variants)), set(book.spellings)
    for key, readings in list(book.spellings.items()):
        plain = key.translate(plainly)
        if plain == key or plain not in book.rates:
            continue
        if plain not in own or not any(reading.lemma.vouched for reading in book.spellings[plain]):
            for marked in [each for each in readings if not book.of(each.lemma, plain)]:
                source = marked.source if marked.source == sources.GUESSES else sources.RULES
                book.add(replace(marked, text=marked.text.translate(plainly), source=source, published=False), plain)
