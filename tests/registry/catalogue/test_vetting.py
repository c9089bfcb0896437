from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicode.words.problems import Problem
from lexicode_registry.catalogue import vetting
from lexicode_registry.catalogue.vetting import Vetted, matching_key, vet, vetted_text

WORDS = {
    "en": "C++ C# A+ e.g. R&D .NET mp3 B12 CO2 CO₂ km² H2O km/h TCP/IP and/or Yahoo! o'clock 'tis e-mail null nan 3D",
    "haw": "ʻokina Hawaiʻi",
    "nmn": "!Xóõ ǃqhàa ǂʼaa",
    "ca": "col·legi",
    "fa": "می\u200cرود",
    "si": "ශ්\u200dරී",
    "ar": "أيضاً",
    "he": 'מנכ"ל',
    "de": "!Xóõ",
    "bg": "ѝ",
    "mk": "куќа",
    "ru": "ёж йод IT-компания",
    "hr": "kuća André",
    "sv": "S:t",
    "moh": "kaná:ta ó:",
    "mau": "ndi³ ta³ma²",
    "en-fonipa": "ˈwɔːtə",
    "pt": "IRMÃ SÃO",
    "cs": "náš váží vážšš",
    "zxx": "<div> a_b",
}


@pytest.mark.parametrize("language", WORDS)
def test_what_a_language_really_writes_passes(language):
    for word in WORDS[language].split():
        assert vet(word, language) == Vetted(word)


@pytest.mark.parametrize(
    "written, language, filed, homograph",
    [
        ("zolp[1]", "en", "zolp", 0),
        ("''zelp''", "en", "zelp", 0),
        ("**zalp**[2]", "en", "zalp", 0),
        ("[[bus]]", "en", "bus", 0),
        ("<b>bus</b>", "en", "bus", 0),
        ("“night bus”", "en", "night bus", 0),
        ("zilp (archaic)", "en", "zilp", 0),
        ("†whilom", "en", "whilom", 0),
        ("impreso^(IRR)", "es", "impreso", 0),
        ("lápices^2", "es", "lápices", 0),
        ("aqua,", "la", "aqua", 0),
        ("lacht!", "de", "lacht", 0),
        ("bank²", "en", "bank", 2),
        ("bank₂", "seh", "bank", 2),
        ("bank (3)", "en", "bank", 3),
        ("amō", "la", "amo", 0),
        ("соба́ка", "ru", "собака", 0),
        ("kȕća", "hr", "kuća", 0),
        ("كِتَاب", "ar", "كتاب", 0),
        ("ˈwater", "en", "water", 0),
        ("bu\u00ads\u200b", "en", "bus", 0),
        ("පොත්\u200c", "si", "පොත්", 0),
        ("ﬁsh", "en", "fish", 0),
        ("كتاب", "fa", "کتاب", 0),
        ("ﻛﺘــﺎﺏ", "ar", "كتاب", 0),
        ("ţară", "ro", "țară", 0),
        ("അവന്\u200d", "ml", "അവൻ", 0),
        ("अौर", "hi", "और", 0),
        ("हैै", "hi", "है", 0),
        ("сoбака", "ru", "собака", 0),
        ("sεbε", "woi", "sɛbɛ", 0),
        ("ماده\u200c", "ckb", "مادە", 0),
        ("к1ант", "ce", "кӀант", 0),
    ],
)
def test_what_is_certain_is_cleaned_with_a_note(written, language, filed, homograph):
    vetted = vet(written, language)
    assert (vetted.text, vetted.homograph, vetted.doubt) == (filed, homograph, "")
    assert vetted.cleaned


REFUSED = {
    "markup": "고양이+가|fiets_bel|kirja#kauppa|a=b|porta1|asleep(p)|dog(s)|(to) run|zemp/zimp|big, red|a ~ b|h?c sinh|"
    "*wulfaz|?word|word?|word*|/fonim/|-ing|ne ... pas|dic·tion·ar·y|waːter|1-Mar|#NAME?|www.a.org|un@@|!word|!בת",
    "placeholder": "n/a|NA|NULL|GAP!|—|?|_|**NA**",
    "no-word": "123|1,000|2020-03-01|...",
    "bad-character": "cafÃ©|Ð´Ð°|b\ufffds",
    "empty": "\u200b| ",
}


@pytest.mark.parametrize("code", REFUSED)
def test_what_is_in_doubt_is_refused(code):
    for written in REFUSED[code].split("|"):
        with pytest.raises(Problem) as refused:
            vet(written, "en")
        assert refused.value.code == code, written


@pytest.mark.parametrize("written", ["собака", "None", "l33t", "1 na", "tod@s", "bu\ue000s", "😀", "wжord"])
def test_what_is_unusual_passes_as_suspect(written):
    assert vet(written, "en").doubt
    assert vetted_text(written, "en") is None


def test_affixes_and_sentences_keep_their_own_marks():
    assert [vet(text, "en", "morpheme").text for text in ("-ing", "un-", "=ka")] == ["-ing", "un-", "=ka"]
    assert vet("thanks, friend!", "en", "sentence") == Vetted("thanks, friend!")
    assert vet("easy come, easy go", "en", "phrase") == Vetted("easy come, easy go")


@pytest.mark.parametrize(
    "one, other, language",
    [
        ("l'eau", "l’eau", "fr"),
        ("hoà", "ho\u0300a", "vi"),
        ("ශ්\u200dරී", "ශ්රී", "si"),
        ("Hawaiʻi", "Hawai'i", "haw"),
        ("şi", "și", "ro"),
        ("يك", "یک", "fa"),
    ],
)
def test_two_encodings_of_one_spelling_share_a_key(one, other, language):
    assert matching_key(one, language) == matching_key(other, language)


def test_distinct_words_keep_distinct_keys():
    pairs = [
        ("Polish", "polish", "en"),
        ("côte", "cote", "fr"),
        ("می\u200cرود", "میرود", "fa"),
        ("за́мок", "замо́к", "ru"),
    ]
    assert all(matching_key(one, tag) != matching_key(other, tag) for one, other, tag in pairs)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("abō1²со *'[]()^!,\u0301\u200d\u00adﬁكـ", max_size=8), st.sampled_from(["en", "ru", "la", "fa", "ce"]))
def test_a_vetted_spelling_needs_no_more_cleaning(written, language):
    try:
        filed = vet(written, language).text
    except Problem:
        return
    assert vet(filed, language)[:3] == (filed, 0, ())


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.text("aÀàÃšεсoѝиيیเก\u1100\u1161가", min_size=1, max_size=4),
    st.sampled_from(["en", "hr", "lt", "bg", "ce", "fa", "th", "ko", "qaa"]),
)
def test_the_quick_paths_agree_with_the_full_rules(written, language):
    def outcome(check):
        try:
            return check(written, language, "lemma")
        except Problem as problem:
            return problem.code

    assert outcome(partial(vetting._vetted, keep_figures=False)) == outcome(vetting._vet_in_full)


@pytest.mark.parametrize("written", ["MP3", "H2O", "B12", "COVID-19", "3D", "PS5", "CO2", "IPv6", "catch-22", "A4"])
def test_a_figure_that_is_no_homograph_number_passes(written):
    assert vet(written, "en") == Vetted(written)


@pytest.mark.parametrize("written", ["utf8", "web3", "omega-3", "Python3", "type 2"])
def test_a_figure_in_doubt_passes_once_it_is_said_to_belong(written):
    with pytest.raises(Problem, match=rf"write '{written} \[sic\]'"):
        vet(written, "en")
    assert vet(f"{written} [sic]", "en").text == vet(written, "en", keep_figures=True).text == written


@pytest.mark.parametrize("written", ["recieve [sic]", "fiets_bel2 [sic]", "123 [sic]"])
def test_sic_excuses_nothing_else(written):
    with pytest.raises(Problem):
        vet(written, "en")
