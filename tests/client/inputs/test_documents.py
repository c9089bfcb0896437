import bz2
import codecs
import datetime
import gzip
import json
import lzma

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lexicode.errors import InputError
from lexicode.inputs import documents, storage, textio
from lexicode.inputs.documents import BadRecords, InputOptions, read_texts

TEXTS = ["The bus, at last", "Học sinh; giỏi", 'ශ්\u200dරී "quoted"\u2028on']
JSON_LINES = "".join(json.dumps({"id": 1, "text": text}, ensure_ascii=False) + "\n" for text in TEXTS)
QUOTED = ['"' + text.replace('"', '""') + '"' for text in TEXTS]


def read(tmp_path, name, content, **reading):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_texts([tmp_path / name], InputOptions(**reading)))


@pytest.fixture(params=[5, 1 << 20], autouse=True)
def any_block_size(request, monkeypatch):
    monkeypatch.setattr(textio, "BLOCK", request.param)


@pytest.mark.parametrize(
    ("name", "content", "reading"),
    [
        ("a.txt", "\n".join(TEXTS), {"documents": "line"}),
        ("a.TXT", "\ufeff" + "\r\n\r\n \r\n".join(TEXTS) + "\r\n", {"documents": "line"}),
        ("a.txt", "\n\n" + "\r\n \r\n\r\n".join(TEXTS) + "\n\n", {"documents": "paragraph"}),
        ("a.txt", "\r\n".join(TEXTS).encode("utf-16"), {"documents": "line", "encoding": "utf-16"}),
        ("a.txt", "\r".join(TEXTS), {"documents": "line"}),
        ("a.csv", "id, text\n" + "".join(f"1, {text}\n" for text in QUOTED), {}),
        ("a.jsonl", JSON_LINES, {}),
        ("a.JSONL", "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n").replace('"text"', '"Text"'), {}),
        ("a.data", JSON_LINES.replace('"text"', '"body"').rstrip(), {"format": "jsonl", "field": "body"}),
        ("a.json.gz", gzip.compress(JSON_LINES.encode()), {}),
        ("a.jsonl.bz2", bz2.compress(JSON_LINES.encode()), {}),
        ("a.jsonl.xz", lzma.compress(JSON_LINES.encode()), {}),
        ("a.jsonl.zst", pa.compress(JSON_LINES.encode(), "zstd", asbytes=True), {}),
        ("a.csv", "id,text\n" + "".join(f"1,{text}\n" for text in QUOTED), {}),
        ("a.csv", "\ufeffText;\r\n;\r\nID; TEXT \r\n" + "".join(f"1;{text}\r\n;\r\n" for text in QUOTED), {}),
        ("a.csv", "Text\nid,text\n" + "".join(f"1,{text}\nid,text\n" for text in QUOTED), {}),
        ("a.csv", "sep=|\nid|text\n" + "".join(f"1|{text}\n" for text in TEXTS), {}),
        ("a.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in TEXTS), {}),
        ("a.tsv", "text\tid\r" + "".join(f"{text}\t1\r" for text in QUOTED), {}),
    ],
)
def test_files_as_people_save_them_give_the_same_documents(tmp_path, name, content, reading):
    assert read(tmp_path, name, content, **reading) == TEXTS


@pytest.mark.parametrize(
    ("content", "text"),
    [("id;text\n1;Images, text, sound\n", "Images, text, sound"), ('id,text\n1,"A\nb, text, c"\n', "A\nb, text, c")],
)
def test_a_document_is_not_taken_for_the_headings(tmp_path, content, text):
    assert read(tmp_path, "a.csv", content) == [text]


@pytest.mark.parametrize("protocol", ["", "file://"])
@pytest.mark.parametrize("pattern", ["", "/*.txt"])
def test_a_hidden_folder_that_is_named_is_read_without_its_hidden_files(tmp_path, protocol, pattern):
    (tmp_path / ".cache").mkdir()
    for name in ("a.txt", ".b.txt"):
        (tmp_path / ".cache" / name).write_text(name)
    assert list(read_texts([f"{protocol}{tmp_path}/.cache{pattern}"])) == ["a.txt"]


def test_a_links_query_does_not_hide_its_format():
    link = "https://example.org/a.jsonl.gz?download=true"
    assert InputOptions().format_of(link) == "jsonl" and storage.is_compressed(link)


def test_parquet_is_read_by_its_column(tmp_path):
    pq.write_table(pa.table({"n": [1, 2, 3], "Text": TEXTS}), tmp_path / "a.parquet", row_group_size=2)
    assert list(read_texts([tmp_path])) == TEXTS
    with pytest.raises(InputError, match=r"a.parquet, row 1: 'n' is int"):
        list(read_texts([tmp_path], InputOptions(field="n")))


def test_a_whole_file_is_kept_exactly_but_for_its_byte_order_mark(tmp_path):
    text = "one\r\n\n\n two \ufeff\n\0three"
    assert "".join(read(tmp_path, "a.txt", codecs.BOM_UTF8 + text.encode())) == text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"one\ntwo\ncaf\xe9\n", r"a.txt, line 3: not utf-8 at byte offset 11; .* --encoding"),
        ("a.txt", "one".encode("utf-16"), "--encoding utf-16"),
        ("a.jsonl", JSON_LINES + '\n{"text": "cut', "a.jsonl, line 5: not JSON"),
        ("a.jsonl", JSON_LINES + "[" * 5000, "line 4: not JSON"),
        ("a.jsonl", '{"body": "x"}', r"line 1: no field 'text' among \['body'\]; .* --field"),
        ("a.jsonl", '{"text": null}', "line 1: 'text' is null"),
        ("a.json", '[{"text": "x"}]', "line 1: not a JSON object"),
        ("a.csv", "id,body\n1,x\n", "no column headed 'text'"),
        ("a.csv", "id,text\n1,x\n2,y,z\n", "line 3: its cells do not fit"),
        ("a.csv", 'id,text\n1,"x\n2,y\n', "line 2: .* quotation marks"),
        ("a.txt.gz", gzip.compress(b"one\n" * 99, mtime=0)[:-9], "cannot read .*a.txt.gz"),
        ("a.txt.xz", b"plain text, not packed", "cannot read .*a.txt.xz"),
        ("a.parquet", b"plain text, not Parquet", "as Parquet"),
        ("a.xlsx", b"PK", "not a whole .xlsx"),
        ("a.xls", b"PK", "save it as"),
        ("a.csv", "id,text\n1,Dear Sam,\n", "line 2: its cells do not fit"),
        ("a.csv", "text,text\na,b\n", "2 columns headed 'text'"),
        ("a.csv", "text\nab\n".encode("utf-16"), "--encoding utf-16"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def test_a_record_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_RECORD_BYTES", 50)
    with pytest.raises(InputError, match="limit of 50 bytes"):
        read(tmp_path, "a.txt", "short\n" + "x" * 99)


UNQUOTED = 'id\ttext\n1\t"It was late.\n2\tWe left.\n3\tThe end."\n4\t"Stop!"\n'


@pytest.mark.parametrize(
    ("name", "content", "reading", "texts"),
    [
        ("pandas.tsv", "\ttext\n0\tFirst doc\n1\tHello, world\n2\ttext\n", {}, ["First doc", "Hello, world", "text"]),
        ("one-column.tsv", "text\nDear Sam,\nBye\n", {}, ["Dear Sam,", "Bye"]),
        (
            "one-column.csv",
            'text\nDear Sam,\n"a\nb"\nArt, text, sound\n',
            {},
            ["Dear Sam,", "a\nb", "Art, text, sound"],
        ),
        ("unquoted.tsv", UNQUOTED, {"quotes": "literal"}, ['"It was late.', "We left.", 'The end."', '"Stop!"']),
        ("unquoted.tsv", UNQUOTED, {"quotes": "csv"}, ["It was late.\n2\tWe left.\n3\tThe end.", "Stop!"]),
        ("a.tsv", 'id\ttext\n1\t"Stop!"\n2\t"No," I said\n', {}, ['"Stop!"', '"No," I said']),
        ("a.tsv", 'id\ttext\n1\t"a\nb"\n', {}, ["a\nb"]),
    ],
)
def test_each_rows_text_is_exact(tmp_path, name, content, reading, texts):
    assert read(tmp_path, name, content, **reading) == texts


@pytest.mark.parametrize("content", [UNQUOTED, 'id\ttext\n1\t"Stop!"\n', 'text\n"a\nb"\n'])
def test_quotation_marks_that_can_be_read_two_ways_need_an_option(tmp_path, content):
    with pytest.raises(InputError, match=r"line 2: .* --quotes csv or --quotes literal"):
        read(tmp_path, "a.tsv", content)


def test_a_workbook_is_read_by_its_column(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Our texts"], [], ["n", "Text"], *enumerate(TEXTS), [9, datetime.date(2020, 3, 1)]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    bad = BadRecords(skip=True)
    assert (list(read_texts([tmp_path], bad=bad)), bad.skipped) == (TEXTS, 1)


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.csv", b'id,text\n1,a\n2,"open\n3,b\n', "utf-8"),
        ("a.csv", b'id,text\n1,a\n2,"x"y\n3,b\n', "utf-8"),
        ("a.csv", b"id,text\n1,a\n2,caf\xe9\n3,b\n", "utf-8"),
        ("a.csv", b"id,text\n1,a\n2," + b"x" * 200 + b"\n3,b\n", "utf-8"),
        ("a.csv", b"id,text\n1,a\n2\n3,b\n", "utf-8"),
        ("a.txt", b"a\n\n\x81\nb\n", "cp1252"),
        ("a.txt", b"a\n\n" + b"x" * 200 + b"\nb\n", "utf-8"),
        ("a.jsonl", b'{"text": "a"}\n\n{"text": "' + b"x" * 200 + b'"}\n{"text": "b"}\n', "utf-8"),
    ],
)
def test_every_kind_of_bad_record_can_be_skipped(tmp_path, monkeypatch, caplog, name, content, encoding):
    monkeypatch.setattr(textio, "BLOCK", 7)
    monkeypatch.setattr(textio, "MAX_LINE", 50)
    monkeypatch.setattr(documents, "MAX_RECORD_BYTES", 50)
    (tmp_path / name).write_bytes(content)
    bad = BadRecords(skip=True)
    assert list(read_texts([tmp_path], InputOptions("line", encoding=encoding), bad)) == ["a", "b"]
    assert bad.skipped == 1
    assert f"{name}, line 3: " in caplog.text


def test_a_parquet_text_that_is_not_utf8_is_one_bad_row(tmp_path):
    pq.write_table(pa.table({"text": pa.array([b"a", b"\xff", b"b"]).view(pa.string())}), tmp_path / "a.parquet")
    bad = BadRecords(skip=True)
    assert (list(read_texts([tmp_path], bad=bad)), bad.skipped) == (["a", "b"], 1)


def test_quotation_marks_that_never_close_are_refused_quickly(tmp_path):
    with pytest.raises(InputError, match="never closed"):
        (tmp_path / "a.csv").write_text("id,text\n" + 'a","\n' * 500)
        list(read_texts([tmp_path], bad=BadRecords(skip=True)))


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.csv"])
@pytest.mark.parametrize(
    ("saved", "given", "cause"),
    [("utf-16-le", "utf-8", "UTF-16"), ("utf-16-be", "utf-8", "UTF-16"), ("utf-8-sig", "cp1252", "byte-order mark")],
)
def test_a_file_that_shows_another_encoding_is_refused(tmp_path, name, saved, given, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, name, "text\nLe thé\n".encode(saved), encoding=given)


@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_any_line_end_divides_records_and_counts_lines(tmp_path, monkeypatch, end):
    monkeypatch.setattr(documents, "MAX_RECORD_BYTES", 200)
    assert read(tmp_path, "a.jsonl", JSON_LINES.replace("\n", end) * 9) == TEXTS * 9
    assert read(tmp_path, "a.txt", f"one{end}two{end}{end}" * 90, documents="paragraph") == ["one\ntwo"] * 90
    with pytest.raises(InputError, match="line 91"):
        read(tmp_path, "a.txt", f"one{end}".encode() * 90 + b"\xff", documents="line")


def test_a_folders_readme_is_no_document_and_a_stray_copy_is_refused(tmp_path):
    (tmp_path / "train.jsonl").write_text(JSON_LINES)
    (tmp_path / "README.md").write_text("About this data")
    with pytest.warns(UserWarning, match=r"left out .*README\.md"):
        assert list(read_texts([tmp_path])) == TEXTS
    (tmp_path / "page.md").write_text("A page")
    assert list(read_texts([tmp_path]))[:2] == ["About this data", "A page"]
    (tmp_path / "train.jsonl.1").write_text(JSON_LINES)
    with pytest.raises(InputError, match=r"\.1 after \.jsonl"):
        list(read_texts([tmp_path]))
