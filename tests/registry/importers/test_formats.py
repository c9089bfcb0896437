import bz2
import gzip
import json
import lzma

import pytest

from lexicode.errors import InputError
from lexicode.inputs import textio
from lexicode_registry.importers import importing
from lexicode_registry.importers.resource import Resource

UNIMORPH = "walk\twalks\tV;PRS;3;SG\n\nwalk\twalks\tSG;3;V;PRS\nbus\tbuses\tN;XYZ\ntramway#Histoire\ttramways\tN;PL\n"
OMW = "# Test\tsin\t\tCC0\n02084071-n\tsin:lemma\tබල්ලා\n02084071-n\teng:lemma\tguard_dog\n"
CONLLU = "".join(
    line if line.startswith("#") else "\t".join([*line.split(), "0", "root", "_", "_"]) + "\n"
    for line in (
        "# text = written for the test\n",
        "1 Işıklar ışık NOUN _ Number=Plur",
        "2-3 evdeki _ _ _ _",
        "2 KİTAPEVİ kitap#ev NOUN _ Case=Acc",
        "3 ktap kitap NOUN _ Typo=Yes",
        "3.1 var var VERB _ _",
        "4 Ve _ CCONJ _ _",
        "5 gel gel VRB _ _",
        "6 . . PUNCT _ _",
    )
)
LMF = """<?xml version="1.0"?>
<!DOCTYPE LexicalResource SYSTEM "no-such.dtd">
<LexicalResource><Lexicon id="t" language="eng">
<Synset id="s1" ili="i1" members="b a"><Definition> runs
  at night </Definition></Synset>
<LexicalEntry id="e1"><Lemma writtenForm="night_bus"/><Form writtenForm="night buses"/><Sense id="a" synset="s1"/>
</LexicalEntry><LexicalEntry id="e2"><Lemma writtenForm="owl"/><Sense id="b" synset="s1"/><Sense id="c" synset="s2"/>
<Sense id="d" synset="s3"/></LexicalEntry>
<Synset id="s2" ili="not-cili"/></Lexicon></LexicalResource>"""
LEXEME = {
    "id": "L9",
    "lexicalCategory": "Q1084",
    "lemmas": {"de": {"value": "Hund"}},
    "forms": [
        {"representations": {"de": {"value": "Hunden"}}, "grammaticalFeatures": ["Q146786", "Q145599"]},
        {"representations": {"de": {"value": "Hunds"}}, "grammaticalFeatures": ["Q1"]},
    ],
    "senses": [{"glosses": [], "claims": {"P5137": [{"mainsnak": {"datavalue": {"value": {"id": "Q144"}}}}]}}],
}
SAMPLES = {
    "unimorph": UNIMORPH,
    "omw": OMW,
    "conllu": CONLLU,
    "wn-lmf": LMF,
    "wikidata": [LEXEME],
    "wiktextract": [{"word": "bus", "lang_code": "en", "pos": "noun"}],
    "frequencies": "the 900\nbus 100\n",
    "morphemes": "unkind\tun @@kind\t010\n",
    "table": "word,gloss\nbus,a vehicle\n",
    "lift": '<lift><entry><lexical-unit><form lang="en"><text>bus</text></form></lexical-unit></entry></lift>',
    "jsonl": [{"type": "unit", "id": 1, "kind": "lemma", "language": "en", "text": "bus"}],
    "cldf": "ID,Language_ID,Parameter_ID,Form\n1,eng,1,bus\n",
}


@pytest.mark.parametrize(
    "suffix, compress", [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)]
)
def test_unimorph_keeps_the_good_lines_and_names_the_others(imported, save, suffix, compress):
    result = imported(
        "unimorph", save(compress(UNIMORPH.replace("\n", "\r\n").encode("utf-8-sig")), f"eng{suffix}"), "eng"
    )
    assert result.forms == [("bus", "N;LGSPEC_XYZ", "buses"), ("walk", "V;PRS;3;SG", "walks")]
    assert (result.words, result.refused) == ([("en", "walk"), ("en", "bus")], [(5, "markup")])


def test_conllu_gives_forms_in_the_case_of_their_lemmas(imported, save):
    result = imported("conllu", save(CONLLU.replace("KİTAPEVİ", "Kitapevi")), "tr")
    assert result.forms == [("kitapev", "N;ACC", "kitapevi"), ("ışık", "N;PL", "ışıklar")]
    assert (result.units[-1], result.refused) == (("lemma", "tr", "ve", "provisional", 0), [(8, "unknown-feature")])


def test_omw_links_languages_through_a_synset(imported, save):
    more = "02084071-n\teng:def\t0\ta pet\n00001740-s\tlemma\tහැකි\n00001740-a\tsin:lemma\table\n"
    result = imported("omw", save(OMW + more))
    assert result.links == [("guard dog", 1, "බල්ලා"), ("බල්ලා", 1, "බල්ලා"), ("හැකි", 1, "හැකි")]
    assert result.identifiers == [("බල්ලා", "wn30", "02084071-n"), ("හැකි", "wn30", "00001740-a")]
    assert (result.notes, result.refused) == ([("බල්ලා", "gloss", "a pet")], [(6, "wrong-script")])
    assert imported("omw", save(OMW), "en").words == [("en", "guard dog")]


def test_wn_lmf_ranks_members_and_takes_synsets_in_any_order(imported, save):
    result = imported("wn-lmf", save(LMF))
    assert result.units[0][:3] == ("phrase", "en", "night bus")
    assert result.forms == [("night bus", "-+es", "night buses")]
    assert result.links == [("night bus", 2, "owl"), ("owl", 1, "owl"), ("owl", 1, "owl")]
    assert [name[1:] for name in result.identifiers if name[1] != "wn-lmf-entry"] == [
        ("cili", "i1"),
        ("wn-lmf", "t/s1"),
        ("wn-lmf", "t/s2"),
    ]
    assert (result.notes, result.refused) == ([("owl", "gloss", "runs at night")], [(8, "unknown-unit")])


@pytest.mark.parametrize(
    "declaration", ['[<!ENTITY x SYSTEM "secret.txt">]', '[<!ENTITY x "a">]', 'SYSTEM "secret.txt"']
)
@pytest.mark.parametrize("place", ["owl", "runs"])
def test_xml_entities_are_never_expanded(imported, save, declaration, place):
    save('<!ENTITY x "secret">', "secret.txt")
    with pytest.raises(InputError, match="XML entity 'x'"):
        imported("wn-lmf", save(LMF.replace('SYSTEM "no-such.dtd"', declaration).replace(place, f"&amp;{place}&x;")))


@pytest.mark.parametrize(
    "content",
    [
        [LEXEME],
        f"[\n{json.dumps(LEXEME)},\n{json.dumps(LEXEME)}\n]\n",
        json.dumps({"entities": {"L9": LEXEME}}, indent=1),
    ],
    ids=["lines", "dump", "entity data"],
)
def test_wikidata_lexemes_come_in_any_wrapping(imported, save, content):
    result = imported("wikidata", save(content))
    assert result.forms == [("Hund", "N;DAT;PL", "Hunden"), ("Hund", "N;LGSPEC_Q1", "Hunds")]
    assert result.identifiers == [("Hund", "wikidata", "L9"), ("Hund", "wikidata", "Q144")]
    assert "'Q1'" in result.remarks[0]


def test_wiktextract_leaves_out_rows_that_are_not_forms(imported, save):
    rows = {
        "соба́ки": ["plural", "nominative"],
        "sobaka": ["romanization"],
        "hard": ["table-tags"],
        "соба́чка": ["diminutive"],
        "-": ["vocative"],
        "о соба́ке": ["prepositional"],
    }
    entry = {"lang_code": "ru", "pos": "noun"}
    dative = {"form_of": [{"word": "соба́ка"}], "tags": ["form-of", "dative"]}
    lines = [
        {**entry, "word": "собака", "forms": [{"form": form, "tags": tags} for form, tags in rows.items()]},
        {**entry, "word": "собаке", "senses": [dative]},
        {**entry, "word": 5},
    ]
    result = imported("wiktextract", save(lines))
    assert result.forms == [("собака", "N;DAT", "собаке"), ("собака", "N;NOM;PL", "собаки")]
    assert (result.words, result.refused) == ([("ru", "собака")], [(3, "malformed")])


def test_cldf_columns_are_found_by_their_properties(imported, save, tmp_path):
    def table(component, url, **columns):
        listed = [{"name": name, "propertyUrl": f"terms.rdf#{term}"} for name, term in columns.items()]
        return {"dc:conformsTo": f"terms.rdf#{component}", "url": url, "tableSchema": {"columns": listed}}

    tables = [
        table("FormTable", "f.csv", Lect="languageReference", Sense="parameterReference", Word="form"),
        table("LanguageTable", "l.csv", Key="id", Iso="iso639P3code", Glotto="glottocode"),
        table("ParameterTable", "p.csv", Key="id", Gloss="name", Set="concepticonReference"),
    ]
    save([{"tables": tables, "dialect": {"delimiter": ";"}}], "Wordlist-metadata.json")
    save("Lect;Sense;Word\n1;w;вода\n1;w;voda\n2;w;don\n3;w;ur\n", "f.csv")
    save("Key;Iso;Glotto\n1;rus;\n2;;abcd1234\n3;;\n", "l.csv")
    save("Key;Gloss;Set\nw;WATER;948\n", "p.csv")
    result = imported("cldf", tmp_path)
    assert result.words == [("ru", "вода"), ("ru-Latn", "voda"), ("mis-x-abcd1234", "don")]
    assert (result.identifiers, result.refused) == ([("WATER", "concepticon", "948")], [(5, "bad-language")])


def test_morphemes_analyse_the_lemma_of_an_inflected_word(imported, save):
    lines = (
        "realizing\treal @@ize @@ing\t110\nunreal\tun @@real\t010\nsaws\tsaw @@s\t100\nkind\tkindly\tJ\tR\tly\tsuffix\n"
    )
    result = imported("morphemes", save(lines + "unwise\tun @@wise\t010\nidolize\tidol @@ize\t010\n"), "en")
    assert result.forms == [("realize", "-e+ing", "realizing"), ("saw", "-+s", "saws")]
    parts = {
        word: [part for whole, _, part in result.links if whole == word] for word in ("realize", "unreal", "kindly")
    }
    assert parts == {"realize": ["real", "-ize"], "unreal": ["un-", "real"], "kindly": ["kind", "-ly"]}


@pytest.mark.parametrize(
    "content",
    [
        "là 999\nhọc sinh 1\n",
        "Counts of 2024\n\nWord;Count\nlà;999\n;\nhọc sinh;1\n",
        "    999 là\n      1 học sinh\n",
        "rank\tword\tfreq\n1\tlà\t999 000\n2\thọc sinh\t1,000\n",
        "word count\nlà 99.900\nhọc sinh 0.1\n",
        "1\tlà\t999\n2\thọc sinh\t1\n",
        "là,1,999\nhọc sinh,2,1\n",
        "Form\tFrequency\n\n# a comment\nlà\t999\nhọc sinh\t1\n",
        '"là",999\n"học sinh",1\n',
    ],
)
def test_counts_become_bands_of_provisional_words(imported, save, content):
    result = imported("frequencies", save(content), "vi")
    assert result.units == [("lemma", "vi", "là", "provisional", 90), ("phrase", "vi", "học sinh", "provisional", 60)]
    assert not result.refused


def test_a_row_of_totals_is_no_word(imported, save):
    result = imported("frequencies", save("the 89\nbus 10\ntram 1\nTotal 100\n"), "en")
    assert [(text, zipf) for _, _, text, _, zipf in result.units] == [("the", 89), ("bus", 80), ("tram", 70)]


def test_a_file_of_another_format_is_refused_whole(imported, save):
    for name in importing.FORMATS:
        # A CLDF table is a word list too, once its language is known.
        for other in SAMPLES.keys() - {name, "cldf" if name == "table" else ""}:
            path = save(SAMPLES[other])
            with pytest.raises(InputError, match=r"lacks|needs|quotation marks"):
                importing.require_success(name, path, imported(name, path, "en").report, strict=False)


@pytest.mark.parametrize(
    "content, name, message",
    [
        (lzma.compress(UNIMORPH.encode())[:-20], "cut.xz", "check that it is whole"),
        (UNIMORPH.encode(), "plain.gz", "cannot read"),
        (b"a\tb\tN\ncaf\xe9\tb\tN\n", "latin", "line 2: .* --encoding or --skip-bad"),
        (b"", "empty", "has no entries"),
        (b"x" * 2000, "long", "line 1: .* limit of 1,000 characters"),
    ],
)
def test_an_unreadable_file_names_its_fault(save, monkeypatch, content, name, message):
    monkeypatch.setattr(textio, "MAX_LINE", 1000)
    with pytest.raises(InputError, match=message):
        importing.read("unimorph", Resource(save(content, name), "en"))


def test_a_frequency_list_may_end_in_the_total_of_its_corpus(imported, save):
    result = imported("frequencies", save("word,count\nthe,50000\nbus,100\nTotal,1000000\n"), "en")
    assert [(text, zipf) for _, _, text, _, zipf in result.units] == [("the", 77), ("bus", 50)]
    assert result.left_out == {"a total": 1}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_is_of_its_own_format(imported, save, name):
    assert imported(name, save(SAMPLES[name]), "en" if name != "wikidata" else "de").words


def token(form, lemma, part_of_speech="NOUN", tags="_", features="_"):
    return f"1\t{form}\t{lemma}\t{part_of_speech}\t{tags}\t{features}\t0\troot\t_\t_\n"


@pytest.mark.parametrize(
    "language, line, key",
    [
        ("la", token("portam", "porta1"), ("porta", 1)),
        ("la", token("est", "sum#2", "VERB"), ("sum", 2)),
        ("la", token("aquam", "aqua,"), ("aqua", 1)),
        ("cs", token("státu", "stát-1_^(útvar)"), ("stát", 1)),
        ("en", token("mp3s", "mp3"), ("mp3", 1)),
        ("nl", token("staatsbedrijven", "staat_bedrijf"), ("staatsbedrijf", 1)),
        ("nl", token("opgebeld", "op_bellen", "VERB"), ("opbellen", 1)),
        ("fi", token("linja-autossa", "linja#auto"), ("linja-auto", 1)),
        ("et", token("kiiresti", "kiire=sti", "ADV"), ("kiiresti", 1)),
        ("de", token("Essen", "Esse|Essen"), ("Essen", 1)),
        ("ko", token("관광공사와", "관광+공사+와", tags="NNG+NNG+JC"), ("관광공사", 1)),
        ("ko", token("가까운", "가깝+ㄴ", "ADJ", "VA+ETM"), ("가깝다", 1)),
        ("ko", token("주관하고", "주관+하+고", "VERB", "NNG+XSV+EC"), ("주관하다", 1)),
    ],
)
def test_a_treebanks_marks_are_no_part_of_a_lemma(imported, save, language, line, key):
    assert imported("conllu", save(line), language).homographs == [key]


def test_features_that_unimorph_lacks_keep_cells_apart(imported, save):
    cells = ("Number=Sing", "Clitic=Kin|Number=Sing", "Number=Count", "Number=Plur", "Number=Sing|Number[psor]=Plur")
    result = imported("conllu", save("".join(token("talo", "talo", features=cell) for cell in cells)), "fi")
    assert len(result.forms) == len(cells)


def test_unimorph_leaves_out_empty_cells_and_refuses_derivations(imported, save):
    lines = "rice\tuncountable\tN;PL\nrice\t—\tN;DU\nrice\trice\tN;SG\n-ism\t-isms\tN;PL\nrice\tricey\tN:ADJ\t-y\n"
    result = imported("unimorph", save(lines), "en")
    assert [unit[:3] for unit in result.units] == [("lemma", "en", "rice"), ("morpheme", "en", "-ism")]
    assert (result.left_out, result.refused) == ({"a placeholder for no value": 2}, [(5, "malformed")])


def test_wiktionarys_footnotes_are_cleaned_out_of_forms_and_rewrites(imported, save):
    forms = [{"form": "impreso^(IRR)", "tags": ["participle"]}, {"form": "imprimís^2"}]
    result = imported("wiktextract", save([{"word": "imprimir", "lang_code": "es", "pos": "verb", "forms": forms}]))
    assert result.forms == [("imprimir", "-ir+ís", "imprimís"), ("imprimir", "V;V.PTCP", "impreso")]


def wordnet(*entries):
    lemmas = (
        f'<LexicalEntry id="e{n}"><Lemma writtenForm="{w}" partOfSpeech="{p}"/></LexicalEntry>'
        for n, (w, p) in enumerate(entries)
    )
    return f'<LexicalResource><Lexicon id="t" language="en">{"".join(lemmas)}</Lexicon></LexicalResource>'


def test_a_wordnet_keeps_its_homographs_and_drops_its_adjective_marks(imported, save):
    entries = [("bass", "n"), ("bass", "a"), ("bass", "n"), ("asleep(p)", "a"), ("former(a)", "a")]
    assert imported("wn-lmf", save(wordnet(*entries))).homographs == [
        ("bass", 1),
        ("bass", 2),
        ("asleep", 1),
        ("former", 1),
    ]
    assert imported("omw", save("00000001-a\teng:lemma\tgalore(ip)\n")).words == [("en", "galore")]
    assert imported("omw", save("00000001-n\theb:lemma\t!בַּת\n")).words == [("he", "בת")]


def test_a_wordnet_with_an_entry_for_each_sense_has_no_homographs(imported, save):
    assert imported("wn-lmf", save(wordnet(*[("bank", "n")] * 30))).homographs == [("bank", 1)]


def test_a_transcription_is_not_filed_as_a_languages_spelling(imported, save):
    result = imported("cldf", save("ID,Language_ID,Form\n1,eng,wɔːtə\n2,eng,dɒg\n3,eng,hed\n4,deu,Hund\n5,deu,?\n"))
    assert result.words == [("en-fonipa", "wɔːtə"), ("en-fonipa", "dɒg"), ("en-fonipa", "hed"), ("de", "Hund")]


def test_a_lemma_is_not_invented_from_parts_that_do_not_join(imported, save):
    result = imported("morphemes", save("acedará\tacedo @@ar @@á\t110\ncantará\tcantar @@á\t100\n"), "es")
    assert (result.words, sum(result.left_out.values())) == ([("es", "cantar")], 1)


def test_numbers_that_may_be_ranks_or_counts_need_headings(imported, save):
    with pytest.raises(InputError, match="counts or ranks"):
        imported("frequencies", save("na 1\nya 2\nnadra 3000\n"), "sw")
    result = imported("frequencies", save("na,1\nya,2\nnadra,3000\n"), "sw", columns=("word", "rank"))
    assert [unit[-1] for unit in result.units] == [80, 77, 45]


@pytest.mark.parametrize(
    "name, content",
    [
        ("unimorph", b"bus\tbuses\tN;PL\ncaf\xe9\tcaf\xe9s\tN;PL\ncar\tcars\tN;PL\n"),
        ("table", b"word\ncaf\xe9\nbus\ncar\n"),
        ("table", b'word,gloss\n"open,x\nbus,y\ncar,z\n'),
        ("frequencies", b"bus 9\ncaf\xe9 5\ncar 3\n"),
        ("cldf", b'ID,Language_ID,Form\n1,eng,"a"b\n2,eng,bus\n3,eng,car\n'),
    ],
)
def test_a_line_that_cannot_be_read_stops_an_import_unless_it_may_be_skipped(imported, save, name, content):
    with pytest.raises(InputError, match=r"line 2: .*--skip-bad"):
        imported(name, save(content), "en")
    result = imported(name, save(content), "en", skip_bad=True)
    assert (result.words, result.refused) == ([("en", "bus"), ("en", "car")], [(2, "malformed")])
