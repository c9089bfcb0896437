import bz2
import codecs
import gzip
import json
import lzma

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lexicode.errors import InputError
from lexicode.inputs import documents, storage, textio
from lexicode.inputs.documents import Reading, read_texts

TEXTS = ["The bus, at last", "Học sinh; giỏi", 'ශ්\u200dරී "quoted"\u2028on']
JSON_LINES = "".join(json.dumps({"id": 1, "text": text}, ensure_ascii=False) + "\n" for text in TEXTS)
QUOTED = ['"' + text.replace('"', '""') + '"' for text in TEXTS]


def read(tmp_path, name, content, **reading):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_texts([tmp_path / name], Reading(**reading)))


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
    assert Reading().format_of(link) == "jsonl" and storage.is_compressed(link)


def test_parquet_is_read_by_its_column(tmp_path):
    pq.write_table(pa.table({"n": [1, 2, 3], "Text": TEXTS}), tmp_path / "a.parquet", row_group_size=2)
    assert list(read_texts([tmp_path])) == TEXTS
    with pytest.raises(InputError, match=r"a.parquet, row 1: 'n' is int"):
        list(read_texts([tmp_path], Reading(field="n")))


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
        ("a.xlsx", b"PK", "save it as"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def test_a_record_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_RECORD_BYTES", 50)
    with pytest.raises(InputError, match="limit of 50 bytes"):
        read(tmp_path, "a.txt", "short\n" + "x" * 99)
