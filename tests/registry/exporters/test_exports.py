import gzip
import json

import pytest
import wn
from sqlalchemy import text

from lexicode.errors import InputError
from lexicode.formats.records import Source
from lexicode_registry.catalogue import facts as f
from lexicode_registry.catalogue.writer import write
from lexicode_registry.exporters import FORMATS
from lexicode_registry.importers.importing import read
from lexicode_registry.importers.resource import Resource

SOURCE = Source("test", "CC0-1.0", "lexicon", 'Written <for> "the" tests', "")
DOG, PET, PLAIN = f.word("en", "dog"), f.OutsideId("wn30", "02084071-n"), f.OutsideId("test", "1")
FACTS = [
    f.Form(DOG, "N;PL", "dogs"),
    f.Form(DOG, "V;PST", "dogged"),
    f.Form(DOG, "-+gy", "doggy"),
    f.Concept(PET, "dog"),
    f.Identifier(PET, "cili", "i46360"),
    f.Note(PET, "gloss", "barks & <bites>"),
    f.Sense(DOG, PET, 2),
    f.Sense(f.word("en", "guard dog"), PET, 1),
    f.Sense(f.word("si", "බල්ලා"), PET),
    f.Concept(PLAIN, "research"),
    f.Sense(f.word("en", "R&D"), PLAIN),
    f.Form(f.word("en", "dogg"), "N;PL", "doggs"),
    f.Deprecation(f.word("en", "dogg"), [DOG]),
]


@pytest.fixture
def connection(registry):
    with registry.writing() as connection:
        write(connection, [SOURCE, *FACTS], "test")
        yield connection


def test_unimorph_holds_the_forms_that_have_features(connection, tmp_path):
    assert FORMATS["unimorph"](connection, tmp_path / "eng.gz", "eng", None) == 2
    assert gzip.decompress((tmp_path / "eng.gz").read_bytes()) == b"dog\tdogs\tN;PL\ndog\tdogged\tV;PST\n"


def test_an_earlier_epoch_is_exported_as_it_was(connection, tmp_path):
    connection.execute(text("UPDATE state SET draft = 2"))
    write(connection, [f.Form(DOG, "V;PRS;3;SG", "dogs")], "test")
    assert [FORMATS["unimorph"](connection, tmp_path / "eng", "en", epoch) for epoch in (1, None)] == [2, 3]


def test_the_wn_library_loads_the_wordnet(connection, tmp_path, monkeypatch):
    FORMATS["wn-lmf"](connection, tmp_path / "wn.xml", None, None)
    monkeypatch.setattr(wn.config, "data_directory", tmp_path)
    wn.add(tmp_path / "wn.xml", progress_handler=None)
    (synset,) = wn.synsets("dogs", pos="n", lang="en")
    assert (synset.lemmas(), synset.definition()) == (["guard dog", "dog"], "barks & <bites>")
    assert synset.translate(lang="si")[0].lemmas() == ["බල්ලා"]


@pytest.mark.parametrize("name", ["unimorph", "wn-lmf"])
def test_importing_an_export_adds_nothing(connection, tmp_path, name):
    FORMATS[name](connection, tmp_path / "out", "en", None)
    report = write(connection, read(name, Resource(tmp_path / "out", "en")), "test")
    assert (report.added, report.refusals) == ({}, [])
    assert report.matched["forms"] >= 2


def test_json_lines_hold_the_sources_and_every_fact(connection, tmp_path):
    FORMATS["jsonl"](connection, tmp_path / "all.jsonl", None, None)
    source, dog, *others = map(json.loads, (tmp_path / "all.jsonl").read_text("utf-8").splitlines())
    assert source == {"type": "source", **SOURCE._asdict()}
    assert [form["text"] for form in dog["forms"]] == ["doggy", "dogs", "dogged"]
    (concept,) = (unit for unit in others if unit["id"] == dog["links"][0]["target"])
    assert concept["notes"] == [{"field": "gloss", "text": "barks & <bites>", "source": "test"}]


@pytest.mark.parametrize("name, language", [("unimorph", None), ("jsonl", "fr"), ("wn-lmf", "und")])
def test_an_export_that_cannot_be_made_leaves_no_file(connection, tmp_path, name, language):
    with pytest.raises(InputError, match="language"):
        FORMATS[name](connection, tmp_path / "out", language, None)
    assert not list(tmp_path.iterdir())
