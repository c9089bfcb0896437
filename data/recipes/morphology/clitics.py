"""Reads an attested spelling as a known form with clitics, by the language's table of them.

A row holds the endings of the hosts and the clitics that they take. A host is `ending` or `ending>restored`, and `0`
is any. A clitic is `suffix=FEATURES` or `prefix*suffix=FEATURES`, and `prefix*>restored` gives the host its first
letters back, which also serves for mutations. After a `|` come the features that a clitic has on a verb instead. A, O
and U follow vowel harmony.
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
_SHORTEST_HOST, _SURE_HOST, _MOST_HOSTS = 2, 3, 4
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


def _hosted(book: Wordbook, settings: LanguageSettings, keys: Iterable[str]) -> Iterator[tuple[str, str, _Rule]]:
    """Each key with each known spelling that may be its host."""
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
                        yield key, host, rule


def add_clitics(book: Wordbook, settings: LanguageSettings, keys: Iterable[str]) -> None:
    for key, host, rule in _hosted(book, settings, keys):
        _attach(book, key, book.spellings[host], rule)


def overrule_hosted(book: Wordbook, settings: LanguageSettings, keys: Iterable[str]) -> set[str]:
    """The keys that nothing vouches for and that are a dictionary's word with clitics. Their lemmas are overruled."""
    found = set()
    for key, host, _ in _hosted(book, settings, keys):
        owners = (reading.lemma for reading in book.spellings[host] if not reading.is_guess)
        is_hosted = host in found or any(lemma.fixed or lemma.defined for lemma in owners)
        own = [reading.lemma for reading in book.spellings.get(key, ()) if reading.is_headword]
        if is_hosted and len(host) >= _SURE_HOST and not any(lemma.vouched for lemma in own):
            found.add(key)
            for lemma in own:
                book.overrule(lemma)
    return found


def _attach(book: Wordbook, key: str, hosts: list[DraftReading], rule: _Rule) -> None:
    """The spelling gets each cell of its likeliest hosts, unless their lemmas have it already."""
    stated = [host for host in hosts if not host.is_guess]
    weights = {host.lemma: host.weight for host in sorted(stated, key=lambda host: host.weight)}
    for lemma in sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_HOSTS]:
        known = book.of(lemma, key)
        # Analogy knows nothing of clitics, and a form without cells is now explained.
        vague = [r for r in known if r.source == sources.BY_ANALOGY or (r.inflection and ";" not in r.inflection)]
        own = [host for host in stated if host.lemma is lemma and host.text.endswith(rule.end)]
        if len(vague) < len(known) or not own or not (text := _spelled(own[0].text, rule)):
            continue
        bundles = [bundle for host in own for bundle in ([host.inflection] if host.inflection else _own_bundles(lemma))]
        cells = dict.fromkeys(filter(None, (_joined(bundle, rule.features) for bundle in bundles)))
        weight = max([_DOUBT * weights[lemma] / max(weights.values()), *(reading.weight for reading in vague)])
        for cell in cells:
            book.add(DraftReading(lemma, cell, text, sources.RULES, weight), key)
        for reading in vague if cells else ():
            book.drop(key, reading)


def _spelled(host: str, rule: _Rule) -> str:
    """A name takes no prefix, but it mutates, and the capital stays on its own first letter: `nGaillimh`."""
    rest = host[len(rule.start) : len(host) - len(rule.end)] + rule.suffix
    if not rule.prefix or not host[0].isupper():
        return rule.prefix + rest
    if not rule.start:
        return ""
    if rule.prefix.endswith(rule.start):
        return rule.prefix.removesuffix(rule.start) + host[: len(rule.start)] + rest
    return rule.prefix.capitalize() + rest


def _own_bundles(lemma: Lemma) -> tuple[str, ...]:
    return joined(lemma.cells) or ("V" if lemma.parts.get("V", 0) > 0.5 else "",)
