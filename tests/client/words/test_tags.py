import pytest

from lexicode import LexicodeError
from lexicode.formats.release import Release
from lexicode.words import tags

HELD = Release.bundled().folders
FOUND = {
    "deu": "de", "GER": "de", "German": "de", "Deutsch": "de", " de ": "de", "de-CH-1996": "de", "sin_Sinh": "si",
    "si_LK": "si", "සිංහල": "si", "en_US": "en", "pt-BR": "pt", "zh-Hans": "zh", "zho_Hant": "zh", "zh_TW": "zh",
    "iw": "he", "fil": "tl", "Filipino": "tl", "no": "nb", "nob_Latn": "nb", "Norwegian": "nb", "ku": "kmr",
    "sr-Latn": "sr", "sr_Cyrl_RS": "sr", "Farsi": "fa", "prs": "fa", "Kiswahili": "sw", "espanol": "es", "tw": "ak",
    "crh": "crh-Latn", "mni": "mni-Mtei", "Lao": "lo", "ga": "ga", "arb_Arab": "ar", "hi-Latn": "hi",
}  # fmt: skip


@pytest.mark.parametrize(("written", "tag"), FOUND.items())
def test_a_tag_or_a_name_finds_the_language_that_is_held(written, tag):
    assert tags.resolve_language(written, HELD, "the release") == tag


def test_every_held_language_is_found_by_its_tag_and_by_each_name():
    for language in Release.bundled().read(tags.Language):
        if language.tag not in ("und", "zxx"):
            for name in (language.tag, language.tag.upper(), *tags.names(language.tag)[1:]):
                assert tags.find_language(name, HELD) == language.tag, name


@pytest.mark.parametrize(
    ("written", "tag"),
    [("deu", "de"), ("si_LK", "si"), ("sr-Latn", "sr"), ("ru-Latn", "ru-Latn"), ("ain_JP", "ain"), ("Ainu", "ain")],
)
def test_new_words_are_filed_under_the_held_language_and_a_region_makes_no_new_one(written, tag):
    assert tags.filing_tag(written, HELD) == tag


def test_a_variety_is_its_own_once_it_is_asked_for_as_such():
    assert tags.own_tag("pt_br", HELD) == "pt-BR"
    assert tags.filing_tag("pt_br", [*HELD, "pt-BR"]) == tags.find_language("por-BR", [*HELD, "pt-BR"]) == "pt-BR"


@pytest.mark.parametrize("written", ["Germn", "", "x" * 10_000, None, 7, "de\0"])
def test_an_unknown_language_gets_the_nearest_few(written):
    with pytest.raises(LexicodeError, match="the release has no language") as refusal:
        tags.resolve_language(written, HELD, "the release")
    assert len(str(refusal.value)) < 250
    assert written != "Germn" or "the nearest are de (German)" in str(refusal.value)
