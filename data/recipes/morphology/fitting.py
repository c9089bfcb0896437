"""Gives each lemma the paradigms that explain its forms, and so names the cells of those forms and finds more.

A lemma that a dictionary or a list describes takes the paradigm that explains most of what is listed. The other words
compete for the spellings that are left, and the best attested choose first.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import regex

from data.recipes.morphology import sources
from data.recipes.morphology.bundles import cells_of, joined, part_of
from data.recipes.morphology.paradigms import Ending, Grammar, Paradigm, tail
from data.recipes.morphology.settings import Settings
from data.recipes.morphology.wordbook import UNLABELLED, DraftReading, Lemma, Wordbook

# In uses per billion words. A rarer word suggests no lemma, though it may be a form of one.
_SUGGESTIVE = 250
# A spelling that is this much commoner than all its supposed siblings together is some other word.
_LOPSIDED = 60
# The forms that suggest a lemma must have this share of its uses, or other words have been mistaken for its forms.
_SUGGESTIVE_SHARE = 0.008
# The rest of an item's endings are generated if this many of them are attested.
_SHOWN = 2
# What an attested form counts for, where a listed one counts 1: if nothing else explains it, and if something does.
_UNEXPLAINED, _SHARED = 0.3, 0.05
# The weight of a reading that only the paradigm gives, against one that a list gives.
_RIVAL = 0.7
# An irregular stem has at most this many letters in place of as many of its root.
_MOST_CHANGED = 2
# With this share of capitals, a spelling is a name.
_NAME = 0.8
# A shorter stem begins too many spellings to look through, unless its endings are as many.
_SEARCHED_STEM, _MANY_ENDINGS = 3, 5_000
_SYLLABLES = regex.compile(r"\p{L}(?!\p{ccc=Virama})")


class Fit(NamedTuple):
    paradigm: Paradigm
    root: str
    forms: dict[str, list[Ending]]  # those that are attested or listed, by folded spelling

    def cells(self, folded: str) -> list[str]:
        return [cell for ending in sorted(self.forms[folded], key=lambda ending: ending.item) for cell in ending.cells]


class _Spellings:
    """Folded spellings, sorted by what follows each prefix that they may have."""

    def __init__(self, folded: Collection[str], prefixes: Collection[str]) -> None:
        cuts = ((each, n) for each in folded for n in range(1, len(each))) if prefixes else ()
        turned = (tail(each[:n], each[n:]) for each, n in cuts if each[:n] in prefixes)
        self._sorted = sorted([*folded, *turned])

    def tails(self, stem: str) -> list[str]:
        start, end = bisect_left(self._sorted, stem), bisect_left(self._sorted, stem + "\U0010ffff")
        return [each[len(stem) :] for each in self._sorted[start:end]]


def _shared_start(one: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _resembles(stem: str, root: str) -> bool:
    before = _shared_start(stem, root)
    after = _shared_start(stem[before:][::-1], root[before:][::-1])
    return stem != root and 0 < before + after >= max(len(stem), len(root)) - _MOST_CHANGED


class _Fitter:
    def __init__(self, book: Wordbook, grammar: Grammar, settings: Settings) -> None:
        self._book, self._grammar, self._settings = book, grammar, settings
        # The attested keys of each folded spelling, the commonest first.
        self._attested: dict[str, list[str]] = defaultdict(list)
        for key in book.rates:
            self._attested[grammar.fold(key)].append(key)
        self._index = _Spellings(self._attested, grammar.prefixes)
        self._forms = book.forms_by_lemma()
        # The spellings that are explained: as a form, or as a dictionary's headword.
        self._taken = {grammar.fold(key) for forms in self._forms.values() for key in forms}
        described = (lemma for lemma in book.lemmas.values() if lemma.fixed or lemma.votes)
        self._taken.update(self._folded(lemma.text) for lemma in described)

    def _folded(self, text: str) -> str:
        return self._grammar.fold(self._book.key(text))

    def _rate(self, folded: str) -> float:
        return self._book.rates[self._attested[folded][0]] if folded in self._attested else 0

    def _fits(self, roots: Iterable[tuple[Paradigm, str]], listed: Collection[str] = ()) -> Iterator[Fit]:
        own = _Spellings([each for each in listed if each not in self._attested], self._grammar.prefixes)
        stems: dict[tuple[str, str], str] = {}
        tails: dict[str, list[str]] = {}
        for paradigm, root in roots:
            forms: dict[str, list[Ending]] = {}
            for signs, endings in paradigm.endings.items():
                if (stem := stems.get((root, signs))) is None:
                    stem = stems[root, signs] = self._folded(self._grammar.changed(root, signs))
                if len(stem) < _SEARCHED_STEM and len(endings) < _MANY_ENDINGS:
                    found = [
                        e
                        for e in endings.values()
                        if (f := e.prefix + stem + e.suffix) in self._attested or f in listed
                    ]
                else:
                    if stem not in tails:
                        tails[stem] = self._index.tails(stem) + own.tails(stem)
                    found = list(filter(None, map(endings.get, tails[stem])))
                for ending in found:
                    forms.setdefault(ending.prefix + stem + ending.suffix, []).append(ending)
            yield Fit(paradigm, root, forms)

    def _roots(self, lemma: Lemma) -> list[tuple[Paradigm, str]]:
        roots = self._grammar.roots(self._book.fold(lemma.text))
        return [(paradigm, root) for paradigm, root in roots if paradigm.part == "N" or not lemma.text[0].isupper()]

    # Lemmas that a dictionary or a list describes

    def fit_described(self) -> None:
        for lemma in list(self._book.lemmas.values()):
            if lemma.votes or lemma.listed or lemma in self._forms:
                self._fit(lemma)

    def _fit(self, lemma: Lemma) -> None:
        book, headword = self._book, self._folded(lemma.text)
        listed = {self._grammar.fold(key): text for key, text in book.listed(lemma).items()}
        listed |= {self._grammar.fold(key): own[0].text for key, own in self._forms.get(lemma, {}).items()}
        listed.pop(headword, None)
        fits = list(self._fits(self._roots(lemma), {headword, *listed}))
        chosen = self._chosen(lemma, fits, set(listed))
        cells: dict[str, list[str]] = defaultdict(list)
        for fit in chosen:
            for folded in fit.forms:
                if folded in listed or folded == headword:
                    cells[folded] += fit.cells(folded)
        known = {
            self._grammar.fold(key): [cell for reading in own for cell in cells_of(reading.inflection)]
            for key, own in self._forms.get(lemma, {}).items()
        }
        regular = {cell for own in cells.values() for cell in own}
        irregular = {cell for folded, own in known.items() if folded not in cells for cell in own}
        left = [folded for folded in listed if folded not in cells and known.get(folded, [UNLABELLED]) == [UNLABELLED]]
        filled = irregular.union(*(own for folded, own in cells.items() if folded != headword))
        strays = self._irregular(lemma, left, chosen or fits, filled)
        irregular.update(cell for own in strays.values() for cell in own)
        lemma.add_cells(cells.pop(headword, ()), sources.INFLECTED)
        self._label(lemma, listed, cells | strays)
        lemma.fitted = bool(chosen or strays)
        for fit in chosen:
            unlisted = self._plausible(fit, {headword, *listed})
            self._add(lemma, fit, unlisted, irregular, regular)

    def _chosen(self, lemma: Lemma, fits: list[Fit], listed: set[str]) -> list[Fit]:
        """The best paradigm of each part of speech that the lemma has, and any other that the listed forms need."""
        headword = self._folded(lemma.text)

        def evidence(fit: Fit, shared: float) -> float:
            return sum(
                1 if folded in listed else shared if folded in self._taken else _UNEXPLAINED
                for folded in fit.forms
                if folded != headword
            )

        def standing(fit: Fit) -> float:
            part = fit.paradigm.part
            return evidence(fit, 0) + lemma.parts.get(part, 0) - (bool(lemma.votes) and not lemma.has_part(part))

        best: dict[str, Fit] = {}
        for fit in sorted(fits, key=lambda fit: -evidence(fit, _SHARED)):
            best.setdefault(fit.paradigm.part, fit)
        chosen, left = list[Fit](), set(listed)
        for fit in sorted(best.values(), key=standing, reverse=True):
            explained, voted = len(left & fit.forms.keys()), lemma.has_part(fit.paradigm.part)
            attested = len(fit.forms.keys() - {headword}) >= fit.paradigm.support or not listed.isdisjoint(fit.forms)
            if (voted and attested) or explained >= (2 if chosen or lemma.fixed else 1):
                chosen.append(fit)
                left -= fit.forms.keys()
        while len(left) > 1 and (fit := max(fits, key=lambda fit: len(left & fit.forms.keys()), default=None)):
            if len(forms := {folded: own for folded, own in fit.forms.items() if folded in left}) < 2:
                break
            chosen.append(fit._replace(forms=forms))
            left -= forms.keys()
        return chosen

    def _irregular(self, lemma: Lemma, forms: list[str], fits: list[Fit], filled: set[str]) -> dict[str, list[str]]:
        """The cells of listed forms that have a paradigm's ending on another stem, where the paradigm leaves a gap."""
        if not forms:
            return {}
        found: dict[str, dict[str, list[str]]] = {}
        for fit in fits:
            part = fit.paradigm.part
            if lemma.has_part(part) or lemma.parts.get(part, 0) > 0.4 or len(fit.forms) > 2:
                found[part] = max(found.get(part, {}), self._on_other_stems(forms, fit, filled), key=len)
        parts = sorted(found, key=lambda part: lemma.parts.get(part, 0))
        return {folded: cells for part in parts for folded, cells in found[part].items()}

    def _on_other_stems(self, forms: list[str], fit: Fit, filled: set[str]) -> dict[str, list[str]]:
        root, options = self._folded(fit.root), defaultdict[str, dict[str, list[str]]](dict)
        for folded in forms:
            starts = [0, *(n for n in range(1, len(folded)) if folded[:n] in self._grammar.prefixes)]
            for start in starts:
                for length in range(max(1, len(root) - _MOST_CHANGED), len(root) + _MOST_CHANGED + 1):
                    stem, own = folded[start : start + length], tail(folded[:start], folded[start + length :])
                    endings = [each[own] for each in fit.paradigm.endings.values() if own in each]
                    gaps = [cell for ending in endings for cell in ending.cells if cell not in filled]
                    if gaps and len(stem) == length and _resembles(stem, root):
                        options[folded][stem] = gaps
        uses = Counter(stem for stems in options.values() for stem in stems)
        return {
            folded: stems[max(stems, key=lambda stem: (uses[stem], -abs(len(stem) - len(root)), -len(stem)))]
            for folded, stems in options.items()
        }

    def _label(self, lemma: Lemma, listed: dict[str, str], cells: dict[str, list[str]]) -> None:
        """Give listed forms their cells. What a lexicon or a table says of a part of speech stands."""
        book, forms = self._book, self._forms.get(lemma, {})
        for key, readings in forms.items():
            stated = {part_of(reading.inflection) for reading in readings}
            new = [cell for cell in cells.get(self._grammar.fold(key), ()) if part_of(cell) not in stated]
            if new and not readings[0].place:
                book.relabel(key, readings[0], joined(new), sources.BY_PARADIGM)
        held = {text for text, _, _ in lemma.unattested}
        for folded, own in cells.items():
            if folded not in self._attested and (text := listed[folded]) not in held:
                lemma.unattested += ((text, bundle, sources.BY_PARADIGM) for bundle in joined(own))
        lemma.listed = ""

    def _plausible(self, fit: Fit, but: Collection[str] = ()) -> list[str]:
        total = sum(map(self._rate, fit.forms))
        rates = ((folded, self._rate(folded)) for folded in fit.forms if folded not in but)
        return [f for f, rate in rates if rate and (fit.paradigm.irregular or rate <= _LOPSIDED * (total - rate))]

    def _add(
        self, lemma: Lemma, fit: Fit, forms: Iterable[str], irregular: Collection[str], regular: Collection[str]
    ) -> None:
        """Read attested spellings as forms. An irregular form leaves its cell no regular one, and another word's
        spelling is taken only for an empty cell."""
        book, is_name = self._book, lemma.text[0].isupper() and not self._settings.capitalized_nouns
        start = book.key(fit.root)[: max(2, len(fit.root) - _MOST_CHANGED)]
        shown = Counter(ending.item for endings in fit.forms.values() for ending in endings)
        for folded in forms:
            key, taken = self._key(folded, fit), folded in self._taken
            cells = [cell for cell in fit.cells(folded) if cell not in irregular]
            if not cells or (taken and (is_name or all(cell in regular for cell in cells))):
                continue
            # Another word may differ from the form only by what is folded away.
            exact = self._grammar.folds_endings or (taken and key != folded)
            if (exact and start not in key) or not self._in_case(lemma, key):
                continue
            if not any(part_of(r.inflection) == part_of(cells[0]) or r.place for r in book.of(lemma, key)):
                text = self._spelled(lemma, key)
                for bundle in joined(cells):
                    book.add(DraftReading(lemma, bundle, text, sources.INFLECTED, _RIVAL if taken else 1), key)
                self._taken.add(folded)
        lemma.votes.setdefault(fit.paradigm.part, 1)
        if self._settings.generate:
            lemma.unattested += self._generated(fit, shown)

    def _key(self, folded: str, fit: Fit) -> str:
        """Of the attested spellings that fold alike, the commonest that keeps the root as it is."""
        keys = self._attested[folded]
        return next((key for key in keys if fit.root[:-1] in key), keys[0])

    def _in_case(self, lemma: Lemma, key: str) -> bool:
        if key not in self._book.casings:
            return True
        capitals = self._book.capitals(key)
        return capitals > 1 - _NAME if lemma.text[0].isupper() else capitals <= _NAME

    def _spelled(self, lemma: Lemma, key: str) -> str:
        """An attested form, with as much of its headword's own spelling as it shares."""
        text = self._book.written.get(key, key)
        for end in range(len(lemma.text), 0, -1) if not lemma.text.islower() or "ß" in lemma.text else ():
            if text.startswith(shared := self._book.key(lemma.text[:end])):
                return lemma.text[:end] + text[len(shared) :]
        return text

    def _generated(self, fit: Fit, shown: Counter[int]) -> Iterator[tuple[str, str, str]]:
        for signs, endings in fit.paradigm.endings.items():
            stem = self._grammar.changed(fit.root, signs)
            for prefix, suffix, cells, item, usual in endings.values():
                if usual and shown[item] >= _SHOWN:
                    yield from ((prefix + stem + suffix, bundle, sources.GUESSES) for bundle in joined(cells))

    # The other words

    def fit_the_rest(self, sound: Collection[str]) -> None:
        """`sound` has the keys of the sound words, of which a new lemma needs some."""
        book, fitted = self._book, set[str]()
        for _, headword, fit, forms in sorted(self._candidates(sound), key=lambda candidate: -candidate[0]):
            folded = self._folded(headword)
            free = [form for form in forms if form not in self._taken and form != folded]
            if len(free) < fit.paradigm.support or (folded in self._taken and folded not in fitted):
                continue
            lemma = book.lemmas.get(headword)
            if not lemma:
                keys = (book.key(headword), *(self._key(form, fit) for form in free))
                if sum(key in sound for key in keys) < self._settings.sound_forms:
                    continue
                headword = self._with_joiners(headword, fit, free)
                lemma = book.lemma(headword, sources.INFLECTED, vouched=False)
                fit = fit._replace(root=headword[len(fit.paradigm.prefix) : len(headword) - len(fit.paradigm.suffix)])
            lemma.parts = lemma.parts if lemma.votes else {"N": 0.0, "ADJ": 0.0, "V": 0.0, fit.paradigm.part: 1.0}
            lemma.add_cells(fit.cells(folded) if folded in fit.forms else (), sources.INFLECTED)
            self._add(lemma, fit, free, (), ())
            self._taken.add(folded)
            fitted.add(folded)

    def _candidates(self, sound: Collection[str]) -> Iterator[tuple[float, str, Fit, list[str]]]:
        for headword, roots in self._headwords(sound).items():
            lemma = self._book.lemmas.get(headword)
            for fit in self._fits(roots):
                paradigm, folded = fit.paradigm, self._folded(fit.root)
                if len(fit.forms) < paradigm.support:
                    continue
                if fit.root and paradigm.unless and self._rate(folded + paradigm.unless) >= _SUGGESTIVE:
                    continue
                suggestive = sum(self._rate(folded + ending) for ending in paradigm.witnesses)
                suggestive = suggestive if paradigm.witnesses else self._rate(self._folded(headword))
                if paradigm.irregular or suggestive >= _SUGGESTIVE_SHARE * sum(map(self._rate, fit.forms)):
                    forms = self._plausible(fit)
                    score = sum(math.log1p(self._rate(form) / 100) for form in forms)
                    yield score * (1 + paradigm.irregular + bool(lemma and lemma.defined)), headword, fit, forms

    def _headwords(self, sound: Collection[str]) -> dict[str, list[tuple[Paradigm, str]]]:
        """The lemmas that are still unexplained and, if the language asks for it, those that its words suggest."""
        book, grammar = self._book, self._grammar
        known = {book.key(text): text for text in sorted(book.lemmas)}
        roots = {
            text: self._roots(lemma) for text, lemma in book.lemmas.items() if self._folded(text) not in self._taken
        }
        if self._settings.induce:
            free = [
                key for key, rate in book.rates.items() if rate >= _SUGGESTIVE and grammar.fold(key) not in self._taken
            ]
            for key in free:
                if key not in known and book.capitals(key) <= _NAME:
                    roots[book.written.get(key, key)] = list(grammar.roots(book.written.get(key, key)))
            for paradigm in grammar.paradigms:
                for ending in paradigm.witnesses:
                    for root in [key.removesuffix(ending) for key in free if key.endswith(ending)]:
                        headword = paradigm.prefix + root + paradigm.suffix
                        own = roots.setdefault(known.get(headword, headword), [])
                        if paradigm.pattern.search(headword) and all(each is not paradigm for each, _ in own):
                            own.append((paradigm, root))
        return {text: [pair for pair in own if _is_long(*pair)] for text, own in roots.items()}

    def _with_joiners(self, headword: str, fit: Fit, forms: list[str]) -> str:
        """A headword whose root has the joiners that it has in its commonest form."""
        book, root = self._book, self._book.key(fit.root)
        commonest = self._key(max(forms, key=self._rate), fit)
        written = book.written.get(commonest, commonest)
        spelled = (written[:end] for end in range(len(root), len(written) + 1) if book.key(written[:end]) == root)
        return headword.replace(fit.root, next(spelled, fit.root), 1) if "\u200d" in written else headword


def _is_long(paradigm: Paradigm, root: str) -> bool:
    """One syllable is too little: it would join any short words that happen to rhyme."""
    shortest = 2 - bool(_SYLLABLES.search(paradigm.suffix))
    return len(_SYLLABLES.findall(root)) >= shortest or (paradigm.irregular and not root)


def fit_paradigms(book: Wordbook, grammar: Grammar, settings: Settings, sound: Collection[str]) -> None:
    fitter = _Fitter(book, grammar, settings)
    fitter.fit_described()
    fitter.fit_the_rest(sound)
