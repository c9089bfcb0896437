"""The dictionary on the newest bundled release."""

import random
import re
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lexicode
from lexicode.formats.records import Form, Unit
from lexicode.formats.release import Release


@pytest.fixture(scope="module")
def words():
    return lexicode.dictionary(release="latest")


@pytest.mark.parametrize(
    ("language", "typed", "listed"),
    [
        ("de", "HÄUSERN", "Häusern"),
        ("de", "Haeusern", "Häusern"),
        ("de", "Ha\u0308usern", "Häusern"),
        ("de", "Kranken\u00adhaus", "Krankenhaus"),
        ("de", "STRASSE", "Straße"),
        ("en", "ﬁsh", "fish"),
        ("en", "don’t", "don't"),
        ("tr", "İÇİN", "için"),
        ("tr", "IŞIK", "ışık"),
        ("el", "ΡΟΛΟΪ", "ρολόι"),
        ("el", "ΚΟΣΜΟΣ", "κόσμος"),
        ("ar", "كِتَاب", "كتاب"),
        ("he", "שָׁלוֹם", "שלום"),
        ("ru", "доро\u0301га", "дорога"),
        ("sr", "ljubav", "љубав"),
        ("sr", "Džep", "џеп"),
        ("ga", "nGaillimh", "Gaillimh"),
        ("vi", "hoa\u0300 bi\u0300nh", "hòa bình"),
        ("vi", "vie\u0302\u0323c", "việc"),
        ("bn", "হ\u09dfেছে", "হ\u09af\u09bcেছে"),
        ("ja", "ｶﾒﾗ", "カメラ"),
    ],
)
def test_a_spelling_is_read_as_people_type_it(words, language, typed, listed):
    found = words.lookup(typed, language)[0]
    assert not found.guessed and found.unit_id in {reading.unit_id for reading in words.lookup(listed, language)}
    assert words.terms(typed, language) == words.terms(listed, language)


@pytest.mark.parametrize("language", ["de", "sw", "th", "ar"])
def test_every_listed_spelling_finds_its_unit(words, language):
    release, chance = Release.bundled(), random.Random(1)
    live = {u.id: u for u in release.read(Unit, language) if u.status != "deprecated" and u.kind in ("lemma", "phrase")}
    forms = [f for f in release.read(Form, language) if f.unit in live and f.inflection != "BOUND"]
    for unit, text in chance.sample([(u.id, u.text) for u in live.values()] + [(f.unit, f.text) for f in forms], 3000):
        assert unit in {reading.unit_id for reading in words.lookup(text, language)}, text
        assert words.unit(unit).lemma == live[unit].text


@pytest.mark.parametrize("language", ["en", "de", "ru", "hi", "tr"])
def test_the_first_reading_has_the_id_that_the_encoder_gives(words, language):
    tok, compared = lexicode.load(release="latest"), 0
    common = [unit.text for unit in Release.bundled().read(Unit, language) if unit.zipf >= 45 and unit.kind == "lemma"]
    for text in common:
        _, *tokens = tok.explain(f"1 {text}", language)
        if (
            len(tokens) == 1
            and tokens[0].kind == "lemma"
            and tokens[0].language == language
            and tokens[0].modifiers["case"] == "listed"
        ):
            assert words.lookup(text, language)[0].unit_id == tokens[0].unit_id, text
            compared += 1
    assert compared > 1000


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("zh", "我们学习中文。", "我们|学习|中文"),
        ("ja", "東京で新しいコンピューターを買う", "東京|で|新しい|コンピューター|を|買う"),
        ("th", "ฉันชอบแมว", "ฉัน|ชอบ|แมว"),
        ("lo", "ຂ້ອຍມີແມວ", "ຂ້ອຍ|ມີ|ແມວ"),
        ("km", "ខ្ញុំទៅផ្សារ", "ខ្ញុំ|ទៅ|ផ្សារ"),
        ("my", "စာအုပ်ကောင်း", "စာအုပ်|ကောင်း"),
        ("vi", "Học sinh đến trường, rồi về", "Học sinh|đến|trường|rồi|về"),
        ("fr", "L'homme qu’il voit aujourd'hui, dit-il", "L'|homme|qu’|il|voit|aujourd'hui|dit|il"),
        ("en", "It cost $1,000.50, e.g. 'ships'. No.", "It|cost|1,000.50|e.g.|ships|No"),
        ("de", "Kranken\u00adhaus\u00ad!", "Kranken\u00adhaus"),
    ],
)
def test_words_are_found_in_running_text(words, language, text, expected):
    assert [word.text for word in words.analyze(text, language)] == expected.split("|")


@settings(max_examples=300)
@given(
    st.text(st.characters() | st.sampled_from("aeln'’-. \u00ad\u0301\u200d我学กาเ่\ud800"), max_size=60),
    st.sampled_from(["de", "fr", "zh", "th", "vi", "ar", "ga"]),
)
def test_any_text_has_exact_offsets_and_plain_terms(words, text, language):
    found, terms = words.analyze(text, language), words.terms(text, language)
    assert all(text[word.start : word.end] == word.text != "" for word in found)
    assert all(one.end <= two.start for one, two in pairwise(found))
    assert sum(map(str.isascii, filter(str.isalnum, text))) == sum(
        c.isascii() and c.isalnum() for w in found for c in w.text
    )
    assert len(terms) >= len(found) and all(re.fullmatch("[a-z0-9]{1,40}", term) for term in terms)
    assert all(re.fullmatch("[a-z0-9]{1,40}", term) for term in words.terms(text, language, into="en"))
    words.lookup(text, language)


def test_normal_forms_give_the_same_terms(words):
    text = "Tiếng Việt có nhiều dấu, như ệ và ở"
    assert words.terms(unicodedata.normalize("NFD", text), "vi") == words.terms(text, "vi")


def test_a_guess_says_so_and_states_no_grammar(words):
    [compound] = words.lookup("Quantenkrankenhäusern", "de")
    assert (compound.lemma, compound.unit_id, compound.inflection) == ("Quantenkrankenhaus", None, None)
    assert compound.guessed and words.unit(compound.parts[-1]).lemma == "Krankenhaus"
    [form] = words.lookup("kirjastoissammekin", "fi")
    assert (form.lemma, form.guessed, form.inflection) == ("kirjasto", True, None)
    assert words.lookup("qxzzyv", "en") == [] and words.terms("Qxzzyv", "en")[0] == "qxzzyv"


def test_a_compound_is_found_by_its_parts(words):
    assert set(words.terms("Haus", "de")) < set(words.terms("Krankenhäuser", "de"))


@pytest.mark.parametrize(("text", "language"), [("घर", "hi"), ("книга", "ru"), ("كِتَاب", "ar"), ("Україна", "uk")])
def test_a_word_gets_the_language_in_which_most_people_mean_it(words, text, language):
    assert words.lookup(text)[0].language == language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Das ist ein kleines Haus.", "de"),
        ("Watoto wanacheza nje ya nyumba", "sw"),
        ("Вона читає цікаву книжку", "uk"),
        ("これは私の本です", "ja"),
        ("这是我们的学校", "zh"),
    ],
)
def test_a_text_gets_its_language(words, text, language):
    assert words.language_of(text) == language and words.analyze(text) == words.analyze(text, language)


def test_a_sentence_s_headwords_spare_the_index_of_all_forms(words, monkeypatch):
    assert words.language_of("книжкою") == "uk"
    monkeypatch.setattr(words._shelf, "bands", None)
    assert words.language_of("Я не знаю, что он хотел сказать") == "ru"
    assert words.language_of("Я не знаю, що він хотів сказати") == "uk"


def test_translations_and_names_search_another_language(words):
    assert "hospital" in words.terms("hospitali", "sw", into="en")
    assert "university" in words.terms("ਯੂਨੀਵਰਸਿਟੀ", "pa", into="en")
    assert "tesla" in words.terms("Тесла", "ru", into="en")
    assert {reading.lemma for reading in words.translate("dog", "en", into="si")[:2]} == {"බල්ලා", "සුනඛයා"}
    assert words.inflect("Haus", "dat;pl", "Deutsch") == ["Häusern"]
