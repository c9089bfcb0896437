import gzip
import json
import pickle
import subprocess
import sys

import fsspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lexicode.corpus import Corpus, encode_corpus, worker
from lexicode.errors import InputError, MismatchError
from lexicode.inputs import storage, textio

LINES = [f"The bus {number} went by. Học sinh {chr(0x13000 + number)} die" for number in range(200)]
RECORDS = [json.dumps({"text": line}) + "\n" for line in LINES]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch, tmp_path):
    monkeypatch.setattr(textio, "BLOCK", 512)
    monkeypatch.chdir(tmp_path)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def decoded(tokenizer, folder):
    return [tokenizer.decode(*document) for document in Corpus(folder, tokenizer)]


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.jsonl.gz", "a.parquet"])
def test_documents_come_back_in_order_from_many_shards(tiny, tmp_path, name):
    (tmp_path / "a.txt").write_text("\n".join(LINES))
    (tmp_path / "a.jsonl").write_text("".join(RECORDS))
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress("".join(RECORDS).encode()))
    pq.write_table(pa.table({"text": LINES}), tmp_path / "a.parquet", row_group_size=30)
    manifest = encode_corpus(tiny(), [name], "out", documents="line", shard_bytes=2000)
    assert len(manifest["shards"]) > 2
    assert manifest["pin"]["release_digest"] == tiny().metadata["release_digest"]
    assert decoded(tiny(), "out") == LINES


def test_a_file_cut_into_shards_is_one_document_with_the_tokens_of_the_whole(tiny, tmp_path):
    text = "".join(line + "\n" * (1 + number % 3) for number, line in enumerate(LINES))
    (tmp_path / "a.txt").write_text(text)
    (tmp_path / "b.txt").write_text("bus")
    encode_corpus(tiny(), ["a.txt", "b.txt"], "out", shard_bytes=1000, prefix="BOS")
    corpus, whole = pickle.loads(pickle.dumps(Corpus("out"))), tiny().encode(text)
    ids, modifiers = corpus[0]
    assert (len(corpus), corpus.tokens) == (2, len(whole) + 3)
    assert ids[0] == corpus[-1][0][0] == tiny().controls["BOS"]
    assert np.array_equal(ids[1:], whole.ids) and np.array_equal(modifiers[1:], whole.modifiers)
    assert np.array_equal(corpus.window(301, 1501)[1], whole.modifiers[300:1500])
    for outside in (lambda: corpus[2], lambda: corpus[:1], lambda: corpus.window(0, corpus.tokens + 1)):
        with pytest.raises(InputError):
            outside()


def test_an_empty_text_is_still_a_document(tiny, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": ""}\n{"text": "bus"}\n{"text": ""}\n')
    encode_corpus(tiny(), ["a.jsonl"], "out")
    assert decoded(tiny(), "out") == ["", "bus", ""]


def test_another_table_is_refused_with_both_digests(tiny, tmp_path):
    (tmp_path / "a.txt").write_text("bus")
    encode_corpus(tiny(), ["a.txt"], "out")
    other = tiny(languages=("en",))
    for use in (lambda: Corpus("out", other), lambda: encode_corpus(other, ["a.txt"], "out")):
        with pytest.raises(MismatchError, match=f"{tiny().digest}.*{other.digest}"):
            use()


def test_a_folder_with_something_else_in_it_is_left_alone(tiny, tmp_path):
    (tmp_path / "a.txt").write_text("bus\nbus")
    manifest = encode_corpus(tiny(), ["a.txt"], "out")
    before = files(tmp_path / "out")
    assert encode_corpus(tiny(), ["a.txt"], "out") == manifest
    with pytest.raises(InputError, match="other files or options"):
        encode_corpus(tiny(), ["a.txt"], "out", documents="line")
    assert files(tmp_path / "out") == before
    (tmp_path / "out" / "corpus.json").unlink()
    with pytest.raises(InputError, match="holds other files"):
        encode_corpus(tiny(), ["a.txt"], "out")


@pytest.mark.parametrize("folder", ["in", "file://{}/in"])
def test_the_output_may_lie_in_a_folder_of_the_input(tiny, tmp_path, folder):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text("bus")
    inputs = [folder.format(tmp_path)]
    assert encode_corpus(tiny(), inputs, "in/out") == encode_corpus(tiny(), inputs, "in/out")
    with pytest.raises(InputError, match="no input outside"):
        encode_corpus(tiny(), inputs, "in")


@pytest.mark.parametrize(
    ("name", "old", "new"), [("00000-0000.lxs", b"LXS", b"LX"), ("corpus.json", b'"tokens"', b'"tokenz"')]
)
def test_running_again_mends_a_damaged_corpus(tiny, tmp_path, name, old, new):
    (tmp_path / "a.txt").write_text("bus")
    encode_corpus(tiny(), ["a.txt"], "out")
    whole = files(tmp_path / "out")
    (tmp_path / "out" / name).write_bytes(whole[name].replace(old, new))
    encode_corpus(tiny(), ["a.txt"], "out")
    assert files(tmp_path / "out") == whole


def test_a_bad_record_stops_the_job_unless_skipping_was_asked_for(tiny, tmp_path, caplog):
    (tmp_path / "a.jsonl").write_bytes("".join(RECORDS[:150]).encode() + b"\xff\n{\n" + "".join(RECORDS[150:]).encode())
    with pytest.raises(InputError, match=r"a.jsonl, line 151: not utf-8 .* --skip-bad"):
        encode_corpus(tiny(), ["a.jsonl"], "out", shard_bytes=2000)
    assert not (tmp_path / "out" / "corpus.json").exists()
    assert encode_corpus(tiny(), ["a.jsonl"], "out", shard_bytes=2000, skip_bad=True)["skipped"] == 2
    assert "a.jsonl, line 152: not JSON" in caplog.text
    assert decoded(tiny(), "out") == LINES


def test_mended_input_leaves_nothing_of_the_first_attempt(tiny, tmp_path):
    (tmp_path / "a.jsonl").write_text("".join(RECORDS) + "{")
    with pytest.raises(InputError, match="line 201"):
        encode_corpus(tiny(), ["a.jsonl"], "out", shard_bytes=2000)
    (tmp_path / "a.jsonl").write_text("".join(RECORDS[100:]))
    for folder in ("out", "fresh"):
        encode_corpus(tiny(), ["a.jsonl"], folder, shard_bytes=2000)
    assert files(tmp_path / "out") == files(tmp_path / "fresh")


def test_windows_line_ends_that_are_kept_are_mentioned(tiny, tmp_path, caplog):
    (tmp_path / "a.txt").write_bytes(b"bus\r\nbus\r\n")
    encode_corpus(tiny(), ["a.txt"], "out")
    assert "CR LF" in caplog.text and decoded(tiny(), "out") == ["bus\r\nbus\r\n"]


KILLED_AT_THE_FOURTH_SHARD = """
import itertools, os, sys, lexicode, lexicode.inputs.textio
from lexicode.corpus import encode_corpus, shard
lexicode.inputs.textio.BLOCK, write, shards = 512, shard.ShardWriter.write, itertools.count(1)
shard.ShardWriter.write = lambda *a: (write(*a), next(shards) == 4 and os.kill(os.getpid(), 9))[0]
encode_corpus(lexicode.load(sys.argv[1]), [sys.argv[2]], "out", shard_bytes=2000, threads=1)
"""


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz"])
def test_after_a_kill_only_the_rest_is_encoded_and_the_output_is_identical(tiny, tmp_path, monkeypatch, name):
    content = "".join(RECORDS).encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    whole = encode_corpus(tiny(), [name], "whole", shard_bytes=2000)
    assert subprocess.call([sys.executable, "-c", KILLED_AT_THE_FOURTH_SHARD, tiny().path, name]) == -9
    kept, _, torn = whole["shards"][:3]
    (tmp_path / "out" / torn["name"]).write_bytes(b"as after a power cut")
    again, encode = [], worker._encode
    monkeypatch.setattr(worker, "_encode", lambda batch, *rest: (again.extend(batch.texts), encode(batch, *rest)))
    encode_corpus(tiny(), [name], "out", shard_bytes=2000)
    assert len(again) == len(LINES) - kept["documents"] - whole["shards"][1]["documents"]
    assert files(tmp_path / "out") == files(tmp_path / "whole")


def test_readers_of_one_file_in_memory_each_keep_their_place():
    fsspec.filesystem("memory").pipe("/shared.txt", b"abcd")
    with storage.opened("memory://shared.txt") as (first, _), storage.opened("memory://shared.txt") as (second, _):
        assert (first.read(2), second.read(3), first.read()) == (b"ab", b"abc", b"cd")


def test_input_and_output_may_be_fsspec_urls(tiny, tmp_path):
    memory = fsspec.filesystem("memory")
    memory.pipe(
        {"/corpus/in/b.jsonl": "".join(RECORDS[50:]).encode(), "/corpus/in/a.jsonl": "".join(RECORDS[:50]).encode()}
    )
    encode_corpus(tiny(), ["memory://corpus/in"], "memory://corpus/out", shard_bytes=2000)
    memory.get("/corpus/out/", "copy/", recursive=True)
    memory.rm("/corpus", recursive=True)
    assert decoded(tiny(), "copy") == LINES


def test_a_corpus_opens_the_table_that_it_was_encoded_with(command, project):
    (project / "a.txt").write_text(LINES[0])
    command("pin", "--size", "900")
    command("corpus", "a.txt", "-o", "out")
    command("pin", "--size", "1000", "--attach")
    corpus = Corpus("out")
    assert corpus.tokenizer().decode(*corpus[0]) == LINES[0]
