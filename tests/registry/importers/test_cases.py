"""Small files that were once misread, each of which stands for a kind of fault."""

import subprocess
import sys
from pathlib import Path

import pytest

CASES = Path(__file__).with_name("cases")


@pytest.mark.parametrize(
    "name, file, language, words",
    [
        ("conllu", "ud-ko.conllu", "ko", ["고양이"]),
        ("conllu", "ud-nl.conllu", "nl", ["fietsbel"]),
        ("omw", "omw-gap.tab", None, []),
        ("wiktextract", "wikt-han.jsonl", None, ["山", "山水"]),
        ("cldf", "cldf-mis", "mis-x-aaaa1234", ["tama"]),
        ("cldf", "cldf-null", None, ["maji"]),
        ("cldf", "cldf-headless", None, ["maji"]),
        ("cldf", "cldf-zip", None, ["maji"]),
        ("morphemes", "seg-es.tsv", "es", ["cantar", "mirar"]),
        ("frequencies", "grc.freq", "grc", ["λόγος", "θάλασσα"]),
        ("table", "heading-again.csv", "en", ["zapple", "zbook", "definition", "term", "zzebra"]),
        ("table", "not-applicable.csv", "sw", ["mchele"]),
    ],
)
def test_a_file_gives_just_its_words(imported, name, file, language, words):
    result = imported(name, CASES / file, language)
    assert ([text for _, text in result.words], result.refused, result.report.rows.suspect) == (words, [], 0)
    assert name != "table" or not result.forms


@pytest.mark.parametrize(
    "name, file, language, forms",
    [
        ("conllu", "ud-eu.conllu", "eu", {"etxea": "N;ABS;SG", "dator": "V;IND;ABS(3,SG)"}),
        ("conllu", "ud-cy.conllu", "cy", {"ci": "N;SG", "gath": "N;SG;LGSPEC_MUTATION_SM"}),
        ("unimorph", "um-eus.tsv", "eu", {"nator": "V;IND;PRS;LGSPEC_ARGABS1;LGSPEC_ARGABSSG"}),
        ("unimorph", "um-layer.tsv", "tr", {"evlersin": "N;PRS;NOM(2,SG);PL", "evsiniz": "N;PRS;NOM(2,PL);SG"}),
    ],
)
def test_a_languages_own_features_cost_no_word_and_merge_no_cells(imported, name, file, language, forms):
    assert {text: bundle for _, bundle, text in imported(name, CASES / file, language).forms} == forms


def test_wiktionarys_codes_are_mapped_or_refused_by_name(imported):
    result = imported("wiktextract", CASES / "wikt-codes.jsonl")
    assert result.words == [("sr", "кућа")]
    assert [refusal.message.split()[0] for refusal in result.report.refusals] == ["'gem-pro'", "'sla-pro'", "'roa-opt'"]


def test_wiktionarys_marks_are_dropped_and_its_syncretisms_split(imported):
    result = imported("wiktextract", CASES / "wikt-marks.jsonl")
    assert [text for _, text in result.words] == ["rosa", "amo", "lachen", "chanter"]
    assert {text for _, _, text in result.forms} == {"rosarum", "amat", "lacht", "chante"}
    cells = {bundle for _, bundle, text in result.forms if text == "chante"}
    assert cells == {f"V;{mood};PRS;{person};SG" for mood in ("IND", "SBJV") for person in "13"}


def test_an_extension_adds_to_a_wordnet_that_was_imported_before(imported):
    result = imported("wn-lmf", CASES / "lmf-ext.xml", after=CASES / "lmf-base.xml")
    assert (result.forms, result.refused) == ([("zorple", "-+n", "zorplen")], [])
    assert result.links == [("zarple", 1, "i35545"), ("zarple", 2, "zorple"), ("zorple", 1, "zorple")]


def test_a_synset_may_list_its_members_by_their_entries(imported):
    assert imported("wn-lmf", CASES / "lmf-order.xml").links == [("rarer", 2, "usual"), ("usual", 1, "usual")]


@pytest.mark.parametrize("file", ["ranked.freq", "ranks.csv"])
def test_ranks_are_neither_words_nor_counts(imported, file):
    units = imported("frequencies", CASES / file, "sw").units
    bands = [zipf for *_, zipf in units]
    assert (units[0][2], len(units)) == ("na", 3)
    assert bands[0] > bands[1] > bands[2]


def test_markup_is_cleaned_with_a_note_or_refused(imported):
    result = imported("table", CASES / "marked-up.csv", "en")
    assert [text for _, text in result.words] == ["zolp", "zelp", "zalp", "zilp"]
    assert [notice.line for notice in result.report.noticed("cleaned")] == [2, 3, 4, 5]
    assert result.refused == [(6, "markup"), (7, "markup")]


def test_no_reader_depends_on_icu():
    program = "import sys; sys.modules['icu'] = None; import lexicode_registry.importers.importing"
    subprocess.run([sys.executable, "-c", program], check=True)
