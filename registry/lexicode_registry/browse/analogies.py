"""Which lemma a word may be a form of, and which form, by analogy: `amesema` is to `sema` as `amefanya` is to `fanya`.

These are offered to a speaker, who decides. None is ever stored.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from math import log
from typing import NamedTuple

from lexicode_registry.browse.figures import Figures
from lexicode_registry.browse.snapshot import Snapshot, holds

_SAMPLED_LEMMAS, _SAMPLED_FORMS, _MOST_PATTERNS = 1_500, 20_000, 4_000
_SHORTEST_STEM, _LONGEST_WORD = 3, 40
# One form that a speaker has filed counts as much as this many of a release's.
_SPEAKERS_WEIGHT = 20

_USABLE = f"inflection NOT IN ('', 'BOUND') AND f.text <> u.text AND {holds('f')}"
_COMMON_FORMS = f"""
SELECT u.text AS lemma, f.text, inflection
FROM (SELECT id, text FROM units u WHERE language = %(language)s AND kind = 'lemma' AND status = 'active'
      AND {holds("u")} ORDER BY zipf DESC, id LIMIT {_SAMPLED_LEMMAS}) u
JOIN LATERAL (SELECT * FROM forms f WHERE f.unit = u.id AND {_USABLE} OFFSET 0) f ON true
ORDER BY f.zipf DESC, f.text LIMIT {_SAMPLED_FORMS}
"""
_CONTRIBUTED_FORMS = f"""
SELECT u.text AS lemma, f.text, inflection
FROM (SELECT DISTINCT unnest(touched) AS id FROM (SELECT touched FROM proposals WHERE status = 'accepted'
      ORDER BY id DESC LIMIT 50) p LIMIT 2000) t,
LATERAL (SELECT * FROM units u WHERE u.id = t.id AND language = %(language)s AND {holds("u")} OFFSET 0) u,
LATERAL (SELECT * FROM forms f WHERE f.unit = u.id AND source LIKE 'contributor:%%' AND {_USABLE} OFFSET 0) f
"""
_LEMMAS = """SELECT text, zipf, status FROM units WHERE text = ANY(%(texts)s::text[]) AND language = %(language)s
    AND kind = 'lemma' AND status <> 'deprecated' AND until = 2147483647"""


class Precedent(NamedTuple):
    lemma: str
    form: str
    inflection: str


class Pattern(NamedTuple):
    """What stands before and after the stem, in a lemma and in its form."""

    lemma_start: str
    lemma_end: str
    form_start: str
    form_end: str
    weight: int
    example: Precedent


class Offer(NamedTuple):
    lemma: str
    like: Precedent


def patterns(figures: Figures, snapshot: Snapshot, language: str, drafted: Iterable[Precedent] = ()) -> list[Pattern]:
    """Commonest first: those of the last release, of accepted proposals, and of the forms in a draft."""

    def learned(state: Snapshot) -> list[Pattern]:
        return _patterns(map(Precedent._make, state.rows(_COMMON_FORMS, prepare=False, language=language)), 1)

    released = snapshot.release_before()
    stored = figures.get(f"patterns {language}", lambda: learned(released), released) if released else []
    usual = [Pattern(a, b, c, d, weight, Precedent(*example)) for a, b, c, d, weight, example in stored]
    contributed = map(Precedent._make, snapshot.rows(_CONTRIBUTED_FORMS, prepare=False, language=language))
    every = (usual or learned(snapshot)) + _patterns([*drafted, *contributed], _SPEAKERS_WEIGHT)
    return sorted(every, key=lambda pattern: -pattern.weight)


def offers(
    snapshot: Snapshot, language: str, words: Sequence[str], known: Sequence[Pattern], drafted: Collection[str] = ()
) -> dict[str, list[Offer]]:
    """For each word, the lemmas that exist or are `drafted` and could give it, likeliest first."""
    by_affixes = defaultdict(list)
    for pattern in known:
        by_affixes[pattern.form_start, pattern.form_end].append(pattern)
    tried = {
        word: [
            (pattern.lemma_start + stem + pattern.lemma_end, pattern)
            for start, stem, end in _cuts(word)
            for pattern in by_affixes.get((start, end), ())
        ]
        for word in words
    }
    texts = list({lemma for found in tried.values() for lemma, _ in found})
    standing = dict.fromkeys(drafted, 6.0)
    for row in snapshot.rows(_LEMMAS, prepare=False, texts=texts, language=language):
        standing[row.text] = row.zipf / 10 + (row.status == "active")

    def likelihood(pair: tuple[str, Pattern]) -> float:
        lemma, pattern = pair
        return standing[lemma] + log(pattern.weight) + len(pattern.form_start + pattern.form_end) / 2

    return {
        word: [
            Offer(lemma, pattern.example)
            for lemma, pattern in sorted((pair for pair in found if pair[0] in standing), key=likelihood, reverse=True)
            if lemma != word
        ]
        for word, found in tried.items()
    }


def cells_for(word: str, lemma: str, known: Sequence[Pattern]) -> tuple[list[Precedent], list[Precedent]]:
    """An example of each cell in which a lemma would be spelled as this word, and of each other cell."""
    own, fitting, others = _affixes(lemma, word), dict[str, Precedent](), dict[str, Precedent]()
    for pattern in known:
        (fitting if pattern[:4] == own else others).setdefault(pattern.example.inflection, pattern.example)
    return list(fitting.values()), [example for cell, example in others.items() if cell not in fitting]


def _patterns(examples: Iterable[Precedent], weight: int) -> list[Pattern]:
    counts, first = Counter[tuple[str, ...]](), dict[tuple[str, ...], Precedent]()
    for example in examples:
        if affixes := _affixes(example.lemma, example.form):
            counts[key := (*affixes, example.inflection)] += weight
            first.setdefault(key, example)
    common = (item for item in counts.most_common(_MOST_PATTERNS) if item[1] > 1)
    return [Pattern(key[0], key[1], key[2], key[3], count, first[key]) for key, count in common]


def _affixes(lemma: str, form: str) -> tuple[str, str, str, str] | None:
    """The stem is the longest run of letters that the two share."""
    here, there, size = SequenceMatcher(None, lemma[:_LONGEST_WORD], form[:_LONGEST_WORD]).find_longest_match()
    return (lemma[:here], lemma[here + size :], form[:there], form[there + size :]) if size > 1 else None


def _cuts(word: str) -> Iterator[tuple[str, str, str]]:
    for start in range(len(word) if len(word) <= _LONGEST_WORD else 0):
        for end in range(start + _SHORTEST_STEM, len(word) + 1):
            yield word[:start], word[start:end], word[end:]
