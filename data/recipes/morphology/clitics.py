"""Reads an attested spelling as a known form with clitics, by the language's table of them.

A row holds the endings of the hosts and the clitics that they take. A host is `ending` or `ending>restored`, and `0`
is any. A clitic is `suffix=FEATURES` or `prefix*suffix=FEATURES`, and `prefix*>restored` gives the host its first
letters back. After a `|` come the features that a clitic has on a verb instead. A, O and U follow vowel harmony.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from data.recipes.morphology import sources
from data.recipes.morphology.bundles import joined, part_of
from data.recipes.morphology.settings import LanguageSettings
from data.recipes.morphology.wordbook import DraftReading, Lemma, Wordbook
from lexicode.words import features

# A word is not its host with a clitic if it is this many times as frequent as the host.
_IMPLAUSIBLE = 12
_SHORTEST_HOST, _MOST_HOSTS = 2, 4
# The weight of such a reading against one that a lexicon lists.
_DOUBT = 0.5
_EXCLUSIVE = ({"SG", "DU", "PL"}, {"V", "DEF", "INDF"})
_HARMONIES = (str.maketrans("AOU", "aou"), str.maketrans("AOU", "äöy"))


class _Rule(NamedTuple):
    """A word with this prefix and suffix has a host with this start and end in their place."""

    prefix: str
    suffix: str
    start: str
    end: str
    features: str


def _rules(settings: LanguageSettings) -> Iterator[_Rule]:
    for _, hosts, clitics in settings.rows("clitics"):
        for host, item in product(hosts.split(), clitics.split()):
            ending, _, restored = host.replace("0", "").partition(">")
            pattern, added = item.split("=")
            for spelled in dict.fromkeys(pattern.translate(harmony) for harmony in _HARMONIES):
                clitic, _, start = spelled.partition(">")
                prefix, _, suffix = clitic.rpartition("*")
                yield _Rule(prefix, ending + suffix, start, restored or ending, added)


@cache
def _joined(inflection: str, clitic: str) -> str:
    """A host's bundle with a clitic's features, unless one would come twice or have a rival."""
    added = clitic.split("|")[-1 if part_of(inflection) == "V" else 0]
    held, new = set(inflection.replace("/", ";").split(";")), set(added.split(";"))
    if held & new - {part_of(inflection)} or any(held & rivals and new & rivals - held for rivals in _EXCLUSIVE):
        return ""
    if "DEF" in held | new and any(tag.startswith("PSS") for tag in held | new):
        return ""
    if part_of(inflection) and part_of(added) and part_of(inflection) != part_of(added):
        return ""
    return features.inflection(f"{inflection};{added}")


def add_clitics(book: Wordbook, settings: LanguageSettings, keys: Iterable[str]) -> None:
    by_suffix = defaultdict(list)
    for rule in _rules(settings):
        by_suffix[rule.suffix].append(rule)
    lengths, rates = sorted({len(suffix) for suffix in by_suffix}), book.rates
    rarest = min(rates.values(), default=0)
    # Clitics stack, so shorter words are read first.
    for key in sorted(keys, key=len) if by_suffix else ():
        for length in lengths:
            for rule in by_suffix.get(key[len(key) - length :], ()):
                if key.startswith(rule.prefix):
                    host = rule.start + key[len(rule.prefix) : len(key) - length] + rule.end
                    known = host in book.spellings and _SHORTEST_HOST <= len(host) <= len(key) and host != key
                    if known and rates[key] <= _IMPLAUSIBLE * rates.get(host, rarest):
                        _attach(book, key, book.spellings[host], rule)


def _attach(book: Wordbook, key: str, hosts: list[DraftReading], rule: _Rule) -> None:
    """The spelling gets each cell of its likeliest hosts, unless their lemmas have it already."""
    stated = [host for host in hosts if not host.is_guess]
    weights = {host.lemma: host.weight for host in sorted(stated, key=lambda host: host.weight)}
    for lemma in sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_HOSTS]:
        known = book.of(lemma, key)
        # Analogy knows nothing of clitics, and a form without cells is now explained.
        vague = [r for r in known if r.source == sources.BY_ANALOGY or (r.inflection and ";" not in r.inflection)]
        own = [host for host in stated if host.lemma is lemma and host.text.endswith(rule.end)]
        if len(vague) < len(known) or not own or (rule.prefix and own[0].text[0].isupper()):
            continue
        text = rule.prefix + own[0].text[len(rule.start) : len(own[0].text) - len(rule.end)] + rule.suffix
        bundles = [bundle for host in own for bundle in ([host.inflection] if host.inflection else _own_bundles(lemma))]
        cells = dict.fromkeys(filter(None, (_joined(bundle, rule.features) for bundle in bundles)))
        weight = max([_DOUBT * weights[lemma] / max(weights.values()), *(reading.weight for reading in vague)])
        for cell in cells:
            book.add(DraftReading(lemma, cell, text, sources.RULES, weight), key)
        for reading in vague if cells else ():
            book.drop(key, reading)


def _own_bundles(lemma: Lemma) -> tuple[str, ...]:
    return joined(lemma.cells) or ("V" if lemma.parts.get("V", 0) > 0.5 else "",)
