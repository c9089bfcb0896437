import datetime

import openpyxl
import pytest

from lexicode.errors import InputError
from lexicode_registry.catalogue.facts import Omission
from lexicode_registry.importers import table
from lexicode_registry.importers.resource import Resource

CLEAN = 'word,pos,plural,gloss,zipf\nbus,noun,buses/busses,"big, red",4.5\ncafé,,,,\n'
WORDS = [
    ("lemma", "en", "bus", 1, [("buses", "N;PL"), ("busses", "N;PL")], "big, red", "", "", 4.5, ""),
    ("lemma", "en", "café", 1, [], "", "", "", None, ""),
]


def rows(path, language="en"):
    return [row[1:] for row in table.rows(Resource(path, language)) if not isinstance(row, Omission)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\nWords;;;;\n;;;;\nHEADWORD;Part of Speech;Plural form;Meaning;Zipf\n"
        "bus;N.;buses/busses;big, red;4,5\n;;;;\ncafé\n",
        "# my list\nZipf\t Lemma \tPOS\tN;PL\tDefinition\tNotes\n"
        "4.5\t bus\tnoun\tbuses, busses\tbig, red\tx\n\tcafé\t\t-\n",
        CLEAN.replace("café", CLEAN.split("\n")[0] + "\ncafé"),
        "```csv\n" + CLEAN.replace("4.5", "4.50E+00").replace("noun", "ｎｏｕｎ").replace(", ", ",\u00a0") + "```\n",
    ],
    ids=["clean", "windows", "old mac", "european excel", "tabs", "repeated headings", "pasted"],
)
def test_a_list_as_people_save_it_gives_the_same_words(save, content):
    assert rows(save(content)) == WORDS


@pytest.mark.parametrize("last", ["Total", "TOTAL:,,,,4.5", "Total: 2 words", "Grand total,2", ",,,Total,2"])
def test_a_total_is_no_word(save, last):
    *words, total = table.rows(Resource(save(CLEAN + last), "en"))
    assert ([row[1:] for row in words], total) == (WORDS, Omission(4, "a total"))


def test_the_word_total_is_one(save):
    found = rows(save("word,pos,zipf\ntotal,,5\nTotal,name,\nTotality,,2\n"))
    assert [word[2] for word in found] == ["total", "Total", "Totality"]


def test_a_column_that_is_not_known_is_named(save):
    resource = Resource(save("bus,a vehicle\n"), "en", columns=("word", "glos"))
    assert len(list(table.rows(resource))) == 1
    assert list(resource.remarks) == ["the column 'glos' is left out"]


def test_remarks_in_place_of_a_form_are_no_forms(save):
    found = rows(save("word,plural,zipf\nrice,uncountable,NA\nmilk,N/A,-\nnews,none,\nnona,none,\n"))
    assert [word[4] for word in found] == [[], [], [], [("none", "PL")]]


def test_every_sheet_of_a_workbook_is_read(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this list"])
    sheet = book.create_sheet("List")
    for row in (
        ["Word list"],
        [],
        ["Word", "POS", "Plural", "Gloss", "Zipf"],
        ["bus", "n", "buses/busses", "big, red", 4.5],
    ):
        sheet.append(row)
    for cell in "café", True, datetime.date(2020, 3, 1), "#NAME?":
        sheet.append([cell])
    book.save(tmp_path / "list.xlsx")
    found = rows(tmp_path / "list.xlsx")
    assert found[:2] == WORDS
    assert [code for code, _ in found[2:]] == ["markup"] * 3


def test_a_row_may_name_its_language_its_kind_and_one_form(imported, save):
    result = imported(
        "table",
        save(
            "language,lemma,form,features,kind,usage\nSinhala,පොත,පොත්,N;PL,,\ndeu,gehen,ging,,,common\n"
            "en,'-ize,,,,\nen,thank you,,,sentence,\n,orphan,,,,\nen,a,,,,,stray\nen,b,,,verb,\n"
        ),
    )
    assert [unit[:3] for unit in result.units] == [
        ("lemma", "si", "පොත"),
        ("lemma", "de", "gehen"),
        ("morpheme", "en", "-ize"),
        ("sentence", "en", "thank you"),
    ]
    assert result.forms == [("gehen", "-ehen+ing", "ging"), ("පොත", "N;PL", "පොත්")]
    assert result.notes == [("gehen", "usage", "common")]
    assert result.refused == [(6, "empty"), (7, "malformed"), (8, "bad-kind")]


def test_a_table_without_headings_is_read_only_where_its_columns_are_plain(imported, save):
    assert imported("table", save("පොත\tpotə\n"), "si").words == [("si", "පොත")]
    assert imported("table", save("book\tbuku\n"), "id", columns=("gloss", "word")).notes == [("buku", "gloss", "book")]
    with pytest.raises(InputError, match="--columns"):
        rows(save("Kata\tArti\nbuku\tbook\n"), "id")


def test_another_encoding_must_be_named(save):
    path = save(CLEAN.encode("utf-16"))
    with pytest.raises(InputError, match="--encoding"):
        rows(path)
    assert len(list(table.read(Resource(path, "en", "utf-16")))) == 2


@pytest.mark.parametrize(
    "content, name, language, message",
    [
        (CLEAN, "a.csv", None, "pass --language"),
        ('word\n"bus\ntram\n', "a.csv", "en", "line 2: .* quotation marks"),
        ('word,gloss\nbus,"big\ntram,small"\n', "a.csv", "en", "line 2: .* --quotes"),
        ("apple\nbus\nentry\nzoo\n", "a.csv", "en", "line 3: it is not clear whether this is the row of headings"),
        ("word,pos,POS\nbus,n,v\n", "a.csv", "en", "2 columns for the pos"),
        (CLEAN, "a.xlsx", "en", "not a whole .xlsx"),
        (CLEAN, "a.xls", "en", "save it as .xlsx or CSV"),
    ],
)
def test_a_list_that_cannot_be_read_names_the_cause(save, content, name, language, message):
    with pytest.raises(InputError, match=message):
        rows(save(content, name), language)


def test_the_languages_name_heads_its_words(save):
    for content in ("Yoruba,English\nilé,house\n", "No.;ENGLISH;yoruba\n1;house;ilé\n"):
        assert rows(save(content, "words.csv"), "yo") == [("lemma", "yo", "ilé", 1, [], "house", "", "", None, "")]
    assert [row[2] for row in rows(save("සිංහල,Sinhala\nපොත,book\n", "words.csv"), "si")] == ["සිංහල", "පොත"]


def test_a_garbled_gloss_is_refused(imported, save):
    found = imported("table", save("word,gloss\nkahawa,cafÃ©\nchai,th\ufffd\nmaji,água\n", "a.csv"), "sw")
    assert found.refused == [(2, "bad-character"), (3, "bad-character")] and found.words == [("sw", "maji")]
