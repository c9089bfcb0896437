"""Locks, the cache and dictionary files, on a tiny release."""

import json
import multiprocessing
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

import lexicode
from lexicode import LexicodeError
from lexicode.formats import records as r
from tests.tiny_release import SOURCE, tiny_tables, write_tiny_release

TEXT = "The Dogs went on eBay's busses, ice cream"


@pytest.fixture
def mended(project, tmp_path):
    """`hound` was merged into `cat` and that into `dog`, `ban` is no word, and `doggos` is a guess."""
    tables = tiny_tables()
    ids = {unit.text: unit.id for unit in tables[r.Unit, "en"]}
    retired = {ids["hound"], ids["cat"], ids["ban"]}
    tables[r.Unit, "en"] = [u._replace(status="deprecated") if u.id in retired else u for u in tables[r.Unit, "en"]]
    tables[r.Link, "en"] += [
        r.Link(ids[a], "successor", 1, ids[b], SOURCE) for a, b in [("hound", "cat"), ("cat", "dog")]
    ]
    tables[r.Source, None].append(r.Source("hunch", "MIT", "guess", "Model-written", ""))
    tables[r.Form, "en"] += [
        r.Form(ids["dog"], "N;PL", 1, "doggos", 10, 0, "hunch"),
        r.Form(ids["dog"], "N;SG", 0, "dog", 51, 0, SOURCE),
    ]
    tables[r.Note, "en"].append(r.Note(ids["dog"], "gloss", "a barking\tanimal", SOURCE))
    return lexicode.dictionary(release=write_tiny_release(tmp_path / "mended", "1.1.0", tables).path), ids


def test_a_deprecated_unit_leads_to_its_successor(mended):
    words, ids = mended
    assert (words.unit(ids["hound"]).status, words.unit(ids["hound"]).successor) == ("deprecated", ids["dog"])
    assert [reading.unit_id for reading in words.lookup("hound", "en")] == [ids["dog"]]
    assert words.lookup("ban", "en") == [] and words.unit(ids["ban"]).successor is None
    assert [reading.lemma for reading in words.translate("Hund", "de", into="en")] == ["dog"]


def test_the_release_s_guesses_and_a_headword_s_cell_are_told(mended):
    words, ids = mended
    assert [(r.inflection, r.guessed) for text in ("dog", "doggos") for r in words.lookup(text, "en")] == [
        ("N;SG", False),
        ("N;PL", True),
    ]
    assert (words.inflect("dog", "PL", "en"), words.inflect("dog", "PL", "en", guesses=True)) == (
        ["dogs"],
        ["dogs", "doggos"],
    )
    assert words.unit(f"L+{ids['dog']:X}").notes == (("gloss", "a barking\tanimal"),)


def test_every_kind_of_unit_is_there(project):
    words = lexicode.dictionary()
    concept = words.unit(words.lookup("dog", "en")[0].unit_id).senses[0].concept_id
    kinds = [words.unit(number).kind for number in (97, 0x110001, concept, words.lookup("-ize", "en")[0].unit_id)]
    assert kinds == ["character", "control", "concept", "morpheme"]


def test_a_lock_s_own_words_have_the_ids_that_it_encodes(command):
    command("fit", "--word", "Glorbnik", "--word", "flux capacitor")
    command("fit", "--word", "wantok", "--language", "tpi")
    words, tok = lexicode.dictionary(), lexicode.load()
    for text, language in [("Glorbnik", "en"), ("flux capacitor", "en"), ("wantok", "tpi")]:
        [reading] = words.lookup(text)
        assert (reading.unit_id, reading.language) == (tok.lookup(text).unit_id, language)
        assert words.unit(reading.unit_id).lemma == text
    assert lexicode.dictionary(release="1.0.0").lookup("Glorbnik", "en") == []


def analyzed(words):
    return words.analyze(TEXT, "en"), words.terms("Hunde", "de", into="en")


def test_threads_forks_and_pickles_share_a_cold_cache(project):
    words = lexicode.dictionary()
    with multiprocessing.get_context("fork").Pool(2) as processes, ThreadPoolExecutor(4) as threads:
        forked = processes.map_async(analyzed, [words] * 4)
        found = [*threads.map(analyzed, [words] * 8), *forked.get(60)]
    assert all(each == analyzed(pickle.loads(pickle.dumps(words))) for each in found)


def test_a_cache_that_cannot_be_written_or_is_cut_short_gives_the_same(project, tmp_path, monkeypatch):
    expected = analyzed(lexicode.dictionary())
    for path in (tmp_path / "cache" / "dictionaries").glob("*.lxd"):
        path.write_bytes(path.read_bytes()[:-1])
    assert analyzed(lexicode.dictionary()) == expected
    (tmp_path / "file").touch()
    monkeypatch.setenv("LEXICODE_CACHE", str(tmp_path / "file" / "cache"))
    assert analyzed(lexicode.dictionary()) == expected


def test_a_file_needs_no_release_and_no_cache(command, project, tmp_path, monkeypatch):
    expected = analyzed(lexicode.dictionary())
    assert command.json("dictionary", "--languages", "eng,German", "-o", "w.lxd")["languages"] == ["de", "en"]
    monkeypatch.setattr("lexicode.formats.bundle.FOLDER", tmp_path / "none")
    monkeypatch.setenv("LEXICODE_CACHE", str(tmp_path / "unused"))
    words = lexicode.dictionary("w.lxd")
    assert analyzed(words) == expected and words.lookup("Hunde")[0].language == "de"
    assert command.json("verify", "w.lxd")[0]["kind"] == "dictionary" and not (tmp_path / "unused").exists()
    with pytest.raises(LexicodeError, match="has no language 'vi'"):
        words.lookup("chó", "vi")


def test_a_damaged_file_never_crashes_and_never_verifies(command, project):
    lexicode.dictionary().save("w.lxd", ["en", "de", "zh"])
    intact, chance = (project / "w.lxd").read_bytes(), random.Random(0)
    start = intact.index(b'"tag":"de"') - 200
    for attempt in range(150):
        damaged = bytearray(intact)
        for _ in range(1 + attempt % 40):
            damaged[chance.randrange(start if attempt % 4 else 0, len(damaged))] ^= chance.randrange(1, 256)
        (path := project / f"{attempt}.lxd").write_bytes(damaged)
        with suppress(LexicodeError):
            words = lexicode.dictionary(path)
            analyzed(words), words.terms("我们是大学生"), words.translate("dog", into="de"), words.inflect("bus", "PL")
            [words.unit(reading.unit_id) for reading in words.lookup("Hunde", "de") if reading.unit_id]
        assert attempt % 10 or command.refusal("verify", path)
        path.unlink()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda words: words.lookup(b"dog", "en"), "expected a str"),
        (lambda words: words.analyze(None), "expected a str"),
        (lambda words: words.terms(["dog"], "en", into="de"), "expected a str"),
        (lambda words: words.terms("dog", "Englsh"), "nearest are en"),
        (lambda words: words.terms("dog", ["en"]), "has no language"),
        (lambda words: words.unit("dog"), "not a unit id"),
        (lambda words: words.unit(0x6000000), r"no unit L\+6000000"),
        (lambda words: words.inflect("dog", "PLL", "en"), "not a UniMorph feature"),
        (lambda words: words.save("w.lxd", []), "no language is named"),
        (lambda words: lexicode.dictionary("1.0.0"), "release="),
        (lambda words: lexicode.dictionary(".", release="1.0.0"), "pass it alone"),
    ],
)
def test_bad_input_gets_a_clear_error(project, call, message):
    with pytest.raises(LexicodeError, match=message):
        call(lexicode.dictionary())


def test_lookup_gives_readings_and_says_which_has_a_row(command):
    command("pin", "--languages", "en")
    busses, hunde = command.json("lookup", stdin="Busses\r\n\r\nHunde\r\n")
    assert busses["label"] == "bus" and busses["row"] == busses["readings"][0]["row"] > 0
    assert (hunde["row"], hunde["readings"][0]["lemma"], hunde["readings"][0]["row"]) == (None, "Hund", None)
    assert command("lookup", "Hunde").decode().split()[-4:] == ["Hund", "de", "N;PL", "none"]
    assert "'zzyzx'" in command.refusal("lookup", "bus", "zzyzx")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_analyze_streams_json_lines_with_exact_offsets(command, end):
    text = f"\ufeffDogs went.{end}{end}  Die Hunde und die Katze{end}"
    found = [json.loads(line) for line in command("analyze", "--to", "jsonl", stdin=text.encode()).splitlines()]
    assert all(text[word["start"] : word["end"]] == word["text"] for word in found)
    assert [(w["line"], w["lemma"], w["language"]) for w in found[1:4]] == [
        (1, "go", "en"),
        (3, "die", "de"),
        (3, "Hund", "de"),
    ]


def test_analyze_writes_conllu(command):
    lines = command("analyze", "-l", "en", stdin="Dogs\tgo qq...\n").decode().split("\n")
    assert lines[:2] == ["# sent_id = 1", "# text = Dogs go qq..."] and lines[-2:] == ["", ""]
    assert [line.split("\t")[:6] for line in lines[2:6]] == [
        ["1", "Dogs", "dog", "NOUN", "N;PL", "Number=Plur"],
        ["2", "go", "go", "_", "_", "_"],
        ["3", "qq", "_", "_", "_", "_"],
        ["4", "...", "_", "_", "_", "_"],
    ]
    assert "SpaceAfter=No" in lines[4] and all(line.count("\t") == 9 for line in lines[2:6])
