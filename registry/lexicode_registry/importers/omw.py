"""Open Multilingual Wordnet tab files: a WordNet 3.0 synset, a type such as `sin:lemma`, and a value on each line."""

import re
from collections.abc import Iterator

from lexicode.words.problems import Problem
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.markup import PLACEHOLDERS
from lexicode_registry.importers.resource import MALFORMED, LeftOut, Resource, entry, require_own_script
from lexicode_registry.importers.words import NO_VALUE, from_wordnet, label, word_or_affix

NEEDS = "lines of a synset such as 02084071-n, a type such as eng:lemma, and a word, separated by tabs"

_LINE = re.compile(r"(?P<offset>\d{8})-(?P<pos>[nvasrxz])\t(?:(?P<language>[\w-]+):)??(?P<type>(?:lemma|def|exe)\S*)\t")
# The Hebrew wordnet puts a mark before many words. Before a Latin letter, the sign may be a click.
_ADDED = re.compile(r"^!(?=[^\x00-\u024f])")


def read(resource: Resource) -> Iterator[facts.Statement]:
    heading, worded, definitions = None, set[facts.Reference](), list[facts.StatedEntry]()
    for number, line in resource.lines():
        if not line.startswith("#"):
            row = entry(number, _line, line, heading, resource)
            if isinstance(row, facts.StatedEntry) and isinstance(row.facts[-1], facts.StatedNote):
                # A definition may stand above the words that make its concept.
                definitions.append(row)
                continue
            if isinstance(row, facts.StatedEntry) and isinstance(row.facts[-1], facts.StatedSense):
                worded.add(row.facts[-1].concept)
            yield row
        elif heading is None and "\t" in line:
            heading = line.split("\t")[1].strip()
    for row in definitions:
        has_word = any(isinstance(fact, facts.StatedNote) and fact.unit in worded for fact in row.facts)
        yield row if has_word else facts.Omission(row.line, "the definition of a synset with no word")


def _line(line: str, heading: str | None, resource: Resource) -> Iterator[facts.Fact]:
    found = _LINE.match(line)
    if not found:
        raise Problem(MALFORMED, "the line is not a synset, a type and a value, separated by tabs")
    language = resource.chosen(found["language"] or heading or resource.sole_language())
    # A satellite adjective is written with `s` by some wordnets and with `a` by others.
    concept = facts.OutsideId("wn30", f"{found['offset']}-{found['pos'].replace('s', 'a')}")
    values = line[found.end() :].split("\t")
    if found["type"] == "lemma":
        if values[0].strip() in PLACEHOLDERS:
            raise LeftOut(NO_VALUE)
        key = word_or_affix(language, from_wordnet(_ADDED.sub("", values[0])))
        if not any(map(str.isalpha, key.text)):
            raise LeftOut("figures or punctuation")
        require_own_script(language, key.text)
        yield from (facts.StatedUnit(key), facts.Concept(concept, label(key)), facts.StatedSense(key, concept))
    elif found["type"] == "def":
        yield facts.StatedNote(concept, "gloss", values[-1])
    else:
        raise LeftOut("an example" if found["type"] == "exe" else "a root or another detail of a lemma")
