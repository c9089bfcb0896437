import pytest

from lexicode.errors import InputError
from lexicode_registry.importers import hunspell
from lexicode_registry.importers.resource import Resource

PLAIN = """SET UTF-8
SFX S Y 2
SFX S y ies [^aeiou]y
SFX S 0 s [^y]
PFX U Y 1
PFX U 0 un .
SFX D N 1
SFX D 0 ed
"""


@pytest.fixture
def dictionary(save):
    def dictionary(rules, *stems, encoding="utf-8"):
        save(rules.encode(encoding), "xx.aff")
        return save("\n".join([str(len(stems)), *stems]).encode(encoding), "xx.dic")

    return dictionary


def spellings(path):
    stated = (fact for row in hunspell.read(Resource(path, "en")) for fact in getattr(row, "facts", ()))
    return {fact.text if hasattr(fact, "text") else fact.unit.text for fact in stated}


def test_stems_are_lemmas_and_affixes_make_their_forms(imported, dictionary):
    result = imported("hunspell", dictionary(PLAIN, "city/S", "lock/SUD", "1st", "day/S"), "en")
    assert [text for _, text in result.words] == ["city", "lock", "day"]
    assert result.forms == [
        ("city", "-y+ies", "cities"),
        ("lock", "-+ed", "locked"),
        ("lock", "-+s", "locks"),
        ("lock", "LGSPEC_PFX_UN", "unlock"),
        ("lock", "LGSPEC_PFX_UN;LGSPEC_SFX_S", "unlocks"),
    ]
    assert result.left_out == {"figures or punctuation": 1}


@pytest.mark.parametrize(
    "rules, stems, words",
    [
        ("FLAG long\nSFX Aa Y 1\nSFX Aa 0 er/Bb .\nSFX Bb Y 1\nSFX Bb 0 s .", ["work/Aa"], "work worker workers"),
        ("FLAG num\nAF 1\nAF 7,12\nSFX 12 Y 1\nSFX 12 0 s .\nSFX 1 Y 1\nSFX 1 0 x .", ["cat/1"], "cat cats"),
        ("NEEDAFFIX N\nSFX A Y 2\nSFX A 0 o .\nSFX A 0 i/NB .\nSFX B Y 1\nSFX B 0 s .", ["gat/NA"], "gato gatis"),
        ("CIRCUMFIX X\nPFX P Y 1\nPFX P 0 ge/X .\nSFX S Y 1\nSFX S en t/XP en", ["sagen/S"], "sagen gesagt"),
        ("FORBIDDENWORD F\nSFX S Y 1\nSFX S 0 s .", ["sheep/S", "cow/S", "sheeps/F"], "sheep cow cows"),
        ("ONLYINCOMPOUND O\nSFX S Y 1\nSFX S 0 s/O .", ["amt/S", "schul/O"], "amt"),
        ("SFX S Y 1\nSFX S go went go", ["go/S", "undergo/S"], "go undergo underwent"),
        ("FULLSTRIP\nSFX S Y 1\nSFX S go went go", ["go/S"], "go went"),
        ("PFX P Y 1\nPFX P 0 un/S .\nSFX S Y 1\nSFX S 0 able .", ["think/P"], "think unthink unthinkable"),
        ("COMPLEXPREFIXES\nPFX A Y 1\nPFX A 0 ku/B .\nPFX B Y 1\nPFX B 0 ni .", ["ona/A"], "ona kuona nikuona"),
        ("IGNORE _\nOCONV 1\nOCONV q ng\nPFX L Y 1\nPFX L 0 l' .", ["a_qa/L", "km\\/h", "\ta comment"], "anga km/h"),
    ],
)
def test_affixes_follow_hunspells_rules(dictionary, rules, stems, words):
    assert spellings(dictionary(rules, *stems)) == set(words.split())


def test_morphological_fields_name_lemmas_and_cells(imported, dictionary):
    rules = "SFX S Y 1\nSFX S 0 s . is:plural\nSFX R Y 1\nSFX R 0 r . ds:agent\nSFX M Y 1\nSFX M 0 n . is:mutated"
    result = imported(
        "hunspell", dictionary(rules, "mouse/RM po:noun", "mice st:mouse po:noun is:pl", "cat/S\tpo:noun"), "en"
    )
    assert [unit[2:4] for unit in result.units] == [("mouse", "active"), ("cat", "active"), ("mouser", "provisional")]
    assert {("cat", "N;PL", "cats"), ("mouse", "N;PL", "mice"), ("mouse", "N;LGSPEC_MUTATED", "mousen")} < {
        *result.forms
    }


def test_the_files_are_in_the_encoding_that_they_declare(dictionary):
    assert spellings(dictionary("SET KOI8-R\nSFX S Y 1\nSFX S а ы а", "вода/S", encoding="koi8-r")) == {"вода", "воды"}


def test_a_frequency_list_may_choose_the_forms(imported, dictionary, save):
    result = imported("hunspell", dictionary(PLAIN, "lock/SUD"), "en", attested=save("Locks 9\nthe 5\n", "counts"))
    assert (result.forms, result.left_out) == ([("lock", "-+s", "locks")], {"a form that is not attested": 3})


def test_expansion_has_its_limits(imported, dictionary, monkeypatch):
    monkeypatch.setattr(hunspell, "MAX_FORMS_OF_STEM", 3)
    path = dictionary(PLAIN, "lock/SUD", "city/S")
    result = imported("hunspell", path, "en")
    assert (len(result.words), len(result.forms), result.refused) == (2, 1, [(2, "too-many")])
    monkeypatch.setattr(hunspell, "MAX_FORMS", 2)
    with pytest.raises(InputError, match="--attested"):
        imported("hunspell", path, "en")


def test_a_dictionary_needs_both_its_files(imported, save):
    with pytest.raises(InputError, match=r"no yy.aff beside it"):
        imported("hunspell", save("1\nbus\n", "yy.dic"), "en")


def test_a_numbered_flag_may_have_leading_zeros(dictionary):
    rules = "FLAG num\nNEEDAFFIX 07\nSFX 01 Y 1\nSFX 01 0 s ."
    assert spellings(dictionary(rules, "cat/01", "dog/1", "scissor/1,7")) == {"cat", "cats", "dog", "dogs", "scissors"}


def test_flags_are_bytes_even_where_the_words_are_utf8(save):
    save(b"SET UTF-8\nAF 1\nAF \xe1\nSFX \xe1 Y 1\nSFX \xe1 0 ak .\nSFX \xe9 Y 1\nSFX \xe9 0 ek .\n", "xx.aff")
    assert spellings(save("1\nház/1\n", "xx.dic")) == {"ház", "házak"}
