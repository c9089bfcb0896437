"""What the bundled release 1.0.0 holds."""

from collections import Counter
from functools import cache

import pytest

from lexicode.formats.records import Characters, Form, Identifier, Link, Mapping, Source, Unit
from lexicode.formats.release import Release


@cache
def seed():
    return Release.bundled("1.0.0")


@cache
def headwords(language):
    ids, _, texts, *_ = seed().columns(Unit, language)
    return dict(zip(ids, texts, strict=True))


@cache
def first_readings(language):
    """Each spelling's lemma and inflection."""
    heads = ((u.rank, -u.zipf, "", u.id, u.text) for u in seed().read(Unit, language) if u.kind in ("lemma", "phrase"))
    forms = ((f.rank, -f.zipf, f.inflection, f.unit, f.text) for f in seed().read(Form, language))
    readings = sorted([*heads, *forms], reverse=True)
    return {text.lower(): (headwords(language)[unit], inflection) for _, _, inflection, unit, text in readings}


def test_it_is_as_large_as_promised_and_no_larger():
    records = Counter()
    for name, member in seed().members.items():
        records[name.rpartition("/")[2]] += member["records"]
    assert records["units.tsv"] >= 400_000
    assert records["forms.tsv"] >= 1_000_000
    assert sum(path.stat().st_size for path in seed().path.rglob("*.xz")) <= 30_000_000


def test_no_source_has_a_licence_that_forbids_bundling():
    licences = {name for source in seed().read(Source) for name in source.license.split()}
    assert not [name for name in licences if name.startswith(("GPL", "AGPL", "CECILL")) or "-NC" in name]


@pytest.mark.parametrize(
    ("language", "text", "lemma", "inflection"),
    [
        ("en", "busses", "bus", "N;PL"),
        ("en", "going", "go", "V;V.PTCP;PRS"),
        ("en", "doesn’t", "do", "V;PRS;3;SG;NEG"),
        ("en", "london", "London", ""),
        ("en", "looked at", "look at", "V;PST"),
        ("de", "straßen", "Straße", "N;NOM;PL"),
        ("de", "ist", "sein", "V;IND;PRS;3;SG"),
        ("fr", "l’", "le", ""),
        ("fr", "est", "être", "V;IND;PRS;3;SG"),
        ("es", "hablábamos", "hablar", "V;IND;PST;IPFV;1;PL"),
        ("tr", "kitabın", "kitap", "N;GEN;SG"),
        ("tr", "türkiye'nin", "Türkiye", "PROPN;GEN;SG"),
        ("id", "dibaca", "baca", "V;PASS"),
    ],
)
def test_a_spelling_is_read_as_its_usual_word(language, text, lemma, inflection):
    assert first_readings(language)[text] == (lemma, inflection)


@pytest.mark.parametrize(("language", "text"), [("de", "the"), ("fr", "and"), ("es", "tambien"), ("en", "didnt")])
def test_foreign_words_and_typos_are_left_out(language, text):
    assert text not in first_readings(language)


def test_one_concept_holds_an_everyday_word_in_every_language():
    (dog,) = (identifier.unit for identifier in seed().read(Identifier, "und") if identifier.value == "02084071-n")
    for language, word in {"en": "dog", "de": "Hund", "fr": "chien", "vi": "chó", "si": "බල්ලා"}.items():
        links = seed().read(Link, language)
        assert [headwords(language)[link.unit] for link in links if link[1:4] == ("concept", 1, dog)] == [word]


def test_character_properties_are_those_of_the_pinned_version():
    ranges = seed().read(Characters)
    # Unicode counts its characters without controls, surrogates and private use.
    encoded = sum(r.last - r.first + 1 for r in ranges if r.category not in ("Cc", "Cs", "Co"))
    assert (seed().unicode, encoded) == ("16.0.0", 154_998)
    # Garay came with Unicode 16, and the Devanagari virama links consonants.
    assert [r.script for r in ranges if r.first <= 0x10D4A <= r.last] == ["Gara"]
    assert [r.conjunct_break for r in ranges if r.first <= 0x94D <= r.last] == ["Linker"]
    assert Mapping(ord("é"), 0, ord("É"), ord("e"), 0x301) in seed().read(Mapping)
