"""What a released Lexicode stored must open, and give the same tokens, in this one."""

import json
import lzma
from pathlib import Path

import pytest

import lexicode
from lexicode.compiler import compile_table
from lexicode.formats.release import Release
from lexicode.formats.versions import ENCODERS
from tests.frozen.vectors import IN_LANGUAGES, answers

VERSIONS = sorted(Path(__file__).parent.glob("encoder-*"))
TABLES = [table for folder in VERSIONS for table in sorted(folder.glob("*.lxc.xz"))]


def check(tok, vector):
    text = "".join(map(chr, vector["text"]))
    encoding = tok.encode(text, vector["language"])
    assert (encoding.ids.tolist(), encoding.modifiers.tolist()) == (vector["ids"], vector["modifiers"])
    assert tok.decode(vector["ids"], vector["modifiers"]) == text


def test_every_encoder_version_has_fixtures():
    assert {f"encoder-{version}" for version in ENCODERS} == {table.parent.name for table in TABLES}


@pytest.fixture(params=TABLES, ids=lambda table: f"{table.parent.name}/{table.name}")
def stored(request, tmp_path):
    (tmp_path / "table.lxc").write_bytes(lzma.decompress(request.param.read_bytes()))
    return request.param, tmp_path / "table.lxc"


@pytest.mark.parametrize("backend", ["native", "avx2", "portable", "python"])
def test_a_stored_table_gives_its_tokens(stored, backend):
    packed, path = stored
    tok = lexicode.Tokenizer(path, backend)
    tok.verify()
    vectors = [json.loads(line) for line in (packed.parent / "vectors.jsonl").read_text().splitlines()]
    own = [vector for vector in vectors if vector["table"] == packed.name]
    assert own
    for vector in own:
        check(tok, vector)


def test_a_stored_release_compiles_to_the_same_digest(stored, tmp_path):
    packed, path = stored
    tok, release = lexicode.Tokenizer(path), Release(packed.parent / "release.zip")
    release.verify()
    assert compile_table(release, tok.profile, tmp_path / "again.lxc") == tok.digest


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("encoder-*/bundled*.json")), ids=lambda path: path.parent.name
)
def test_a_bundled_release_and_its_default_table_never_change(path):
    expected = json.loads(path.read_text())
    tok = lexicode.load(release=expected.get("version", "1.0.0"))
    assert (tok.metadata["release_digest"], tok.digest) == (expected["release"], expected["table"])
    for vector in expected["vectors"]:
        check(tok, vector)
    for (text, language), terms in zip(IN_LANGUAGES, expected.get("terms", ()), strict=False):
        assert lexicode.dictionary(release=expected["version"]).terms(text, language) == terms


def test_a_stored_dictionary_and_its_release_give_the_same_answers(tmp_path):
    folder = Path(__file__).with_name("dictionary-1")
    (tmp_path / "words.lxd").write_bytes(lzma.decompress((folder / "words.lxd.xz").read_bytes()))
    expected = json.loads((folder / "answers.json").read_text())
    assert answers(lexicode.dictionary(tmp_path / "words.lxd")) == expected
    assert answers(lexicode.dictionary(release=folder.with_name("encoder-2") / "release.zip")) == expected
