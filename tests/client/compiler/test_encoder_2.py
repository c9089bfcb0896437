"""What the compiler does for encoder 2 alone."""

import pytest

from lexicode import Tokenizer
from lexicode.formats.extension import Extension, OwnWord
from lexicode.formats.ids import REGISTRY_PRIVATE
from lexicode.formats.records import PROPOSAL, Form, Identifier, Language, Link, Source
from lexicode.formats.table import Table
from tests.client.crowd import CONTRIBUTOR, CROWD, SYLLABLES, add_word, unit_of
from tests.tiny_release import SOURCE, tiny_tables

FORMS = [("V;PST", "snorkified"), ("V;PRS;3;SG", "snorkifies"), ("V;NFIN", "SnorkiFy")]
SPELLINGS = ["snorkify", *(text for _, text in FORMS)]


@pytest.fixture
def few_forms(monkeypatch):
    """A table keeps as few forms, for its size, as the default one does of all that its rows have."""
    monkeypatch.setattr("lexicode.compiler.selection._MIN_FORMS", 750)
    monkeypatch.setattr("lexicode.compiler.selection._FORMS_A_ROW", 0)
    tables = tiny_tables(CROWD)
    tables[Form, "en"] += [
        Form(unit_of(tables, word).id, "N;PL", 0, f"{word}es", 25 + n % 20 * 2, 0, SOURCE)
        for n, word in enumerate(CROWD["en"].split()[::2])
    ]
    return tables


def units(tok, texts, language="en"):
    tokens = (tok.lookup(text, language) for text in texts)
    return [token.unit_id if token and token.kind != "fragment" else None for token in tokens]


@pytest.mark.parametrize(("encoder", "kept"), [(1, False), (2, True)])
def test_a_form_with_no_frequency_takes_a_share_of_its_lemmas(compiled, few_forms, encoder, kept):
    unit = add_word(few_forms, "snorkify", 60, FORMS[:1])
    assert units(compiled(few_forms, encoder=encoder, languages=["en"]), SPELLINGS[:2]) == [
        unit,
        unit if kept else None,
    ]


@pytest.mark.parametrize("share", ["lemma", "surface"])
@pytest.mark.parametrize("way", ["accepted", "accepted with a source", "given a form", "mirror", "word", "id", "fit"])
def test_a_unit_that_someone_vouches_for_brings_all_its_forms(compiled, few_forms, way, share):
    source = CONTRIBUTOR.name if way == "accepted" else SOURCE
    unit = add_word(few_forms, "snorkify", 0, FORMS, source=source, unit=REGISTRY_PRIVATE.start * (way == "mirror"))
    if way == "accepted with a source":
        few_forms[Identifier, "en"].append(Identifier(unit, PROPOSAL, "7", SOURCE))
    if way == "given a form":
        add_word(few_forms, "other", source=CONTRIBUTOR.name)
        few_forms[Form, "en"][-1] = few_forms[Form, "en"][-1]._replace(source=CONTRIBUTOR.name)
    include = {"word": ["snorkified"], "id": [unit]}.get(way, [])
    tok = compiled(few_forms, Extension((OwnWord("snorkify", "en"),) * (way == "fit")), include=include, share=share)
    assert units(tok, SPELLINGS) == [unit] * 4
    assert "omissions" not in tok.metadata


def test_a_rare_unit_that_nobody_vouches_for_gets_no_row(compiled, few_forms):
    add_word(few_forms, "snorkify", 0, FORMS)
    assert units(compiled(few_forms), SPELLINGS) == [None] * 4


def test_accepted_words_take_a_tenth_of_the_rows_and_the_rest_are_reported(compiled):
    tables, words = tiny_tables(CROWD), [f"zu{a}{b}" for a in SYLLABLES[:10] for b in SYLLABLES[:6]]
    for band, word in enumerate(words):
        add_word(tables, word, band // 2, source=CONTRIBUTOR.name)
    tok = compiled(tables)
    assert [bool(unit) for unit in units(tok, words[:8] + words[10:])] == [False] * 8 + [True] * 50
    assert tok.metadata["omissions"]["count"] == 9
    assert tok.metadata["omissions"]["first"][0] == [words[0], words[0], "en", "room"]


def test_forms_that_cannot_be_tokens_are_reported(compiled):
    tables = tiny_tables(CROWD)
    forms = [("N;PL", "rarex"), ("N;DU", "zork1234"), ("N;TRI", "z" * 121)]
    add_word(tables, "zork", forms=forms, source=CONTRIBUTOR.name)
    tok = compiled(tables)
    causes = {text[:8]: cause for text, _, _, cause in tok.metadata["omissions"]["first"]}
    assert causes == {"rarex": "outranked", "zork1234": "shape", "z" * 8: "shape"}
    assert tok.lookup("rarex").label == "rarex"


def test_a_mixed_case_spelling_that_is_asked_for_keeps_the_releases_id(compiled):
    tables = tiny_tables(CROWD)
    unit = add_word(tables, "youtube", 10)
    for tok in (compiled(tables, include=["YouTube"]), compiled(tables, Extension((OwnWord("YouTube", "en"),)))):
        assert units(tok, ["YouTube", "youtube", "YOUTUBE"]) == [unit] * 3


@pytest.mark.parametrize(("encoder", "texts"), [(1, {"us"}), (2, {"us", "US"})])
def test_readings_that_differ_in_case_are_all_kept(compiled, encoder, texts):
    tok = compiled(tiny_tables({"en": "us 60; US 55; us 50"}), encoder=encoder)
    labels = [tok.row(row).label for row in range(tok.vocab_size)]
    assert sorted(label for label in labels if label.lower() == "us") == sorted(texts)


def test_an_abbreviation_yields_to_a_commoner_word_before_a_full_stop(compiled):
    tables = tiny_tables({"en": "no 65; no. 45; etc. 50; etc 30; z._B. 40"})
    tok = compiled(tables)
    assert [bool(unit) for unit in units(tok, ["no.", "etc.", "z. B."])] == [False, True, True]
    assert compiled(tables, include=["no."]).lookup("no.").label == "no."


def test_no_form_holds_a_line_end_but_the_margins(compiled):
    tok = compiled(tiny_tables())
    labels = [tok.row(row).label for row in range(tok.vocab_size)]
    assert {label for label in labels if "\n" in label} == {"\n", "\n\n", "\r\n"}
    assert labels[24:28] == [" ", "  ", "   ", "    "]


def test_a_word_with_no_row_borrows_the_form_that_is_spelled_so(compiled):
    tables = tiny_tables(CROWD)
    add_word(tables, "House", 31, language="de")
    tok = compiled(tables)
    table, german = Table(tok.path), 1 + tok.languages.index("de")
    forms = table["forms"][table["borrowings"]["form"]]
    found = zip(forms["unit"].tolist(), table["borrowings"][["language", "weight"]].tolist(), strict=True)
    assert (unit_of(tables, "house").id, (german, 31)) in found


def test_words_with_no_row_tell_a_light_languages_line(compiled):
    tables = tiny_tables(CROWD)
    german = [f"schlu{syllable}z" for syllable in SYLLABLES[:3]]
    for word in german:
        add_word(tables, word, 44, language="de")
    tok = compiled(tables, languages=["en", "de"], weights={"de": 0.5})
    line = f"{' '.join(german)} in"
    assert (tok.lookup(german[0]), tok.lookup("in").language) == (None, "en")
    assert tok.explain(line)[-1].language == "de"
    for backend in ("native", "python"):
        assert Tokenizer(tok.path, backend).explain(line.title()) == tok.explain(line.title())
    assert tok.decode(tok.encode(line.upper())) == line.upper()


@pytest.mark.parametrize("profile", [{}, {"share": "concept"}, {"share": "surface", "markers": True}], ids=str)
def test_250_languages_and_their_inflections_fit_a_table(compiled, profile):
    tables = tiny_tables()
    tags = [f"q{a}{b}" for a in "abcdefghijklmnop" for b in "abcdefghijklmnop"][:244]
    for tag in tags:
        tables[Language, None].append(Language(tag, tag, "Latn", "ltr", "default"))
        forms = [(f"N;{tag.upper()}{n}", f"{tag}{SYLLABLES[n]}") for n in range(40)]
        unit = add_word(tables, tag, 50, forms, language=tag)
    tables[Form, tag] += [Form(unit, "", n, f"{tag}x{SYLLABLES[n]}", 40, 0, SOURCE) for n in range(1, 50)]
    tok = compiled(tables, size=12_000, **profile)
    assert len(tok.languages) == 250
    assert units(tok, [tag], tag) == [unit]
    text = " ".join(f"{tag} {tag}ba {tag}xpu" for tag in tags)
    assert tok.decode(tok.encode(text)) == text


def test_a_guessed_link_shares_no_concepts_row(compiled):
    tables = tiny_tables()
    tables[Source, None].append(Source("hunch", "MIT", "guess", "Unconfirmed senses", ""))
    tables[Link, "de"] = [
        link._replace(source="hunch") if link.relation == "concept" else link for link in tables[Link, "de"]
    ]
    tok = compiled(tables, share="concept")
    assert tok.lookup("dog").row == tok.lookup("chó").row
    assert tok.lookup("Hunde").kind == "lemma"
