"""Enough words that a table of 512 rows must choose, and ways to add to a release's tables."""

from lexicode.formats.records import Form, Source, Unit
from tests.tiny_release import SOURCE

SYLLABLES = [c + v for c in "bdfgkmnprs" for v in "aeiou"]
# 400 words in each of two languages, of equal frequency, and a rare one.
CROWD = {
    tag: "; ".join(f"{a}{b}{ending} 45" for a in SYLLABLES[:20] for b in SYLLABLES[:20]) + f"; rare{ending} 10"
    for tag, ending in (("en", "x"), ("de", "z"))
}
CONTRIBUTOR = Source("contributor:author", "CC0-1.0", "contributor", "author", "")


def unit_of(tables, text, language="en"):
    return next(unit for unit in tables[Unit, language] if unit.text == text)


def add_word(tables, text, band=0, forms=(), language="en", source=SOURCE, unit=None, status="active"):
    """`forms` are (inflection, text), with no frequency. Returns the id."""
    unit = unit or 0x300000 + sum(len(records) for (table, _), records in tables.items() if table is Unit)
    tables[Unit, language].append(Unit(unit, "phrase" if " " in text else "lemma", text, 1, status, band, 0, source))
    tables[Form, language] += [Form(unit, inflection, 0, form, 0, 0, source) for inflection, form in forms]
    if source == CONTRIBUTOR.name and CONTRIBUTOR not in tables[Source, None]:
        tables[Source, None].append(CONTRIBUTOR)
    return unit
