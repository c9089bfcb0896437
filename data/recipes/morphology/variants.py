"""Spellings that leave out a mark or a ligature, such as `coeur` for `cœur`: one lemma, not two."""

from collections.abc import Mapping

from data.recipes.morphology import sources
from data.recipes.morphology.lexicon import Lemma, Lexicon, Reading

_KEPT = 0.01


def _is_curated(lemma: Lemma) -> bool:
    return lemma.vouched and sources.is_curated(lemma.source)


def _standing(lexicon: Lexicon, lemma: Lemma, rival: Lemma) -> tuple[float, ...]:
    """Where the lists count both as one (`ß`), the marked spelling may be outdated, so other evidence decides."""
    if (key := lexicon.key(lemma.text)) == lexicon.key(rival.text):
        counted = lexicon.casings.get(key, {}).get(lemma.text, 0)
        return lemma.fixed, counted, _is_curated(lemma), bool(lemma.senses), lemma.published, len(lemma.text)
    return lemma.fixed, not _is_dwarfed(lexicon, lemma, rival)


def _is_dwarfed(lexicon: Lexicon, lemma: Lemma, rival: Lemma) -> bool:
    """Writers keep a mark far more often than this."""
    rates = lexicon.rates
    return rates.get(lexicon.key(lemma.text), 0) < _KEPT * rates.get(lexicon.key(rival.text), 0)


def merge_lemmas(lexicon: Lexicon, variants: Mapping[str, str]) -> None:
    """Of two such lemmas keep the better attested, or else the marked one. Keep both if they differ in meaning."""
    plainly = str.maketrans(dict(variants))
    for marked in list(lexicon.lemmas.values()):
        plain = lexicon.lemmas.get(marked.text.translate(plainly), marked)
        if plain is marked or plain.successor or (plain.fixed and lexicon.key(plain.text) != lexicon.key(marked.text)):
            continue
        differs = _is_dwarfed(lexicon, marked, plain) or (plain.senses and plain.senses.isdisjoint(marked.senses))
        ligature = len(lexicon.key(plain.text)) > len(lexicon.key(marked.text))
        if differs and not ligature and (marked.senses or _is_curated(marked)):
            continue
        plain_wins = _standing(lexicon, plain, marked) > _standing(lexicon, marked, plain)
        loser, winner = (marked, plain) if plain_wins else (plain, marked)
        loser.successor = winner
        lexicon.retired.append(loser)
        lexicon.lemma(winner.text, loser.source, vouched=loser.vouched)
        for part, times in loser.votes.items():
            winner.vote(part, times)
    lexicon.lemmas = {text: lemma for text, lemma in lexicon.lemmas.items() if not lemma.successor}
    moved = [(key, r) for key, readings in lexicon.spellings.items() for r in readings if r.lemma.successor]
    for key, reading in moved:
        lexicon.drop(key, reading)
        _move(lexicon, key, reading)


def _move(lexicon: Lexicon, key: str, reading: Reading) -> None:
    old, new = reading.lemma, reading.lemma.successor
    assert new
    # Where the lists do not tell the two apart, a variant would only hide the forms of other lemmas.
    if lexicon.key(old.text) == lexicon.key(new.text):
        if lexicon.of(new, key) or not reading.text.startswith(old.text):
            return
        reading.text = new.text + reading.text[len(old.text) :]
    elif lexicon.of(new, key):
        return
    reading.lemma, reading.published = new, False
    lexicon.add(reading, key)


def add_plain_spellings(lexicon: Lexicon, variants: Mapping[str, str]) -> None:
    """An attested plain spelling that is no word of its own is a variant of the marked one."""
    plainly, own = str.maketrans(dict(variants)), set(lexicon.spellings)
    for key, readings in list(lexicon.spellings.items()):
        plain = key.translate(plainly)
        if plain == key or plain not in lexicon.rates:
            continue
        if plain not in own or not any(reading.lemma.vouched for reading in lexicon.spellings[plain]):
            for marked in readings:
                if not lexicon.of(marked.lemma, plain):
                    text = marked.text.translate(plainly)
                    lexicon.add(
                        Reading(marked.lemma, marked.inflection, text, sources.RULES.name, marked.weight), plain
                    )
