import openpyxl
import pytest

from lexicode.inputs.documents import InputOptions
from lexicode.inputs.wordlists import listed_words

WORDS = [("kitabu", "sw"), ("term", "en")]


def listed(path):
    return [(word.text, word.language) if not word.fault else word.line for word in listed_words(path, InputOptions())]


@pytest.mark.parametrize(
    "content",
    [
        "word,language\nkitabu,sw\nterm,en\n",
        "\ufeffOur words\r\n\r\nLang;Headword\r\nsw; kitabu\r\n;\r\nLang;Headword\r\nen;term\r\nTotal;2\r\n",
        "```\nLemma\tLanguage code\n# checked\nkitabu\tsw\nterm\ten\n```\n",
    ],
)
def test_a_list_has_the_headings_that_a_registry_reads(tmp_path, content):
    (tmp_path / "words.csv").write_bytes(content.encode())
    assert listed(tmp_path / "words.csv") == WORDS


def test_a_workbook_is_a_list_too(tmp_path):
    book = openpyxl.Workbook()
    for row in [("Word", "Language"), *WORDS, (True, "en")]:
        book.active.append(row)
    book.save(tmp_path / "words.xlsx")
    assert listed(tmp_path / "words.xlsx") == [*WORDS, 4]


def test_plain_text_is_one_word_a_line_and_a_bad_line_is_only_itself(tmp_path):
    (tmp_path / "words.txt").write_bytes(b"word\n\na, b\ncaf\xe9\nbus")
    assert listed(tmp_path / "words.txt") == [("word", ""), ("a, b", ""), 4, ("bus", "")]
