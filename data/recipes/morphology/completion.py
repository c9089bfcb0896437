"""Reads attested spellings as forms of known lemmas, by the edits that the lexicon shows to be reliable.

That fills the gaps of a paradigm, and finds the rivals of a reading: a lemma list gives a spelling one lemma alone.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from data.recipes.morphology import sources
from data.recipes.morphology.analogy import Analogy, Edit, edit
from data.recipes.morphology.bundles import part_of
from data.recipes.morphology.wordbook import DraftReading, Example, Lemma, Wordbook

_MOST_EDITS, _FEWEST_USES = 5_000, 4
_SHORTEST_STEM, _LONGEST_LOSS = 2, 5
# Where an edit leads from a lemma to a spelling that the lexicon knows, it must be right this often. A reading is a
# guess below the second figure, and wherever the spelling is known as another word.
_RELIABLE, _STATED = 0.6, 0.75
_HAS_PART = 0.2
# A spelling is no form of a lemma whose other spellings together are this many times as rare.
_IMPLAUSIBLE = 6
_NAME = 0.8
# A word this common, of which no lexicon has a form, has none.
_FUNCTION_WORD = 50_000
# A word that no lexicon knows is taken for a lemma if this many unknown spellings are its forms.
_SUPPORT = 3
# With fewer examples than this, too few edits can be tried on known spellings. The examples then count as trials,
# and an edit holds after any letter.
_SMALL, _MOST_TAUGHT = 20_000, 10

Rule = tuple[str, Edit]  # a part of speech and an edit


class Completion:
    def __init__(self, book: Wordbook, analogy: Analogy, examples: Iterable[Example]) -> None:
        self._book, self._analogy = book, analogy
        uses = Counter((part_of(cell) or "N", edit(lemma, text)) for lemma, text, cell, _ in examples if lemma != text)
        self._small = uses.total() < _SMALL
        self._taught = Counter[Rule]()
        for (part, (prefix, _, strip, append)), times in uses.items() if self._small else ():
            self._taught[part, (prefix, "", strip, append)] += times
        common = Counter[tuple[str, str, str]]()
        for (_, (prefix, context, strip, append)), times in uses.items():
            common[prefix, strip, append] += times * bool(context)
        # By prefix, ending and what the lemma loses, as keys have them, the edit's own spellings of the three.
        self._edits: dict[str, dict[str, dict[str, tuple[str, str, str]]]] = defaultdict(lambda: defaultdict(dict))
        for (prefix, strip, append), times in common.most_common(_MOST_EDITS):
            if times >= _FEWEST_USES and len(strip) <= _LONGEST_LOSS:
                self._edits[prefix][book.key(append)].setdefault(book.key(strip), (prefix, strip, append))
        self._losses = {lost for endings in self._edits.values() for changes in endings.values() for lost in changes}
        self._stems: dict[str, list[tuple[str, Lemma]]] = defaultdict(list)

    def _host(self, key: str, lemma: Lemma) -> None:
        for cut in range(max(_SHORTEST_STEM, len(key) - _LONGEST_LOSS), len(key) + 1):
            if key[cut:] in self._losses:
                self._stems[key[:cut]].append((key[cut:], lemma))

    def _origins(self, key: str) -> Iterator[tuple[Lemma, Edit]]:
        stems = self._stems
        for front, endings in self._edits.items():
            if key.startswith(front):
                for cut in range(len(front) + _SHORTEST_STEM, len(key) + 1):
                    if key[cut:] in endings and (stem := key[len(front) : cut]) in stems:
                        changes = endings[key[cut:]]
                        for lost, lemma in stems[stem]:
                            if lost in changes:
                                prefix, strip, append = changes[lost]
                                yield lemma, (prefix, "" if self._small else stem[-1], strip, append)

    def run(self, keys: Iterable[str], words: Iterable[str]) -> None:
        """`words` are the sound spellings of the frequency lists, which may turn out to be lemmas."""
        book = self._book
        with_forms = {reading.lemma for reading in book.readings() if reading.inflection}
        inflecting = {lemma: max(lemma.parts, key=lemma.parts.__getitem__) for lemma in with_forms}
        for lemma in book.lemmas.values():
            key = book.key(lemma.text)
            if lemma in inflecting or lemma.senses or book.rates.get(key, 0) < _FUNCTION_WORD:
                self._host(key, lemma)
        for text in words:
            if (key := book.key(text)) not in book.spellings:
                self._host(key, Lemma(text, sources.RULES, vouched=False))

        def excused(key: str, lemma: Lemma, change: Edit) -> bool:
            """Lexicons list participles and comparatives as headwords, which says nothing against their being forms."""
            readings = book.spellings[key]
            if inflecting[lemma] == "V":
                return len(change[-1]) > 1 and not any(reading.inflection for reading in readings)
            return inflecting[lemma] == "ADJ" and any(r.is_headword and r.lemma.parts["ADJ"] > 0.4 for r in readings)

        tried, right, proposed = Counter[Rule](), Counter[Rule](), []
        for key in keys:
            known = [reading.lemma for reading in book.spellings.get(key, ())]
            for lemma, change in self._origins(key):
                if lemma not in known:
                    proposed.append((key, lemma, change))
                if known and lemma in inflecting and (lemma in known or not excused(key, lemma, change)):
                    rule = inflecting[lemma], change
                    tried[rule] += 1
                    right[rule] += lemma in known
        for rule, times in self._taught.items():
            tried[rule] += min(times, _MOST_TAUGHT)
            right[rule] += min(times, _MOST_TAUGHT)
        parts: dict[Edit, dict[str, float]] = defaultdict(dict)
        for rule, hits in right.items():
            if (reliability := hits / (tried[rule] + 2)) >= _RELIABLE:
                parts[rule[1]][rule[0]] = reliability
        # A word that may itself be a form is no new lemma.
        explained = {key for key, lemma, change in proposed if len(change[-1]) > 1 or (lemma.parts and change in parts)}
        reliable = [(key, lemma, change, parts[change]) for key, lemma, change in proposed if change in parts]
        self._accept(reliable, explained)

    def _accept(self, proposed: list[tuple[str, Lemma, Edit, dict[str, float]]], explained: set[str]) -> None:
        book, uses = self._book, self._book.uses()
        unknown = book.rates.keys() - book.spellings.keys()
        support: dict[Lemma, Counter[str]] = defaultdict(Counter)
        for key, lemma, _, parts in proposed:
            if key in unknown:
                uses[lemma] += book.rates[key]
                if not lemma.parts:
                    support[lemma].update(parts.keys())
        for lemma, counts in sorted(support.items(), key=lambda item: len(item[0].text)):
            (part, count), *_ = counts.most_common()
            if count >= _SUPPORT and (key := book.key(lemma.text)) not in explained and not self._has_ending(key):
                lemma.parts = {part: 1.0}
                uses[lemma] += book.rates.get(key, 0)
                book.lemmas[lemma.text] = lemma
                book.add(DraftReading(lemma, "", lemma.text, lemma.source))
        for key, lemma, change, parts in proposed:
            rate = book.rates[key]
            if rate > _IMPLAUSIBLE * (uses[lemma] - rate * (key in unknown)) or book.of(lemma, key):
                continue
            if not lemma.vouched and book.key(lemma.text) in explained:
                continue
            # A name may end like a form of a word, or of another name.
            if lemma.text.islower():
                name = book.capitals(key) > _NAME
            else:
                name = lemma.text.istitle() and not lemma.senses and key not in unknown
            if not name:
                rivalled = any(other.inflection or other.lemma.defined for other in book.spellings.get(key, ()))
                self._add(key, lemma, change, parts, rivalled=rivalled and key not in unknown)

    def _has_ending(self, key: str) -> bool:
        """Whether the word is an attested one, sound or not, with a long ending."""
        endings = self._edits.get("", {})
        cuts = range(_SHORTEST_STEM + 1, len(key) - _SHORTEST_STEM)
        return any("" in endings.get(key[cut:], ()) and key[:cut] in self._book.rates for cut in cuts)

    def _add(self, key: str, lemma: Lemma, change: Edit, parts: dict[str, float], *, rivalled: bool) -> None:
        prefix, _, strip, append = change
        if not lemma.text.endswith(strip) or (prefix and lemma.text[0].isupper()):
            return
        text = prefix + lemma.text.removesuffix(strip) + append
        labels = self._analogy.labels(lemma.text.lower(), text.lower())
        for part, reliability in parts.items():
            if lemma.parts.get(part, 0) >= _HAS_PART and part in labels and labels[part].exact:
                source = sources.GUESSES if rivalled or reliability < _STATED else sources.RULES
                for bundle in labels[part].bundles:
                    self._book.add(DraftReading(lemma, bundle, text, source, reliability**2), key)
