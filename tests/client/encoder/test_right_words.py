"""Encoder 2 gives the right word however it is typed, in its own case and in its sentence's language."""

import pytest

from lexicode.evaluation.contenders import TableContender
from lexicode.exchange import Exchange


def words(tok, text, hint=None):
    tokens = tok.explain(text, hint)
    assert "".join(token.text for token in tokens) == text
    return [token for token in tokens if token.kind in ("lemma", "phrase")]


@pytest.mark.parametrize(
    ("listed", "typed", "modifiers"),
    [
        ("सड\u093cक", "स\u095cक", {"respelling": "encoding"}),
        ("ज\u093cमीन", "जमीन", {"respelling": "bare"}),
        ("कागज", "कागज\u093c", {"marked": "yes"}),
        ("مدرسة", "مدرسـة", {"marked": "yes"}),
        ("مدرسة", "مَدْرَسَة", {"marked": "yes"}),
        ("معلم", "مُعَلِّم", {"mark4": "also mark 8"}),
        ("أيضا", "ايضاً", {"respelling": "bare", "marked": "yes"}),
        ("カメラ", "ｶﾒﾗ", {"respelling": "width"}),
        ("ガス", "ｶﾞｽ", {"respelling": "width"}),
        ("DVD", "ＤＶＤ", {"respelling": "width"}),
        ("ทำงาน", "ท\u0e4d\u0e32งาน", {"respelling": "encoding"}),
        ("Fußball", "Fussball", {"respelling": "ligature"}),
        ("heißen", "heissen", {"respelling": "ligature"}),
        ("Straße", "STRASSE", {"respelling": "ligature", "case": "upper"}),
        ("дорога", "доро\u0301га", {"mark1": "skip 2", "mark2": "skip 1", "mark3": "mark 2"}),
        ("достопримечательность", "Достопримеча\u0301тельность", {"marked": "yes", "case": "first"}),
        ("ещё", "еще", {"respelling": "bare"}),
        ("він", "вiн", {"respelling": "neighbour"}),
        ("nœud", "noeud", {"respelling": "ligature"}),
        ("z. B.", "z.B.", {"respelling": "bare"}),
    ],
)
def test_a_word_typed_another_way_has_the_same_id(sample, listed, typed, modifiers):
    tok = sample()
    token = tok.lookup(typed)
    assert (token.unit_id, token.label, token.text) == (tok.lookup(listed).unit_id, listed, typed)
    assert modifiers.items() <= token.modifiers.items()


def test_a_respelling_competes_with_another_language_s_word(sample):
    assert [token.label for token in words(sample(), "اين كتاب است")] == ["این", "کتاب", "است"]
    assert [token.language for token in words(sample(), "في كتاب")] == ["ar", "ar"]


@pytest.mark.parametrize(("one", "other"), [("año", "ano"), ("Maße", "Masse"), ("lúa", "lua"), ("học", "hoc")])
def test_marks_and_letters_that_tell_words_apart_are_kept(sample, one, other):
    assert sample().encode(one).unit_ids.tolist() != sample().encode(other).unit_ids.tolist()


@pytest.mark.parametrize("text", ["bu\u0301s\u0301", "дор\u064eога", "ك" + "\u064e" * 7 + "تاب"])
def test_marks_of_another_language_or_too_many_make_no_word(sample, text):
    assert not words(sample(), text)


@pytest.mark.parametrize(
    ("text", "word", "label"),
    [
        ("wir reisen", "reisen", "reisen"),
        ("wir fragen", "fragen", "fragen"),
        ("er ist weg", "weg", "weg"),
        ("der Weg ist kalt", "Weg", "Weg"),
        ("Wir sehen die Waren dort.", "Waren", "Ware"),
        ("Wir waren dort.", "waren", "sein"),
        ("Waren wir dort?", "Waren", "sein"),
        ("Es ist kalt. Waren wir dort?", "Waren", "sein"),
        ("Wir essen oft.", "essen", "essen"),
        ("He moved to the US then.", "US", "US"),
        ("US", "US", "US"),
        ("Tell us more", "us", "us"),
        ("TELL US MORE", "US", "us"),
        ("He works in IT then", "IT", "IT"),
        ("It works", "It", "it"),
        ("an LED lamp", "LED", "LED"),
        ("he led them", "led", "lead"),
        ("в правом углу", "правом", "правый"),
    ],
)
def test_case_chooses_the_reading(sample, text, word, label):
    assert {token.text.strip(): token.label for token in words(sample(), text)}[word] == label


@pytest.mark.parametrize("abbreviation", ["e.g.", "U.S.", "etc.", "z. B.", "z.B.", "т. е."])
@pytest.mark.parametrize("place", ["{} this", "some, {}, this", "({})", "({}), this", "some {}\n", "{}...", '"{}"'])
def test_an_abbreviation_is_one_token_wherever_it_stands(sample, abbreviation, place):
    assert abbreviation in [token.text.strip() for token in words(sample(), place.format(abbreviation))]


@pytest.mark.parametrize("end", [".", ".)", ".\n"])
def test_a_full_stop_stays_apart_from_a_word_that_has_none(sample, end):
    assert [token.text for token in sample().explain("he said no" + end)] == ["he", " said", " no", end]


@pytest.mark.parametrize(
    ("text", "hint", "languages"),
    [
        ("Es ist kalt", None, "de de de"),
        ("Il est parti en été", None, "fr fr fr fr fr"),
        ("Mi casa es grande", None, "es es es es"),
        ("Dame un vaso de agua", None, "es es es es es"),
        ("Dame un vaso de agua", "es", "es es es es es"),
        ("Mi casa", "es", "es es"),
        ("в дорога і це", None, "uk uk uk uk"),
        ("die Katze und der Hund\ndie with the dogs", None, "de de de de de en en en en"),
        ("ich glaube die Katze ist weg and they would die", None, "de de de de de de en en en en"),
        ("wir sehen die house dort", None, "de de de en de"),
        ("中国の学生です", None, "ja ja ja ja"),
        ("中国的学生", None, "zh zh zh"),
    ],
)
def test_the_languages_of_a_line_are_chosen_together(sample, text, hint, languages):
    assert [token.language for token in words(sample(), text, hint)] == languages.split()


def test_a_headword_inside_an_unknown_word_is_a_fragment(sample):
    tok = sample()
    (pen,) = (token for token in tok.explain("qxpenzv", "en") if token.text == "pen")
    assert (pen.kind, pen.row, pen.modifiers["role"]) == ("fragment", tok.lookup("pen").row, "fragment")
    assert "fragment" in [token.kind for token in tok.describe(tok.encode("qxpenzv"))]
    assert TableContender("sample", tok).cut("qxpenzv").fallbacks == len(tok.encode("qxpenzv"))


def test_a_word_with_no_row_borrows_another_language_s_as_a_fragment(sample):
    tok = sample(weights={"it": 0})
    _, vaso = tok.explain("il vaso", "it")
    assert (vaso.kind, vaso.language, vaso.row) == ("fragment", "it", tok.lookup("vaso", "es").row)


def test_a_lone_word_of_another_minor_language_is_a_fragment_unless_its_script_differs(sample):
    tokens = sample().explain("wir sehen die agua und die дорога dort")
    assert [(token.kind, token.language) for token in tokens[3::3]] == [("fragment", "de"), ("lemma", "ru")]
    assert sample().explain("they would go with agua and the dogs")[4].kind == "lemma"


def test_code_speaks_for_english(sample):
    assert sample().explain("die")[0].language == "de"
    assert sample().explain("    die = 1")[0].language == "en"


def test_indentation_underscores_and_line_ends_are_modifiers(sample):
    tokens = sample().explain("def snake_case():\n        self\r\n\t\tload\n\n")
    assert [(token.label, token.modifiers["prefix"], token.modifiers["ending"]) for token in tokens] == [
        ("def", "none", "none"),
        ("snake", "none", "none"),
        ("case", "_", "none"),
        ("()", "none", "none"),
        (":", "none", "\n"),
        ("self", " " * 7, "\r\n"),
        ("load", "\t\t", "\n\n"),
    ]


def test_a_line_end_stays_a_token_where_each_form_has_a_row(sample):
    assert [token.text for token in sample(share="surface").explain("walk\nwalked")] == ["walk", "\n", "walked"]


def test_the_new_modifiers_travel_between_tables_and_encoders(sample):
    text = "    snake_case\nFussball доро\u0301га qxpenzv مَدْرَسَة"
    tokens = Exchange(sample()).to_portable(sample().encode(text))
    for other in (sample(share="concept", markers=True), sample(split="morphemes"), sample(encoder=1)):
        ids, modifiers = Exchange(other).from_portable(tokens)
        assert other.decode(ids, modifiers) == text
        assert other.metadata["encoder"] == 1 or Exchange(other).to_portable(ids, modifiers) == tokens
