import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicode.formats.records import Language
from lexicode.words import features
from lexicode.words import tags as languages
from lexicode.words.inventory import INVENTORY, UD_FEATURES
from lexicode.words.problems import Problem
from lexicode_registry.catalogue.spelling import spelling
from lexicode_registry.importers import terms, wikidata


@pytest.mark.parametrize(
    "written, filed",
    [("C#", "C#"), ("R&D", "R&D"), ("lu\u0301a", "lúa"), (" a\u00a0 b\n", "a b"), ("\u200fآب\u200f", "آب")],
)
def test_a_spelling_is_trimmed_and_composed(written, filed):
    assert spelling("lemma", written) == filed


@pytest.mark.parametrize(
    "written, code",
    [
        ("tramway#Histoire", "markup"),
        ("n&amp;#339;ud", "markup"),
        ("<b>bus</b>", "markup"),
        ("[[bus]]", "markup"),
        ("bu\u00ads", "bad-character"),
        ("b\ufffds", "bad-character"),
        ("b\0s", "bad-character"),
        ("b\ud800s", "bad-character"),
        ("—", "no-word"),
        ("\u0301a", "no-word"),
        (" ", "empty"),
        ("a" * 201, "too-long"),
    ],
)
def test_a_doubtful_spelling_is_refused(written, code):
    with pytest.raises(Problem) as refused:
        spelling("lemma", written)
    assert refused.value.code == code


def test_groups_and_program_code_are_kept_as_written():
    assert spelling("group", " e\u0301\n") == " e\u0301\n"
    assert spelling("lemma", "<div>", "zxx") == "<div>"


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=8))
def test_a_filed_spelling_is_filed_under_itself(written):
    try:
        filed = spelling("lemma", written)
    except Problem:
        return
    assert spelling("lemma", filed) == filed


@pytest.mark.parametrize(
    "written, tag",
    [("sin", "si"), ("SI", "si"), ("si-Sinh", "si"), ("ger", "de"), ("iw", "he"), ("pt_br", "pt-BR"), ("qaa", "qaa")],
)
def test_language_tags_are_canonical(written, tag):
    assert languages.canonical_tag(written) == tag


@pytest.mark.parametrize("written", ["", "xx", "English", "en-a", "../en", "en\0"])
def test_what_is_no_language_tag_is_refused(written):
    with pytest.raises(Problem, match="not a language tag"):
        languages.canonical_tag(written)


def test_a_language_needs_only_its_tag():
    assert languages.describe("ckb") == Language("ckb", "Central Kurdish", "Arab", "rtl", "default")
    assert languages.describe("tur").casing == "turkic"


@pytest.mark.parametrize(
    "written, bundle",
    [
        ("SG;3;V;PRS", "V;PRS;3;SG"),
        ("V;PRS;NOM(3,SG)", "V;PRS;3;SG"),
        ("N;Number=Plur", "N;PL"),
        ("n; inst;", "N;INS"),
        ("PST;V.PTCP", "V;V.PTCP;PST"),
        ("N;ESS+IN;{DAT/ACC}", "N;ACC/DAT;IN+ESS"),
        ("N;ACC(PL;PSS(1,SG))", "N;ACC;PL;PSS1S"),
        ("ACC(SG,1);V;NOM(3,SG)", "V;NOM(3,SG);ACC(1,SG)"),
        ("-ar+ábamos", "-ar+ábamos"),
        ("BOUND", "BOUND"),
    ],
)
def test_an_inflection_has_one_spelling(written, bundle):
    assert features.inflection(written) == features.inflection(bundle) == bundle


@pytest.mark.parametrize("written", ["N;XYZ", "N;Number=Xyz", "Xyz=Yes", "N;(", "N;XYZ(1)", "N;/"])
def test_an_unknown_feature_is_refused(written):
    with pytest.raises(Problem) as refused:
        features.inflection(written)
    assert refused.value.code == "unknown-feature"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([feature.tag for feature in INVENTORY]), min_size=1, max_size=6), st.randoms())
def test_a_bundle_does_not_depend_on_the_order_of_its_features(tags, chance):
    bundle = features.inflection(";".join(tags))
    assert features.inflection(";".join(chance.sample(tags, len(tags)))) == features.inflection(bundle) == bundle


def test_every_mapping_leads_into_the_inventory():
    assert len({feature.tag for feature in INVENTORY}) == len(INVENTORY)
    for mapping in (*UD_FEATURES.values(), terms.FEATURES, terms.PARTS_OF_SPEECH, wikidata._FEATURES):
        assert all(features.inflection(tags) for tags in mapping.values() if tags)


def test_ud_features_become_a_bundle():
    assert features.from_ud("NOUN", "Case=Ine|Number=Plur|Number[psor]=Sing|Person[psor]=1") == "N;IN+ESS;PL;PSS1S"


def test_a_rewrite_keeps_the_shared_start():
    assert [features.rewrite("amar", form) for form in ("amábamos", "amaré", "amar")] == ["-ar+ábamos", "-+é", ""]
