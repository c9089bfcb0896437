"""Why a word has no token: each reason, and that its remedy works."""

import pytest

import lexicode
from lexicode.errors import InputError, OmissionWarning
from lexicode.formats.records import Link, Unit
from lexicode.reasons import obstacle, why
from tests.client.crowd import CROWD, add_word, unit_of
from tests.tiny_release import SOURCE, tiny_tables, write_tiny_release


def crowded():
    tables = tiny_tables(CROWD)
    old = add_word(tables, "olde", 50, status="deprecated")
    tables[Link, "en"].append(Link(old, "successor", 1, unit_of(tables, "house").id, SOURCE))
    add_word(tables, "github", 60)
    add_word(tables, "red.", 40)
    add_word(tables, "我" * 33, 60, language="zh")
    tables[Unit, "en"].append(Unit(0x400000, "class", "animals", 1, "active", 0, 0, SOURCE))
    return tables


def asked(tok, word, language=None):
    return why(tok, word, language, tok.path.with_name("release"))


@pytest.mark.parametrize("encoder", [1, 2])
def test_each_reason_has_its_code_and_names_a_remedy(compiled, encoder):
    tok = compiled(crowded(), encoder=encoder, languages=["en", "zh"], weights={"zh": 0.1}, digits=2)
    for word, code, said in [
        ("Walked", "token", "lemma 'walk'"),
        ("rarex", "rare", "--include rarex"),
        ("Straße", "language", "--languages en,zh,de"),
        ("olde", "deprecated", "which succeeds it"),
        ("happi", "bound", "part of words"),
        ("GitHub", "case", "'github'"),
        ("snorkify", "unlisted", "lexicode fit --word snorkify"),
        ("animals", "unlisted", "does not list"),
        ("R2D200", "digits", "--digits 3"),
        ("x" * 121, "long", "at most 120"),
        ("a-" * 13, "long", "at most 24"),
        ("我" * 33, "long", "at most 32"),
        ("a\nb", "line-end", "line break"),
    ]:
        reason = asked(tok, word)
        assert (reason.code, said in str(reason)) == (code, True), reason


@pytest.mark.parametrize("word", ["rarex", "GitHub", "red."])
def test_including_a_word_mends_it_where_the_remedy_says_so(compiled, word):
    assert f"--include {word}" in asked(compiled(crowded()), word).remedy
    assert asked(compiled(crowded(), include=[word]), word).code == "token"


def test_another_languages_token_is_not_the_words_own(compiled):
    tables = crowded()
    add_word(tables, "house", 5, language="de")
    tok = compiled(tables)
    assert (asked(tok, "house").code, asked(tok, "house", "DE").code) == ("token", "rare")
    with pytest.raises(InputError, match="no language 'xx'"):
        asked(tok, "house", "xx")


def test_a_split_word_and_a_missing_release_are_explained(compiled):
    tok = compiled(tiny_tables(), split="morphemes")
    assert (asked(tok, "happiness").code, why(tok, "happiness").code) == ("split", "unknown")


def test_what_a_spelling_cannot_hold_depends_on_the_encoder(compiled):
    old, new = (compiled(tiny_tables(), encoder=encoder) for encoder in (1, 2))
    assert (obstacle(old, "z. B.").code, obstacle(new, "z. B.")) == ("dot", None)
    assert (obstacle(old, "etc.,"), obstacle(new, "etc.,").code) == (None, "dot")


def test_the_command_gives_the_reason_and_the_remedy(command):
    assert command("why", "bus", "snorkify").decode().splitlines()[1].startswith("snorkify: release 1.0.0 does not")
    assert [answer["code"] for answer in command.json("why", "bus", "snorkify")] == ["token", "unlisted"]


def test_a_word_that_is_asked_for_and_gets_no_token_is_reported(command, tmp_path):
    release = write_tiny_release(tmp_path / "release", tables=crowded(), encoder=1).path
    with pytest.warns(OmissionWarning, match="'GitHub' gets no token"):
        lexicode.load(release=release, include=["GitHub", "bus"])
    pinned = command.run("pin", "--release", release, "--include", "GitHub", "--include", "bus")
    assert (pinned.exit_code, pinned.stderr.startswith("warning: 'GitHub' gets no token of its own;")) == (0, True)
    assert command.run("pin", "--reset", "--release", release, "--include", "bus").stderr == ""
    assert "warning: 'HoUse' gets no token" in command.run("fit", "--word", "HoUse", "--word", "zork").stderr


def test_a_form_that_is_read_as_another_word_is_reported(command, tmp_path):
    tables = crowded()
    add_word(tables, "leaf", 10, [("N;PL", "house")])
    release = write_tiny_release(tmp_path / "release", tables=tables).path
    said = command.run("pin", "--release", release, "--include", "leaf").stderr
    assert said.startswith("warning: 'house' of the en word 'leaf' is read as another word")
