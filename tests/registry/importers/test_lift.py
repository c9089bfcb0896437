from xml.etree import ElementTree

import pytest

from lexicode.errors import InputError
from lexicode.formats.records import Source
from lexicode_registry.catalogue.writer import write
from lexicode_registry.exporters import FORMATS
from lexicode_registry.importers import importing
from lexicode_registry.importers.resource import Resource

RANGES = """<lift-ranges><range id="grammatical-info">
<range-element id="Nome"><label><form lang="en"><text>Noun</text></form></label></range-element>
<range-element id="Classe 7" parent="Nome"/></range></lift-ranges>"""


def forms(**texts):
    return "".join(f'<form lang="{tag.replace("_", "-")}"><text>{text}</text></form>' for tag, text in texts.items())


def entry(spelled, *parts, **attributes):
    named = "".join(f' {name}="{value}"' for name, value in attributes.items())
    unit = spelled if spelled.startswith("<") else forms(sw=spelled)
    return f"<entry{named}><lexical-unit>{unit}</lexical-unit>{''.join(parts)}</entry>\n"


def morph(name):
    return f'<trait name="morph-type" value="{name}"/>'


def sense(gloss, category=""):
    glosses = f'<gloss lang="pt"><text>outro</text></gloss><gloss lang="en"><text>{gloss}</text></gloss>'
    return f'<sense><grammatical-info value="{category}"/>{glosses}</sense>'


def related(ref, trait, value, order=0):
    kind = f'<trait name="{trait}" value="{value}"/>'
    return f'<relation type="_component-lexeme" ref="{ref}" order="{order}">{kind}</relation>'


@pytest.fixture
def lexicon(imported, save):
    def lexicon(*entries, language=None):
        save(RANGES, "words.lift-ranges")
        return imported("lift", save(f'<lift version="0.13">{"".join(entries)}</lift>', "words.lift"), language)

    return lexicon


def test_a_citation_form_is_the_lemma_and_its_lexeme_form_a_stem(lexicon):
    plural = f'<field type="Plural">{forms(sw="vitabu")}</field>'
    citation = f"<citation>{forms(sw='ki<span>tabu</span>')}</citation>"
    result = lexicon(entry("tabu", morph("root"), citation, plural, sense("book", "Classe 7"), sense("volume")))
    assert result.forms == [("kitabu", "BOUND", "tabu"), ("kitabu", "N", "kitabu"), ("kitabu", "N;PL", "vitabu")]
    assert result.notes == [("kitabu", "gloss", "book; volume")]


def test_homograph_numbers_make_distinct_words(lexicon):
    result = lexicon(entry("paa", sense("roof"), order=2), entry("paa", sense("gazelle", "Transitive verb"), order=1))
    assert (result.homographs, result.forms) == ([("paa", 2), ("paa", 1)], [("paa", "V", "paa")])


def test_morph_types_give_morphemes_their_marks(lexicon):
    types = {"ki": "prefix", "--ni": "suffix", "je": "enclitic", "*pend": "bound root", "ha- -i": "circumfix"}
    result = lexicon(
        *(entry(text, morph(name)) for text, name in types.items()), entry("gone", dateDeleted="2020-01-01")
    )
    assert [unit[0:3:2] for unit in result.units] == [("morpheme", text) for text in ("ki-", "-ni", "=je", "pend")]
    assert sum(result.left_out.values()) == 2


def test_variants_and_complex_forms_are_tied_to_their_entries(lexicon):
    result = lexicon(
        entry("wana", related("m", "variant-type", "Plural")),
        entry("mwana", f"<variant>{forms(sw='mwaana')}</variant>", sense("child", "Noun"), id="m"),
        entry("nchi", guid="n"),
        entry("mwananchi", related("n", "complex-form-type", "Compound", 1), related("m", "complex-form-type", "")),
    )
    assert [text for _, text in result.words] == ["mwana", "nchi", "mwananchi"]
    assert result.forms == [("mwana", "", "mwaana"), ("mwana", "N", "mwana"), ("mwana", "N;PL", "wana")]
    assert result.links == [("mwananchi", 1, "mwana"), ("mwananchi", 2, "nchi")]


def test_writing_systems_are_spellings_scripts_or_left_out(lexicon):
    spelled = forms(sw_fonipa="ˈmaɟi", sw_x_old="madji", sw="maji", sw_Arab="ماجي", sw_Zxxx_x_audio="maji.wav")
    result = lexicon(entry(spelled), entry("moto"))
    assert result.words == [("sw", "maji"), ("sw-Arab", "ماجي"), ("sw", "moto")]
    assert result.forms == [("maji", "", "madji")]
    assert result.left_out == {"a phonetic transcription": 1, "a recording": 1}


@pytest.mark.parametrize(
    "language, word", [(None, ("qaa-x-kal", "epq")), ("ntu", ("ntu", "epq")), ("qaa-x-kal-new", ("qaa-x-kal", "epü"))]
)
def test_a_language_with_no_code_keeps_its_own_unless_it_is_named(lexicon, language, word):
    assert lexicon(entry(forms(qaa_x_kal_old="epq", qaa_x_kal_new="epü")), language=language).words == [word]


def test_a_fault_is_refused_at_its_own_line(lexicon):
    result = lexicon(
        entry("maji", f"\n<variant>{forms(sw='ma(ji)')}</variant>"), entry("moto?"), entry("paa", order="x")
    )
    assert result.words == [("sw", "maji")]
    assert result.refused == [(2, "markup"), (3, "markup"), (4, "bad-number")]


def test_deep_nesting_is_refused(lexicon):
    with pytest.raises(InputError, match="nest over"):
        lexicon(entry("maji", "<sense>" * 200 + "</sense>" * 200))


def test_variants_and_subsenses_are_read_in_any_analysis_language(imported, save):
    listed = '<range-element id="Mn." guid="A32F1D1C-4832-46a2-9732-c2276d6547e8"/>'
    save(f'<lift-ranges><range id="variant-types">{listed}</range></lift-ranges>', "a.lift-ranges")
    meaning = sense("book", "Noun").replace("</sense>", sense("volume").replace("sense", "subsense") + "</sense>")
    types = {"vitabu": "Liczba mnoga", "mitabu": "Mn.", "kitaabu": "Wariant pisowni", "kitabuni": "Miejscownik"}
    variants = (entry(text, related("a", "variant-type", name)) for text, name in types.items())
    found = imported("lift", save(f"<lift>{entry('kitabu', meaning, id='a')}{''.join(variants)}</lift>", "a.lift"))
    cells = {form[-1]: form[-2] for form in found.forms if form[-1] != "kitabu"}
    assert cells == {"vitabu": "N;PL", "mitabu": "N;PL", "kitaabu": "", "kitabuni": "-+ni"}
    assert [note[-1] for note in found.notes] == ["book; volume"]
    assert "'Miejscownik' is not known" in found.remarks[0]


def test_an_export_keeps_what_fieldworks_merges_by(registry, save, tmp_path):
    guid = "0b3c1a52-7e0f-4d0b-9d55-1c1f3f0d2a11"
    glosses = {"s1": "czytać", "s2": "uczyć się"}
    senses = (f'<sense id="{n}"><gloss lang="pl"><text>{text}</text></gloss></sense>' for n, text in glosses.items())
    citation = f"<citation>{forms(sw='kusoma')}</citation>"
    path = save(f"<lift>{entry('som', citation, *senses, guid=guid)}</lift>")
    with registry.writing() as connection:
        write(connection, [Source("own", "MIT", "lexicon", "", ""), *importing.read("lift", Resource(path))], "own")
        FORMATS["lift"](connection, tmp_path / "out.lift", "sw", None)
    (written,) = ElementTree.parse(tmp_path / "out.lift").iter("entry")
    assert written.get("guid") == guid and written.find("variant") is None
    assert [written.findtext(f"{part}/form/text") for part in ("lexical-unit", "citation")] == ["som", "kusoma"]
    assert {sense.get("id"): sense.findtext("gloss[@lang='pl']/text") for sense in written.iter("sense")} == glosses
