"""A release of a few hundred model-written words, with real Unicode properties for the blocks that tests use."""

import unicodedata
from collections import defaultdict
from functools import cache
from itertools import count, groupby

import regex

from lexicode.formats import records as r
from lexicode.formats.ids import CONTROL_NAMES, CONTROLS, STANDARD
from lexicode.formats.release import member_name, serialize, write_release

SOURCE = "tiny"
BLOCKS = [
    *[(0, 0x52F), (0x600, 0x6FF), (0x900, 0x97F), (0xB80, 0xBFF), (0xD80, 0xE7F), (0x1100, 0x11FF), (0x1E00, 0x206F)],
    *[(0x2126, 0x212B), (0x2260, 0x2260), (0x3000, 0x30FF), (0x4E00, 0x9FFF), (0xAC00, 0xD7A3), (0xFE00, 0xFE0F)],
    *[(0x10400, 0x1044F), (0x1F300, 0x1F64F)],
]
SCRIPTS = "Latn Grek Cyrl Arab Deva Taml Sinh Thai Hang Hani Hira Kana Dsrt Zinh".split()  # noqa: SIM905
LANGUAGES = [
    r.Language("de", "German", "Latn", "ltr", "default"),
    r.Language("en", "English", "Latn", "ltr", "default"),
    r.Language("si", "Sinhala", "Sinh", "ltr", "default"),
    r.Language("tr", "Turkish", "Latn", "ltr", "turkic"),
    r.Language("und", "No language", "", "ltr", "default"),
    r.Language("vi", "Vietnamese", "Latn", "ltr", "default"),
    r.Language("zh", "Chinese", "Hans", "ltr", "default"),
    r.Language("zxx", "Program code", "Latn", "ltr", "default"),
]
# "headword zipf inflection=form ...", with _ for a space. A repeated inflection is the next variant.
WORDS = {
    "en": """the 77; a 73;
        on 69; of 74; in 72; with 68; and 74; they 65; would 63; I 70; it 69; 's 66 =’s; red 53;
        be 68 V;PRS;3;SG=is V;PST=was; bus 48 N;PL=buses N;PL=busses V;PST=bused; table 50 N;PL=tables;
        go 60 V;PST=went V;V.PTCP;PRS=going V;V.PTCP;PST=gone; walk 50 V;PST=walked V;PRS;3;SG=walks; die 51;
        dog 51 N;PL=dogs; hound 35; cat 47 N;PL=cats; friend 54 N;PL=friends; ride 48; program 52
        V;V.PTCP;PRS=programming;
        token 39 N;PL=tokens; tokenize 20 V;PRS;3;SG=tokenizes; cancellation 36; load 46 V;V.PTCP;PRS=loading; ice 49;
        cream 46; happy 55 BOUND=happi; happiness 44; London 52; NATO 42; eBay 38; don't 62 =don’t; e-mail 40; ban 45;
        hello 47; world 58; house 56; internationalization 25; ice_cream 42 N;PL=ice_creams; of_the 65; cream_of 30;
        thank_you_very_much 36; pre- 40; un- 45; -ize 40 =-iz; -ation 45; -ness 42; -es 45; -s 50""",
    "de": """die 75; der 75; ich 70; und 74; in 72; glauben 52 V;PRS;1;SG=glaube; Hund 48 N;PL=Hunde; Bus 46 N;PL=Busse;
        Straße 52; Katze 43; Haus 55 N;PL=Häuser; Weg 56; in_die 60""",
    "vi": """học 62; sinh 62; giỏi 50; tiếng 58;
        Việt 62; Nam 63; và 71; chó 50; mèo 46; hòa 55 =hoà; bình 57; lúa 45;
        ban 58; xe 60; máy 59; học_sinh 54; sinh_học 47; tiếng_Việt 48; Việt_Nam 60; hòa_bình 49 =hoà_bình;
        xe_máy 49""",
    "si": """පොත 50 N;SG;INDF=පොතක් N;GEN;SG=පොතේ; බල්ලා 42; ශ්\u200dරී 58 =ශ්රී; ලංකාව 55; සහ 66; විද්\u200dයාව 46""",
    "tr": """ilişki 48 N;PL=ilişkiler; ılık 37; ilik 33; sık 52; bir 74; İstanbul 55; köpek 47; ve 73""",
    "zh": """我 70; 我们 64; 的 77; 学生 55; 大学 55; 大学生 48; 生活 57; 是 70; 狗 48; 中国 63; T恤 35""",
    "zxx": "def 60; self 65; kwargs 55; load 50",
}
GROUPS = [
    *["th", "he", "in", "er", "an", "re", "on", "at", "en", "ing", "ion", "ed", "es", "or", "it", "al", "ar", "st"],
    *["le", "qu", "zz", "the", "tion", "ab", "ly", "ng", "ка", "ра", "ов"],
    *["ශ්\u200dරී", "ක්", "නා", "කා", "ක්\u200dර"],
    *["  ", "   ", "    ", "\n\n", "\r\n", ".\n", "):\n", "->", "==", "()", "...", '."', "self."],
    *["20", "202", "24", "100"],
]
CHARACTERS = "éüßçıабвкорκαλςσකනරා්“”’，。😀𐐨"
ANALYSES = {"tokenize": ["token", "-ize"], "happiness": ["happy", "-ness"]}
CONCEPTS = {
    "dog": [
        ("en", "dog"),
        ("en", "hound"),
        ("de", "Hund"),
        ("vi", "chó"),
        ("si", "බල්ලා"),
        ("tr", "köpek"),
        ("zh", "狗"),
    ],
    "cat": [("en", "cat"), ("de", "Katze"), ("vi", "mèo")],
}
ATTACHMENTS = {
    "en": {"before": ["the ", "a ", "on ", "of ", "in ", "is ", "I "], "after": [".", ",", "!", ".\n", "'s"]},
    "de": {"before": ["die ", "der ", "in "], "after": [".", ","]},
    "zh": {"before": ["是"], "after": ["的", "。"]},
}


def _property(character, name, values, default):
    return next((value for value in values if regex.match(rf"\p{{{name}={value}}}", character)), default)


@cache
def _properties(point):
    character = chr(point)
    return (
        unicodedata.category(character),
        _property(character, "Script", SCRIPTS, "Zyyy"),
        _property(character, "GCB", ["Extend", "SpacingMark", "ZWJ"], "Other"),
        _property(character, "InCB", ["Linker", "Consonant", "Extend"], "None"),
        unicodedata.combining(character),
    )


def _unicode(tables):
    for first, last in BLOCKS:
        if last - first > 5000:
            tables[r.Characters, None].append(r.Characters(first, last, *_properties(first)))
            continue
        for properties, run in groupby(range(first, last + 1), _properties):
            points = list(run)
            if properties[0] != "Cn":
                tables[r.Characters, None].append(r.Characters(points[0], points[-1], *properties))
        for character in map(chr, range(first, last + 1)):
            cases = (character.lower()[0], character.upper())
            lower, upper = (ord(other) if len(other) == 1 and other != character else 0 for other in cases)
            parts = unicodedata.decomposition(character).split()
            composite = len(parts) == 2 and "<" not in parts[0] and unicodedata.is_normalized("NFC", character)
            base, mark = (int(part, 16) for part in parts) if composite else (0, 0)
            if lower or upper or base:
                tables[r.Mapping, None].append(r.Mapping(ord(character), lower, upper, base, mark))


def _kind(text):
    if "-" in (text[0], text[-1]):
        return "morpheme"
    return ("lemma", "phrase", "phrase", "sentence")[text.count(" ")]


def tiny_tables(more_words=None):
    """Records by (table, language). `more_words` is like WORDS; its units get the ids after all the others."""
    tables, ids, fresh = defaultdict(list), {}, count(STANDARD.start)

    def add(language, kind, text, zipf=0):
        ids[language, text] = unit = next(fresh)
        tables[r.Unit, language].append(
            r.Unit(unit, kind, text, 1, "provisional" if text == "of the" else "active", zipf, 0, SOURCE)
        )
        return unit

    def add_words(words):
        for language, entries in words.items():
            for entry in regex.split(r";\s", entries):
                text, zipf, *forms = (field.replace("_", " ") for field in entry.split())
                unit, cells = add(language, _kind(text), text, int(zipf)), [""]
                for inflection, spelling in (form.split("=") for form in forms):
                    form = r.Form(unit, inflection, cells.count(inflection), spelling, int(zipf) - 5, 0, SOURCE)
                    tables[r.Form, language].append(form)
                    cells.append(inflection)

    _unicode(tables)
    tables[r.Source, None].append(r.Source(SOURCE, "MIT", "model", "Model-written for the tests", ""))
    tables[r.Language, None] += LANGUAGES
    tables[r.Unit, "und"] += [
        r.Unit(*pair, 1, "active", 0, 0, SOURCE)
        for pair in zip(CONTROLS, ["control"] * 99, CONTROL_NAMES, strict=False)
    ]
    add_words(WORDS)
    pieces = [add("und", "group", text) for text in GROUPS] + [*map(ord, CHARACTERS)]
    tables[r.Piece, "und"] += [r.Piece(unit, 60 - place % 20, SOURCE) for place, unit in enumerate(pieces)]
    for word, parts in ANALYSES.items():
        tables[r.Link, "en"] += [
            r.Link(ids["en", word], "component", n, ids["en", part], SOURCE) for n, part in enumerate(parts, 1)
        ]
    for label, members in CONCEPTS.items():
        concept = add("und", "concept", label)
        for language, text in members:
            tables[r.Link, language].append(
                r.Link(ids[language, text], "concept", 1 + (text == "hound"), concept, SOURCE)
            )
    for language, slots in ATTACHMENTS.items():
        tables[r.Attachment, language] += [
            r.Attachment(slot, text, SOURCE) for slot, texts in slots.items() for text in texts
        ]
    add_words(more_words or {})
    for language in WORDS:
        inflections = {form.inflection for form in tables[r.Form, language]} - {""}
        tables[r.Value, language] += [r.Value("inflection", inflection) for inflection in inflections]
    return tables


def write_tiny_release(folder, version="1.0.0", tables=None, encoder=2):
    members = ((member_name(*key), serialize(records)) for key, records in (tables or tiny_tables()).items())
    return write_release(folder, version, unicodedata.unidata_version, members, encoder=encoder, preset=0)
