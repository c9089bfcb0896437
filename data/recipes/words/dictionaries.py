"""Bilingual dictionaries, read as headwords with their senses in English."""

import gzip
import html
import lzma
import re
import sqlite3
import struct
import tarfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import lru_cache
from typing import NamedTuple

from data.recipes.recipe import Input

_PARTS = {
    **dict.fromkeys(("noun", "n", "m", "f", "mf", "mp", "fp"), "N"),
    **dict.fromkeys(("verb", "v", "vt", "vi", "vr", "vp", "vtr"), "V"),
    **dict.fromkeys(("name", "prop"), "PROPN"),
    **dict.fromkeys(("prep", "postp"), "ADP"),
    **dict.fromkeys(("det", "determiner", "article", "art"), "DET"),
    **{"adj": "ADJ", "adv": "ADV", "pron": "PRO", "num": "NUM", "conj": "CONJ", "particle": "PART", "intj": "INTJ"},
}
# The labels of senses that a reader of today's ordinary text will not meet.
_UNUSUAL = re.compile(
    r"[(\[][^)\]]*\b(archaic|obsolete|rare|dated|slang|vulgar|dialect|poetic|historical|derogatory|offensive"
    r"|nonstandard|regional|heraldry|childish|humorous|Classical)"
)
_ASIDE = re.compile(r"\([^()]*\)|\[[^\]]*\]")
_SPELLING_OF = re.compile(r"(?i)(?:alternative|standard|contracted|short|colloquial) (?:form|spelling) of ([^\s(:;,]+)")
# "plural of", "third-person singular present of" and so on.
_FORM_OF = re.compile(
    r"(?i)\b(form|spelling|inflection|stem|singular|dual|plural|participle|infinitive|gerund|tense|past|present|future"
    r"|(im)?perfect|imperative|indicative|subjunctive|jussive|conditional|active|passive|masculine|feminine|neuter"
    r"|(in)?definite|construct|(nomin|accus|d|voc|loc|abl)ative|genitive|instrumental|oblique|comparative|superlative"
    r"|degree) of (?!the |an? )"
)
_LEAD = re.compile(r"^(?:[Tt]o|[Aa]n?|[Tt]he) (?=\S)")
_JMDICT_SPELLINGS = """SELECT idseq, text, ID IN (SELECT kid FROM KJP) FROM Kanji
    UNION ALL SELECT idseq, text, ID IN (SELECT kid FROM KNP) FROM Kana"""
_JMDICT_SENSES = """SELECT s.idseq, (SELECT text FROM pos WHERE sid = s.ID), group_concat(g.text, '; ')
    FROM Sense s JOIN SenseGloss g ON g.sid = s.ID AND g.lang = 'eng' GROUP BY s.ID ORDER BY s.ID"""
_JMDICT_PARTS = {"adverb (": "ADV", "adjectiv": "ADJ", "pronoun": "PRO", "noun (": "N", " verb": "V", "numeric": "NUM"}
_LONGEST_GLOSS = 3  # in words. A longer one is a definition.


class EntrySense(NamedTuple):
    part: str  # UniMorph's part of speech, or empty where it is not given
    glosses: tuple[str, ...]  # English words, the closest first


class DictionaryEntry(NamedTuple):
    headword: str
    senses: list[EntrySense]  # the main one first
    forms: tuple[str, ...] = ()  # other spellings, inflected or not, and transcriptions
    spelling_of: str = ""  # the usual headword of the word, where this is known to be no other word

    @property
    def parts(self) -> set[str]:
        return {sense.part for sense in self.senses} - {""}


def glosses(definition: str) -> tuple[str, ...]:
    """The English equivalents in a definition, such as `hill` and `mound` in `(geography) A hill; mound.`"""
    plain = _ASIDE.sub("", _ASIDE.sub("", definition))
    items = (_LEAD.sub("", item.strip(" !?")) for item in re.split(r"[,;:]|\.(?: |$)", plain))
    return tuple(item for item in items if item and item.count(" ") < _LONGEST_GLOSS)


def _wiktionary_entry(headword: str, article: str, forms: list[str]) -> DictionaryEntry:
    senses, spelling_of = [], ""
    for part, items in re.findall(r"<i>(\w+)</i><br><ol>(.*?)</ol>", article, re.DOTALL):
        for definition in map(html.unescape, re.findall(r"<li>(.*?)</li>", items, re.DOTALL)):
            if part not in _PARTS or _UNUSUAL.match(definition):
                continue
            if found := _SPELLING_OF.search(definition):
                spelling_of = spelling_of or found[1]
            elif not _FORM_OF.search(definition):
                senses.append(EntrySense(_PARTS[part], glosses(definition)))
    return DictionaryEntry(headword, senses, tuple(forms), spelling_of)


def _stardict(given: Input) -> Iterator[DictionaryEntry]:
    """An archive of StarDict's files, whose articles are Wiktionary's parts of speech and definitions."""
    files = {}
    with tarfile.open(given.path()) as archive:
        for member in archive:
            if file := archive.extractfile(member):
                files[member.name.rpartition(".")[2]] = file.read()
    articles, forms = gzip.decompress(files["dz"]), defaultdict[bytes, list[str]](list)
    for text, place in re.findall(rb"([^\0]*)\0(.{4})", files.get("syn", b""), re.DOTALL):
        forms[place].append(text.decode())
    for number, (text, span) in enumerate(re.findall(rb"([^\0]*)\0(.{8})", files["idx"], re.DOTALL)):
        start, length = struct.unpack(">II", span)
        yield _wiktionary_entry(text.decode(), articles[start : start + length].decode(), forms[number.to_bytes(4)])


def _articles(given: Input) -> Iterator[tuple[str, str, str, str]]:
    """Each article of a DSL file: its headword, part of speech, the rest of its head line, and its translation."""
    text = gzip.decompress(given.path().read_bytes()).decode("utf-16").replace("\r", "")
    article = r"(?m)^([^\t\n#].*)\n\t.*?\[p\]<(\w+)>\[/p\](.*)\n\t\[m1\](.*)\[/m\]"
    for headword, part, head, body in re.findall(article, text):
        plain = re.sub(r"\[(p|c gray|i)\].*?\[/(p|c|i)\]|\\\[.*?\\\]", "", body)
        if part in _PARTS and not _UNUSUAL.search(head):
            yield headword, _PARTS[part], head, plain


def _dsl(given: Input) -> Iterator[DictionaryEntry]:
    """A dictionary into English. Its senses are in alphabetical order."""
    senses = defaultdict[str, list[EntrySense]](list)
    for headword, part, _, definition in _articles(given):
        if not _FORM_OF.search(definition):
            senses[headword].append(EntrySense(part, glosses(definition)))
    return (DictionaryEntry(headword, found) for headword, found in senses.items())


def translation_tables(given: Input) -> Iterator[tuple[str, str, list[str]]]:
    """A DSL dictionary out of English: for each sense, the English word, its part of speech and its translations."""
    for english, part, _, words in _articles(given):
        yield english, part, [word.strip() for word in re.split("[,;]", _ASIDE.sub("", words))]


def _jmdict(given: Input) -> Iterator[DictionaryEntry]:
    """Jamdict's database of JMdict. A spelling has the senses of the first word that is commonly so written."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(lzma.decompress(given.path().read_bytes()))
        spellings = database.execute(_JMDICT_SPELLINGS).fetchall()
        senses = defaultdict[int, list[EntrySense]](list)
        for word, kind, definition in database.execute(_JMDICT_SENSES):
            part = next((part for start, part in _JMDICT_PARTS.items() if start in (kind or "")), "")
            senses[word].append(EntrySense(part, glosses(definition)))
    usual, own = {word: text for word, text, _ in reversed(spellings)}, defaultdict[str, list[int]](list)
    for word, text, _ in sorted(spellings, key=lambda spelling: not spelling[2]):
        own[text].append(word)
    for text, (word, *others) in own.items():
        yield DictionaryEntry(
            text, senses[word], spelling_of="" if others or len(own[usual[word]]) > 1 else usual[word]
        )


def _cedict(given: Input) -> Iterator[DictionaryEntry]:
    """CC-CEDICT. A line has a word in traditional and in simplified characters, its reading and its senses."""
    senses = defaultdict[str, list[EntrySense]](list)
    lines = re.findall(r"(?m)^(\S+) (\S+) \[(.*?)\] /(.*)/", gzip.decompress(given.path().read_bytes()).decode())
    # A name's reading has a capital. Its senses come after those of the common word.
    for *spellings, _, definitions in sorted(lines, key=lambda line: line[2][:1].isupper()):
        for definition in definitions.split("/"):
            if not _UNUSUAL.match(definition) and (found := glosses(definition)) and found[0].isascii():
                for spelling in dict.fromkeys(spellings):
                    senses[spelling].append(EntrySense(_written_part(definition), found))
    return (DictionaryEntry(headword, found) for headword, found in senses.items())


def _written(given: Input) -> Iterator[DictionaryEntry]:
    """A line has a headword, a tab, and senses between `;`. A verb's starts with `to`, and a name's is capitalized."""
    for line in given.path().read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            headword, _, senses = line.partition("\t")
            listed = [sense.strip() for sense in senses.split(";")]
            yield DictionaryEntry(headword, [EntrySense(_written_part(sense), glosses(sense)) for sense in listed])


def _written_part(sense: str) -> str:
    return "V" if sense.startswith("to ") else "PROPN" if sense[:1].isupper() and sense != "I" else ""


FORMATS: dict[str, Callable[[Input], Iterator[DictionaryEntry]]] = {
    "stardict": _stardict,
    "dsl": _dsl,
    "jmdict": _jmdict,
    "cedict": _cedict,
    "glosses": _written,
}


@lru_cache(maxsize=4)
def entries(given: Input) -> list[DictionaryEntry]:
    """The entries that have a sense in ordinary use, or are another spelling of one."""
    return [entry for entry in FORMATS[given.dataset.format](given) if entry.senses or entry.spelling_of]
