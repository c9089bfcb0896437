"""A Hunspell dictionary: the stems of a .dic file as lemmas, with the forms that the .aff file beside it makes.

Each stem is a lemma, or a form of the one that its `st:` field names. The fields `po:`, `is:` and `ts:` give a form's
features, and a form with `ds:` is a provisional word. Otherwise a form is filed under its ending rewrite or, if it has
a prefix, under its affixes (`LGSPEC_PFX_UN`). A stem with too many forms keeps its lemma, and its forms are refused.
"""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from lexicode.errors import InputError
from lexicode.inputs import storage
from lexicode.words.casing import lower
from lexicode.words.features import bundles, own_feature, rewrite
from lexicode.words.inventory import pairs
from lexicode.words.problems import Problem, quoted
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.orthography import matching_key
from lexicode_registry.catalogue.spelling import composed
from lexicode_registry.importers import frequencies
from lexicode_registry.importers.affixes import Affix, AffixedWord, Affixes, Flags
from lexicode_registry.importers.resource import MALFORMED, Resource
from lexicode_registry.importers.terms import FEATURES, part_of_speech

NEEDS = "a .dic file that starts with its number of words, and an .aff file of the same name"
MAX_FORMS_OF_STEM = 2_000
MAX_FORMS = 5_000_000
# With a list of attested words, forms are only tried, and few are kept.
MAX_TRIED_OF_STEM = 50_000
MAX_TRIED = 50_000_000

_ENCODING = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?SET[ \t]+(\S+)")
_ENCODING_NAMES = {"microsoft-cp1251": "cp1251", "tis620-2533": "tis-620"}
# Morphological fields start at a tab, or at a blank before a name such as `po:`.
_FIELDS = re.compile(r"\t| +(?=\w\w:)")
_FLAGS = re.compile(r"(?<=[^\\])/")
_ABBREVIATIONS = pairs("sg:SG sing:SG pl:PL plur:PL mas:MASC masc:MASC fem:FEM neut:NEUT infi:NFIN inf:NFIN")
_INFLECTIONAL, _DERIVATIONAL = ("is:", "ip:", "ts:", "tp:"), ("ds:", "dp:")


class _Stem(NamedTuple):
    line: int
    text: str
    flags: Flags
    fields: tuple[str, ...]


def read(resource: Resource) -> Iterator[facts.Statement]:
    language = resource.sole_language()
    words, rules = _files(resource)
    dictionary = _Dictionary(_affixes(rules), language, _attested(resource, language))
    dictionary.forbid(_stems(words, dictionary.affixes))
    for stem in _stems(words, dictionary.affixes):
        yield from dictionary.statements(stem)


def _files(resource: Resource) -> tuple[Resource, Resource]:
    """Either may be named. Both are in the encoding that the .aff file declares."""
    if resource.suffix not in (".dic", ".aff"):
        raise InputError(f"{resource.path} is not named like a .dic file; hunspell needs {NEEDS}")
    stem, packing = re.findall(r"(?is)(.*)\.(?:dic|aff)(.*)", resource.path.name)[0]
    found = []
    for suffix in (".dic", ".aff"):
        names = [f"{stem}{cased}{end}" for end in (packing, "") for cased in (suffix, suffix.upper())]
        path = next((path for path in map(resource.path.with_name, names) if path.is_file()), None)
        if path is None:
            raise InputError(f"{resource.path} has no {stem}{suffix} beside it; hunspell needs {NEEDS}")
        found.append(path)
    encoding = resource.encoding
    with storage.opened(str(found[1])) as (file, _):
        declared = _ENCODING.search(start := file.read(1 << 20))
    if encoding == Resource.encoding:
        name = declared[1].decode("latin-1").lower() if declared else "iso8859-1"
        encoding = _ENCODING_NAMES.get(name, name)
    if start.startswith(codecs.BOM_UTF8) and not declared and resource.encoding == Resource.encoding:
        encoding = "utf-8"
    words, rules = (replace(resource, path=path, encoding=encoding) for path in found)
    return words, replace(rules, watchers=[])


def _affixes(rules: Resource) -> Affixes:
    affixes = Affixes(rules.encoding)
    # Comments are often in another encoding than the rules, so a line is not refused for its bytes.
    for number, line in enumerate(rules.unchecked_lines(), 1):
        try:
            if line := line.removeprefix(codecs.BOM_UTF8.decode("latin-1")).strip(" \t\n"):
                affixes.declare(line)
        except Problem as problem:
            rules.unreadable(number, problem.message)
            rules.remark(f"line {number} of {rules.path.name} is left out: {problem.message}")
    return affixes


def _attested(resource: Resource, language: str) -> set[str] | None:
    if resource.attested is None:
        return None
    listed = Resource(resource.attested, language, skip_bad=resource.skip_bad)
    words = {_compared(word, language) for word, _ in frequencies.counts(listed)}
    if not words:
        raise InputError(f"{resource.attested} is no frequency list: it lacks {frequencies.NEEDS}")
    return words


def _compared(word: str, language: str) -> str:
    return matching_key(lower(word, language), language)


def _stems(words: Resource, affixes: Affixes) -> Iterator[_Stem]:
    lines = words.lines()
    if not next(lines, (0, ""))[1].strip()[:1].isdigit():
        raise InputError(f"{words.path} does not start with a number; hunspell needs {NEEDS}")
    for number, line in lines:
        if not line.startswith(("#", "\t", " ", "/")):
            written, *fields = _FIELDS.split(line.partition(" #")[0], 1)
            text, *flags = _FLAGS.split(written, 1)
            # After its flags, a line may go on with fields that have no names.
            flagged, *rest = "".join(flags).split() or [""]
            text = affixes.without_ignored(text.strip().replace("\\/", "/"))
            yield _Stem(number, text, affixes.flags(flagged), affixes.fields(rest + "".join(fields).split()))


class _Dictionary:
    def __init__(self, affixes: Affixes, language: str, attested: set[str] | None) -> None:
        self.affixes, self.language, self.attested = affixes, language, attested
        self.forbidden: set[str] = set()
        self.most_of_stem = MAX_FORMS_OF_STEM if attested is None else MAX_TRIED_OF_STEM
        self.left = MAX_FORMS if attested is None else MAX_TRIED

    def forbid(self, stems: Iterator[_Stem]) -> None:
        """A dictionary lists the exceptions to its rules as forbidden words, anywhere in the file."""
        for stem in stems if "FORBIDDENWORD" in self.affixes.markers else ():
            if self.affixes.has(stem.flags, "FORBIDDENWORD"):
                made = islice(self.affixes.expand(stem.text, stem.flags), self.most_of_stem)
                self.forbidden.update((stem.text, *(word.text for word in made)))

    def statements(self, stem: _Stem) -> Iterator[facts.Statement]:
        if stem.text == "\0":
            yield facts.Refusal(stem.line, MALFORMED, "the line is not in the dictionary's encoding; mend it")
            return
        if rule := self._rule_against(stem):
            yield facts.Omission(stem.line, rule)
            return
        made = list(islice(self.affixes.expand(stem.text, stem.flags), self.most_of_stem + 1))
        self._spend(len(made))
        if len(made) > self.most_of_stem:
            remedy = "" if self.attested else "; pass --attested to take only those in use"
            yield facts.Refusal(
                stem.line, "too-many", f"{quoted(stem.text)} has over {self.most_of_stem:,} forms{remedy}"
            )
            made = []
        left_out = Counter[str]()
        words = [] if self.affixes.has(stem.flags, "NEEDAFFIX") else [AffixedWord(stem.text)]
        for word in made:
            if rule := self._rule_against_form(word, stem):
                left_out[rule] += 1
            else:
                words.append(word)
        yield from self._entries(stem, words)
        yield from (facts.Omission(stem.line, rule, rows) for rule, rows in left_out.items())

    def _spend(self, forms: int) -> None:
        self.left -= forms
        if self.left < 0 and self.attested is None:
            raise InputError(f"the dictionary makes over {MAX_FORMS:,} forms; pass --attested with a frequency list")
        if self.left < 0:
            raise InputError(f"the dictionary makes over {MAX_TRIED:,} forms; import its .dic file in parts")

    def _rule_against(self, stem: _Stem) -> str:
        if self.affixes.has(stem.flags, "FORBIDDENWORD", "SUBSTANDARD", "WARN"):
            return "a forbidden or substandard word"
        if self.affixes.has(stem.flags, "ONLYINCOMPOUND") or "-" in (stem.text[:1], stem.text[-1:]):
            return "a part of compounds"
        return "" if any(map(str.isalpha, stem.text)) and not stem.text[0].isdigit() else "figures or punctuation"

    def _rule_against_form(self, word: AffixedWord, stem: _Stem) -> str:
        if word.text in self.forbidden:
            return "a forbidden or substandard word"
        if "-" in (word.text[:1], word.text[-1:]):
            return "a part of compounds"
        if any(affix.is_prefix and re.search("['’]", affix.append) for affix in word.affixes):
            return "a form with an elided word before it"
        if self.attested is None or word.text == stem.text:
            return ""
        is_attested = _compared(self.affixes.shown(word.text), self.language) in self.attested
        return "" if is_attested else "a form that is not attested"

    def _entries(self, stem: _Stem, words: list[AffixedWord]) -> Iterator[facts.Statement]:
        if not words:
            yield facts.Omission(stem.line, "a stem that is no word by itself")
            return
        named = next((field[3:] for field in stem.fields if field.startswith("st:")), "")
        is_word = any(word.text == stem.text for word in words)
        lemma = composed(self.affixes.shown(named or (stem.text if is_word else words[0].text)))
        key = facts.word(self.language, lemma)
        # Where the stem is no word and names no lemma, its first form stands in for one.
        yield facts.StatedEntry(stem.line, (facts.StatedUnit(key, "active" if named or is_word else "provisional"),))
        for word in words:
            text = composed(self.affixes.shown(word.text))
            fields = (*stem.fields, *(field for affix in word.affixes for field in affix.fields))
            if any(field.startswith(_DERIVATIONAL) for affix in word.affixes for field in affix.fields):
                yield facts.StatedEntry(stem.line, (facts.Frequency(self.language, text, None),))
            elif cells := _cells(lemma, text, fields, word.affixes):
                yield facts.StatedEntry(stem.line, [facts.StatedForm(key, cell, text) for cell in cells])


def _cells(lemma: str, text: str, fields: tuple[str, ...], affixes: tuple[Affix, ...]) -> list[str]:
    described = tuple(field for field in fields if field.startswith(("po:", *_INFLECTIONAL)))
    if not any(affix.is_prefix for affix in affixes) and not any(affix.fields for affix in affixes):
        if text != lemma and (affixes or not any(field.startswith(_INFLECTIONAL) for field in described)):
            return [rewrite(lemma, text)]
        return _bundles(described, ()) if described else []
    # An ending rewrite of a prefixed form would hold the whole word, so its affixes name its cell.
    unnamed = (affix for affix in affixes if not affix.fields and (affix.append or affix.strip))
    return _bundles(described, tuple(f"{'PFX' if a.is_prefix else 'SFX'} {a.append}" for a in unnamed))


@lru_cache(maxsize=1 << 14)
def _bundles(fields: tuple[str, ...], affixes: tuple[str, ...]) -> list[str]:
    terms = list(map(own_feature, affixes))
    for field in fields:
        name = field[3:].casefold()
        category = part_of_speech(name) if field.startswith("po:") else ""
        words = re.split("[_+]", name)
        known = [FEATURES.get(word) or _ABBREVIATIONS.get(word) for word in words]
        if category or all(known):
            terms += [category] if category else [term for term in known if term]
        elif re.search(r"\w", name):
            terms.append(own_feature(name))
    return bundles(terms)
