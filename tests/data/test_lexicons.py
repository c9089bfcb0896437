"""The rules that file forms under lemmas, on small model-written lexicons."""

import pytest

from data.recipes import morphology
from data.recipes.draft import Draft, Form
from data.recipes.morphology.analogy import Analogy
from data.recipes.morphology.clitics import add_clitics
from data.recipes.morphology.lexicon import PARTS_OF_SPEECH, Example, Lexicon, Reading
from data.recipes.morphology.morphemes import Derivation, add_morphemes
from data.recipes.morphology.ranking import rank
from data.recipes.morphology.readers import written_examples
from data.recipes.morphology.settings import TABLES
from data.recipes.usage import Attested, Usage, band
from lexicode.errors import InputError
from lexicode.formats.records import BOUND, Language
from lexicode.words.features import inflection


def lexicon_of(tag, rates, *readings):
    lexicon = Lexicon(tag, rates)
    for lemma, cell, text in readings:
        lexicon.add(Reading(lexicon.lemma(lemma, "test"), cell, text, "test"))
    return lexicon


def first(lexicon, text):
    reading = lexicon.spellings[text][0]
    return reading.lemma.text, reading.inflection


def usage_of(rates, casings=None):
    return Usage(
        False, rates, casings or {}, [Attested(text, band(rate), "test", False) for text, rate in rates.items()]
    )


def applied(tag, rates, published=None, provisional=(), casings=None, **settings):
    """A draft after the step. `published` maps a lemma to its forms, each `text=FEATURES`."""
    draft = Draft(Language(tag, tag, "Latn", "ltr", "default"))
    for number, (text, forms) in enumerate((published or {}).items(), 1):
        word = draft.add(text, "test", status="provisional" if text in provisional else "active")
        word.id = number
        word.forms = [Form(cell, form, 0, 0, "test") for form, cell in (item.split("=") for item in forms.split())]
    morphology.apply(draft, settings, usage_of(rates, casings))
    return draft


def readings(draft, text):
    """The lemma, inflection and band of each reading of exactly this spelling, the first one first."""
    words = [word for word in draft.words.values() if word.status != "deprecated"]
    found = [(word.rank, word.text, "", word.zipf) for word in words if word.text == text]
    found += [(f.rank, word.text, f.inflection, f.zipf) for word in words for f in word.forms if f.text == text]
    return [reading[1:] for reading in sorted(found)]


def successor(draft, text):
    word = draft.find(text)
    return word.links[0].target.text if word.status == "deprecated" else None


@pytest.mark.parametrize("order", [1, -1])
def test_an_ambiguous_spelling_goes_to_the_lemma_whose_other_forms_are_common(order):
    rivals = [("wa", "N;PL", "was"), ("be", "V;PST", "was")][::order]
    lexicon = lexicon_of("en", {"was": 900, "be": 1000, "wa": 1}, *rivals)
    rank(lexicon)
    assert first(lexicon, "was") == ("be", "V;PST")


def test_a_headword_keeps_a_spelling_that_its_rival_is_too_rare_to_explain():
    verbs = {"walk": (9e4, 4e4, 5e4), "cook": (4e4, 2e4, 2e4), "even": (9e5, 300, 7e4), "sit": (9e4, 5e4, 6e4)}
    rates, forms = {}, []
    for verb, counts in verbs.items():
        rates |= dict(zip((verb, f"{verb}ed", f"{verb}ing"), counts, strict=True))
        forms += [(verb, "V;PST", f"{verb}ed"), (verb, "V;V.PTCP;PRS", f"{verb}ing")]
    nouns = [("evening", "N;PL", "evenings"), ("cooking", "N;PL", "cookings")]
    lexicon = lexicon_of("en", rates | {"evenings": 9e3, "cookings": 10}, *forms, *nouns)
    rank(lexicon)
    assert (first(lexicon, "evening"), first(lexicon, "cooking")) == (("evening", ""), ("cook", "V;V.PTCP;PRS"))


@pytest.mark.parametrize(
    ("tag", "lemma", "text", "part", "cell"),
    [
        ("ro", "pom", "pomului", "N", "N;GEN/DAT;SG;DEF"),
        ("ro", "masă", "meselor", "N", "N;GEN/DAT;PL;DEF"),
        ("ca", "gos", "gossos", "N", "N;PL"),
        ("eo", "kanti", "kantis", "V", "V;PST"),
        ("nl", "mooi", "mooiste", "ADJ", "ADJ;SPRL;DEF"),
    ],
)
def test_a_form_gets_the_features_of_those_that_end_like_it(tag, lemma, text, part, cell):
    assert Analogy(written_examples(tag)).labels(lemma, text)[part].inflection == inflection(cell)


def test_of_the_cells_that_one_ending_fills_the_least_marked_is_taught():
    analogy = Analogy([Example("rosa", "rosae", cell) for cell in ("N;VOC;PL", "N;DAT;SG", "N;GEN;SG")])
    assert analogy.labels("porta", "portae")["N"].inflection == "N;GEN;SG"


def test_a_clitic_joins_the_features_of_its_host():
    lexicon = lexicon_of("es", {"dando": 90, "dándole": 9, "dándolx": 9}, ("dar", "V;V.CVB", "dando"))
    add_clitics(lexicon, list(lexicon.rates))
    assert first(lexicon, "dándole") == ("dar", "V;V.CVB;ARGDA3S")
    assert "dándolx" not in lexicon.spellings


def test_examples_alone_give_a_language_lemmas_and_forms():
    rates = {"kalem": 900, "kalemlar": 300, "kalemning": 200, "kalemga": 100, "lekin": 5000, "lekinga": 1}
    draft = applied("uz", rates)
    assert readings(draft, "kalemning") == [("kalem", "N;GEN;SG", band(200))]
    assert draft.find("kalem").status == "provisional"
    assert not draft.find("lekin")  # one form makes no lemma


def test_a_provisional_word_that_is_a_form_is_deprecated():
    published = {"domo": "domojn=N;ACC;PL", "domoj": "", "kaj": ""}
    rates = {"domo": 900, "domoj": 300, "domojn": 90, "kaj": 9000}
    draft = applied("eo", rates, published, provisional=("domoj", "kaj"))
    assert (successor(draft, "domoj"), successor(draft, "kaj")) == ("domo", None)
    assert readings(draft, "domoj")[0][:2] == ("domo", "N;NOM;PL")


def test_every_bundle_starts_with_a_part_of_speech():
    published = {"año": "años=PL", "dar": "dando=V;V.CVB darse=REFL", "casa": "casas=N;PL", "alto": "alta=FEM;SG"}
    draft = applied(
        "es", dict.fromkeys(["año", "años", "dar", "dando", "darse", "casa", "casas", "alto", "alta"], 900), published
    )
    cells = [form.inflection for word in draft.words.values() for form in word.forms if form.inflection]
    assert all(cell.split(";")[0] in PARTS_OF_SPEECH for cell in cells)
    assert (readings(draft, "años")[0][1], readings(draft, "darse")[0][1]) == ("N;PL", "V;REFL")


def test_readings_that_differ_by_case_share_out_their_uses():
    published = {"Ware": "Waren=N;NOM;PL", "sein": "waren=V;IND;PST;3;PL war=V;IND;PST;3;SG"}
    rates = {"war": 3e6, "sein": 2e6, "waren": 8e5, "ware": 4e4}
    draft = applied("de", rates, published, casings={"waren": {"waren": 0.95, "Waren": 0.05}}, capitalized_nouns=True)
    ((verb, _, common),), ((noun, _, rare),) = readings(draft, "waren"), readings(draft, "Waren")
    assert (verb, noun) == ("sein", "Ware")
    assert 0 < rare < common <= band(8e5)


def test_abbreviations_are_listed_with_their_dots():
    draft = applied("de", {"und": 1e7, "d.h": 1e5})
    assert readings(draft, "d.h.") == [("d.h.", "", band(7e4))]
    assert readings(draft, "d. h.")[0][0] == "d.h."


def test_a_lemma_that_lacks_a_mark_is_merged_unless_it_is_another_word():
    published = {"ёж": "ежа=N;GEN;SG", "еж": "", "вёдро": "", "ведро": ""}
    rates = {"еж": 900, "ёж": 400, "ежа": 300, "ведро": 9000, "вёдро": 10}
    draft = applied("ru", rates, published, variants={"ё": "е"})
    assert [successor(draft, text) for text in published] == [None, "ёж", None, None]
    assert readings(draft, "еж")[0][:2] == ("ёж", "")


def test_a_compound_inflects_as_its_last_part():
    rates = {"talo": 9e4, "talon": 5e4, "kivi": 9e4, "kivitalo": 900, "kivitalon": 400}
    draft = applied("fi", rates, {"talo": "talon=N;GEN;SG", "kivi": ""}, compounds=[""])
    assert readings(draft, "kivitalon") == [("kivitalo", "N;GEN;SG", band(400))]


def test_sinhala_paradigms_gather_attested_forms_and_add_the_rest():
    attested = ["ළමයා", "ළමයි", "ළමයාට", "ළමයෙක්", "ළමයින්", "බලනවා", "බලන්නේ", "බලමින්", "බැලුවා", "බැලුවේ", "බැලීම", "බැලීමට"]
    draft = applied("si", dict.fromkeys(attested, 5000))
    assert readings(draft, "ළමයි")[0][:2] == ("ළමයා", "N;NOM;PL")
    assert readings(draft, "බැලුවා")[0][:2] == ("බලනවා", "V;PST")
    assert readings(draft, "බලති") == [("බලනවා", "V;PRS;3;PL", 0)]


def test_the_budget_goes_to_the_commonest_forms():
    rates = {"kalem": 900, "kalemlar": 300, "kalemning": 200, "kalemga": 100}
    assert [form.text for form in applied("uz", rates, forms=2).find("kalem").forms] == ["kalemlar", "kalemning"]


def test_a_productive_affix_becomes_a_morpheme_and_a_changed_stem_a_bound_form():
    draft = Draft(Language("es", "Spanish", "Latn", "ltr", "default"))
    verbs = ["cantar", "lavar", "pagar", "secar", "tocar", "cortar", "montar", "pintar"]
    found = [Derivation(verb[:-2] + "able", verb, "-able") for verb in verbs] + [Derivation("cantor", "cantar", "-or")]
    for text in (*verbs, *(derivation.word for derivation in found)):
        draft.add(text, "test")
    add_morphemes(draft, found, usage_of({"lavable": 1000}))
    assert [link.target.text for link in draft.find("lavable").links] == ["lavar", "-able"]
    assert [(form.inflection, form.text) for form in draft.find("lavar").forms] == [(BOUND, "lav")]
    assert not draft.find("cantor").links


@pytest.mark.parametrize("settings", [{"lemma_lists": "nl"}, {"participles": "some"}])
def test_a_wrong_setting_is_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        applied("nl", {"de": 9}, **settings)


@pytest.mark.parametrize("tag", sorted({path.name.partition(".")[0] for path in TABLES.iterdir()}))
def test_the_tables_of_each_language_can_be_read(tag):
    draft = applied(tag, {"a": 9})
    assert all(form.inflection == inflection(form.inflection) for word in draft.words.values() for form in word.forms)


def test_an_elision_keeps_its_published_band():
    draft = Draft(Language("fr", "French", "Latn", "ltr", "default"))
    draft.add("le", "test").forms.append(Form("", "l'", 73, 0, "test"))
    morphology.apply(draft, {}, usage_of({"le": 2e7, "l": 2e7}))
    assert readings(draft, "l'") == [("le", "", 73)]
