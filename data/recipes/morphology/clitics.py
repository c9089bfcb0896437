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
from data.recipes.morphology.lexicon import Lexicon, Reading, part_of
from data.recipes.morphology.settings import table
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


def _rules(tag: str) -> Iterator[_Rule]:
    for hosts, clitics in table(tag, "clitics"):
        for host, item in product(hosts.split(), clitics.split()):
            ending, _, restored = host.replace("0", "").partition(">")
            pattern, added = item.split("=")
            for spelled in dict.fromkeys(pattern.translate(harmony) for harmony in _HARMONIES):
                clitic, _, start = spelled.partition(">")
                prefix, _, suffix = clitic.rpartition("*")
                yield _Rule(prefix, ending + suffix, start, restored or ending, added)


@cache
def _joined(inflection: str, clitic: str, *, verb: bool) -> str:
    """A host's bundle with a clitic's features, unless one would come twice or have a rival."""
    added = clitic.split("|")[-1 if verb else 0]
    held, new = set(inflection.split(";")), set(added.split(";"))
    if held & new - {part_of(inflection)} or any(held & rivals and new & rivals - held for rivals in _EXCLUSIVE):
        return ""
    if "DEF" in held | new and any(tag.startswith("PSS") for tag in held | new):
        return ""
    if part_of(inflection) and part_of(added) and part_of(inflection) != part_of(added):
        return ""
    return features.inflection(f"{inflection};{added}")


def add_clitics(lexicon: Lexicon, keys: Iterable[str]) -> None:
    by_suffix = defaultdict(list)
    for rule in _rules(lexicon.tag):
        by_suffix[rule.suffix].append(rule)
    lengths, rates = sorted({len(suffix) for suffix in by_suffix}), lexicon.rates
    rarest = min(rates.values(), default=0)
    # Clitics stack, so shorter words are read first.
    for key in sorted(keys, key=len) if by_suffix else ():
        for length in lengths:
            for rule in by_suffix.get(key[len(key) - length :], ()):
                if key.startswith(rule.prefix):
                    host = rule.start + key[len(rule.prefix) : len(key) - length] + rule.end
                    known = host in lexicon.spellings and _SHORTEST_HOST <= len(host) <= len(key) and host != key
                    if known and rates[key] <= _IMPLAUSIBLE * rates.get(host, rarest):
                        _attach(lexicon, key, lexicon.spellings[host], rule)


def _attach(lexicon: Lexicon, key: str, hosts: list[Reading], rule: _Rule) -> None:
    done = set()
    for host in sorted(hosts, key=lambda host: -host.weight)[:_MOST_HOSTS]:
        lemma = host.lemma
        verb = host.inflection.startswith("V") if host.inflection else lemma.parts.get("V", 0) > 0.5
        if (lemma, verb) in done or not host.text.endswith(rule.end) or (rule.prefix and host.text[0].isupper()):
            continue
        done.add((lemma, verb))
        text = rule.prefix + host.text[len(rule.start) : len(host.text) - len(rule.end)] + rule.suffix
        if host.inflection.startswith("-"):
            cell = features.rewrite(lemma.text, text)
        elif not (cell := _joined(host.inflection or "V" * verb, rule.features, verb=verb)):
            continue
        if not (known := lexicon.of(lemma, key)):
            weight = _DOUBT * min(1, host.weight / max(other.weight for other in hosts))
            lexicon.add(Reading(lemma, cell, text, sources.RULES.name, weight), key)
        elif known[0].source == sources.LABELLED_LISTS.name:
            # Analogy knows nothing of clitics.
            known[0].inflection = cell
