import shutil

import pytest

import lexicode
from lexicode.errors import InputError
from lexicode.fitting import counting, fit
from lexicode.fitting.learning import METHODS
from lexicode.formats.extension import Extension
from lexicode.formats.ids import PROJECT_PRIVATE
from lexicode.pins import cache

CORPUS = (
    "The wombat went to Narnia, as usual.\nA wombat can't ride; as usual it walks.\n" * 10
    + "".join(f"{start}oxylate " for start in "bcdfghjklm")
    + "\nich glaube die Zwiebel\n" * 5
)


def pieces(tokenizer, text):
    return [token.text for token in tokenizer.explain(text)]


@pytest.fixture
def corpus(project):
    (project / "corpus.txt").write_text(CORPUS)
    return "corpus.txt"


@pytest.mark.parametrize("method", METHODS)
def test_missing_words_phrases_and_pieces_become_private_units(command, corpus, method):
    command("fit", corpus, "--method", method)
    tokenizer = lexicode.load("lexicode.lock")
    onion, piece = tokenizer.lookup("ZWIEBEL"), tokenizer.explain("poxylate")[-1]
    assert (onion.label, onion.language, onion.unit_id in PROJECT_PRIVATE) == ("Zwiebel", "de", True)
    assert (piece.text, piece.kind, piece.unit_id in PROJECT_PRIVATE) == ("oxylate", "group", True)
    assert any("usual" in token.text and token.kind == "phrase" for token in tokenizer.explain(CORPUS))
    assert tokenizer.lookup("went").unit_id == lexicode.load(release="1.0.0").lookup("go").unit_id
    assert tokenizer.decode(tokenizer.encode(CORPUS)) == CORPUS
    assert len(tokenizer.encode(CORPUS)) < len(lexicode.load(release="1.0.0").encode(CORPUS)) / 2


def test_without_phrases_no_new_token_spans_a_space(command, corpus):
    command("fit", corpus, "--no-phrases")
    assert pieces(lexicode.load("lexicode.lock"), "Wombat can't as usual") == ["Wombat", " can't", " as", " usual"]


def test_the_lock_and_the_fitted_file_are_enough(command, project, corpus, tmp_path):
    digest = command.json("fit", corpus)["table_digest"]
    assert command.json("fit", corpus)["table_digest"] == digest
    (project / corpus).unlink()
    shutil.rmtree(cache.folder())
    assert lexicode.load(project.rename(tmp_path / "moved")).digest == digest


def test_a_changed_fitted_file_is_caught(command, project, corpus):
    command("fit", corpus)
    (project / "lexicode.fit").write_text((project / "lexicode.fit").read_text().replace("Zwiebel", "Zwieble"))
    assert "the lock pins" in command.refusal("verify")


def test_a_new_language_needs_only_its_tag(command, project):
    (project / "sw.txt").write_text("habari\nrafiki, habari\nrafiki")
    command("fit", "sw.txt", "--language", "SW")
    assert lexicode.load("lexicode.lock").lookup("Rafiki").language == "sw"


def test_own_words_and_controls_stay_through_later_fits_and_pins(command, corpus):
    command("fit", "--word", "frob nicate", "--word", "C++", "--word", "<=>", "--control", "USER")
    assert lexicode.load("lexicode.lock").controls["USER"] == lexicode.load(release="1.0.0").controls["SPARE0"]
    command("fit", corpus, "--control", "TOOL")
    command("pin", "--size", "5000")
    tokenizer = lexicode.load("lexicode.lock")
    assert all(map(tokenizer.lookup, ["Frob nicate", "C++", "<=>", "Zwiebel"]))
    assert {"USER", "TOOL"} <= tokenizer.controls.keys()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("words.txt", "\ufeff frob \r\n\r\nlu\u0301a  mì\r\n"),
        ("words.csv", "\ufeffOur words;\r\n;\r\nLanguage;WORD\r\nEN;frob\r\n;\r\n;lúa mì\r\n"),
        ("words.txt", "word\tnote\nfrob\t\nlúa mì\twheat\n"),
    ],
)
def test_a_word_list_may_be_saved_in_many_ways(command, project, name, content):
    (project / name).write_text(content, newline="")
    command("fit", "--words", name)
    assert [word[:2] for word in Extension.read(project / "lexicode.fit").words] == [("frob", "en"), ("lúa mì", "en")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--word"),
        (["empty.txt"], "no text"),
        (["--word", "route 10000"], "never be one token"),
        (["--word", "frob\x1b[0m"], "control characters"),
        (["--words", "empty.txt"], "lists no word"),
        (["--word", "quux", "-o", "lexicode.lock"], "overwritten"),
        (["list.csv", "-o", "list.csv"], "overwritten"),
        (["--word", "quux", "-o", ""], "cannot write"),
        (["--control", "BOS"], "not taken"),
        (["--words", "list.csv"], "list.csv, line 3: 'Inglish' is not a language tag"),
    ],
)
def test_a_refused_fit_changes_nothing(command, project, arguments, message):
    (project / "empty.txt").touch()
    (project / "list.csv").write_text("word,language\na,en\nb,Inglish\n")
    command("fit", "--word", "frob")
    before = {path: path.read_bytes() for path in project.iterdir()}
    assert message in command.refusal("fit", *arguments)
    assert {path: path.read_bytes() for path in project.iterdir()} == before


@pytest.mark.parametrize("text", ["a", " ", "\n\n", "123", "\ud800 a\udc00" * 9, "x" * 5000, "我们" * 900, "a-" * 99])
def test_any_text_can_be_fitted_and_still_round_trips(project, tiny, text):
    fit([text], tiny()).write("odd.fit")
    tokenizer = lexicode.load(extension="odd.fit")
    assert tokenizer.decode(tokenizer.encode(text)) == text


def test_a_document_that_is_no_text_is_refused(tiny):
    with pytest.raises(InputError, match="bytes, not str"):
        fit([b"bus"], tiny())


def test_a_corpus_past_the_limit_is_sampled_evenly(monkeypatch):
    monkeypatch.setattr(counting, "_BLOCK", 2)
    monkeypatch.setattr(counting, "MAX_CHARACTERS", 12)
    assert counting.sample(f"{number:02}\n" for number in range(16)) == ["00\n", "04\n", "08\n", "12\n"]


def test_a_copied_lock_gets_a_fit_of_its_own(command, project):
    command("fit", "--word", "snork")
    first = (project / "lexicode.fit").read_bytes()
    (project / "v2.lock").write_bytes((project / "lexicode.lock").read_bytes())
    assert "lexicode.lock needs" in command.refusal("fit", "--lock", "v2.lock", "--word", "blarg", "-o", "lexicode.fit")
    command("fit", "--lock", "v2.lock", "--word", "blarg")
    assert (project / "lexicode.fit").read_bytes() == first
    assert lexicode.load("v2.lock").lookup("snork") and lexicode.load("v2.lock").lookup("blarg")

    (project / "kept.lock").write_bytes((project / "lexicode.lock").read_bytes())
    command("fit", "--word", "fnord")
    command("verify", "kept.lock", "lexicode.lock", "v2.lock")


@pytest.mark.parametrize("written", ["eng", "en_US", "English"])
def test_another_name_of_a_language_makes_no_second_one(command, written):
    before = lexicode.load().languages
    command("fit", "--word", "snork", "--language", written)
    assert lexicode.load().languages == before and lexicode.load().lookup("snork", written).language == "en"
