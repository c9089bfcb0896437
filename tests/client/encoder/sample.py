"""The tiny release with more model-written words, and the recipe's own respellings, for encoder 2."""

import tomllib
import unicodedata
from itertools import groupby
from pathlib import Path

from lexicode.formats import records as r
from lexicode.formats.ids import STANDARD
from lexicode.formats.sections import ENDINGS, PREFIXES
from tests import tiny_release
from tests.tiny_release import GROUPS, SOURCE, tiny_tables, write_tiny_release

SCRIPTS = {"ar": "Arab", "es": "Latn", "fa": "Arab", "fr": "Latn", "hi": "Deva", "it": "Latn", "ja": "Hani Kana"}
SCRIPTS |= {"ru": "Cyrl", "th": "Thai", "uk": "Cyrl"}
WORDS = {
    "en": """us 62; US 55; IT 45; lead 54 V;PST=led; LED 40; e.g. 45; U.S. 52; etc. 50; DVD 42; tell 57; more 63;
        some 62; this 68; one 65; he 67; moved 51; to 74; then 61; pen 45; no 63; YouTube 48; snake 42; case 56;
        me 65; dame 35; works 54; lamp 40; an 65; said 60""",
    "de": """wir 66; er 67; ist 71; es 69; kalt 48; sein 65 V;PST;3;PL=waren; Ware 46 N;PL=Waren; essen 54; Essen 53;
        reisen 49; Reise 50 N;PL=Reisen; fragen 54; Frage 56 N;PL=Fragen; weg 57; Fußball 50; heißen 49; z._B. 50;
        Dame 48; sehen 58; dort 57; oft 56; Maße 40; Masse 44; Nr. 50""",
    "es": """mi 64; casa 58; es 70; grande 54; dar 56 V;IMP;2;SG=dame; un 71; vaso 42; de 78; agua 55; año 58; ano 38;
        no 72""",
    "fr": "il 70; être 62 V;PRS;3;SG=est V;V.PTCP;PST=été; parti 54; en 72; nœud 38; cœur 53; de 77; un 71; no. 40",
    "it": "mi 67; casa 60; grande 58; il 75; parti 50; un 72; vaso 40; a_me 50; me 62",
    "ru": """дорога 50; в 76; угол 46 N;ESS;SG=углу; право 55; правый 46 ADJ;ESS;SG=правом; ещё 61; работа 55;
        достопримечательность 35; т._е. 48""",
    "uk": "дорога 48; в 73; це 69; і 74; він 65",
    "hi": "सड\u093cक 52; ज\u093cमीन 52; कागज 45",
    "ar": "مدرسة 52; كتاب 55; معلم 45; أيضا 58; في 75",
    "fa": "کتاب 56; این 72; است 71; می\u200cخوانم 38",
    "ja": "カメラ 48; ガス 46; 学生 52; の 77; 中国 53; は 74; です 66",
    "th": "ทำงาน 56; น้ำ 58; ที่ 74",
}
RESPELLINGS = tomllib.loads((Path(__file__).parents[3] / "data/recipes/respellings.toml").read_text())


def respellings_of(tag, scripts):
    names = [name for script in scripts.split() for name in RESPELLINGS["scripts"].get(script, [])]
    sets = [RESPELLINGS["sets"][name] for name in names + RESPELLINGS["languages"].get(tag, [])]
    return {r.Respelling(each["rule"], *pair, SOURCE) for each in sets for pair in each["pairs"]}


def sample_tables():
    tables = tiny_tables(WORDS)
    tables[r.Language, None] += [r.Language(tag, tag, scripts, "ltr", "default") for tag, scripts in SCRIPTS.items()]
    for language in tables[r.Language, None]:
        if language.tag not in (r.NO_LANGUAGE, r.CODE):
            tables[r.Respelling, language.tag] += respellings_of(language.tag, language.scripts)
    for properties, run in groupby(range(0xFF01, 0xFFA0), tiny_release._properties):
        points = list(run)
        tables[r.Characters, None].append(r.Characters(points[0], points[-1], *properties))
    for capital, small in zip(range(0xFF21, 0xFF3B), range(0xFF41, 0xFF5B), strict=True):
        tables[r.Mapping, None] += [r.Mapping(capital, small, 0, 0, 0), r.Mapping(small, 0, capital, 0, 0)]
    groups = [text for text in (*PREFIXES, *ENDINGS, ".,", ".)") if len(text) > 1 and text not in GROUPS]
    for unit, text in enumerate(groups, STANDARD.start + 10_000):
        tables[r.Unit, "und"].append(r.Unit(unit, "group", text, 1, "active", 0, 0, SOURCE))
        tables[r.Piece, "und"].append(r.Piece(unit, 45, SOURCE))
    return tables


def write_sample_release(folder):
    return write_tiny_release(folder, "2.0.0", sample_tables())


SPELLINGS = sorted(
    {
        record.text.strip("-")
        for (table, _), records in sample_tables().items()
        if table in (r.Unit, r.Form)
        for record in records
    }
)
ODD = "İIıiẞßΣςσµKÅǅ\u0301\u0323\u0302\u0338=\u200d\u200c\u0dd9\u0dcf\u0dca\u094dकषー々ກ"
ODD += "\u1100\u1161\u11a8가\x00\ud83d\ude00𐐀\ufe0f\xa0٣\r\u064e\u0651\u0640\u093c\u095cｶﾞＤ"
TYPED = str.maketrans(
    {"ß": "ss", "œ": "oe", "ё": "е", "ی": "ي", "ำ": "ํา", "カ": "ｶ", "メ": "ﾒ", "ラ": "ﾗ", "\u093c": ""}
)
MARKS = {
    "о": "\u0301",
    "ь": "\u0300",
    "ت": "\u064e\u0651",
    "م": "\u064f",
    "ب": "\u0640",
    "ज": "\u093c",
    "ر": "\u0652" * 5,
}
CHANGES = [
    *[str] * 4,
    *[str.upper, str.title, str.capitalize, str.lower],
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: text.translate(TYPED).replace(". ", "."),
    lambda text: "".join(letter + MARKS.get(letter, "") for letter in text),
]
GAPS = [*[" "] * 10, "", "", "  ", "\n", "\n\n ", "\n    ", "\r\n", ". ", ", ", "., ", "\t", "-", "_"]
FUNCTION_WORDS = ["the", "The", "THE", "on", "On", "in", "die", "a", "I", "of", "me", "no", "是", "的", "'s", ".", ","]
LANGUAGES = [
    [record.text for table in (r.Unit, r.Form) for record in records.get((table, tag), ())]
    for records in [sample_tables()]
    for tag in ("en", "en", "en", "de", "es", "vi", "ru", "ar", "ja")
]


def random_text(chance):
    """Up to 24 words, mostly of one language or else of any, changed and parted in all the ways that matter."""

    def noise():
        anything = [chr(chance.randrange(0x110000))]
        return "".join(
            chance.choices(chance.choice([ODD, ODD, tiny_release.CHARACTERS + "aZ9", anything]), k=chance.randrange(5))
        )

    def word():
        listed = chance.choice([usual] * 8 + [SPELLINGS, FUNCTION_WORDS, FUNCTION_WORDS, GROUPS, None])
        return chance.choice(CHANGES)(chance.choice(listed)) if listed else noise()

    usual = chance.choice([*LANGUAGES, *[SPELLINGS] * 4])
    text = "".join(word() + chance.choice(GAPS) for _ in range(chance.randrange(25)))
    return chance.choice([str] * 9 + [str.upper])(text)
