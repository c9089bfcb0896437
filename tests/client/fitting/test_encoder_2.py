"""Fitting, where a token may be a respelling or a fragment, and may hold its indentation and line end."""

import pytest

import lexicode
from lexicode.fitting import fit
from lexicode.formats.ids import PROJECT_PRIVATE
from tests.client.encoder.sample import write_sample_release


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return write_sample_release(tmp_path_factory.mktemp("sample")).path


@pytest.fixture
def fitted(project, release):
    def tables(text):
        plain = lexicode.load(release=release)
        fit([text], plain).write("own.fit")
        tok = lexicode.load(release=release, extension="own.fit")
        assert tok.decode(tok.encode(text)) == text
        return plain, tok

    return tables


def test_a_word_typed_another_way_keeps_the_releases_id(fitted):
    words = {"de": ["heissen", "Fussball"], "ru": ["доро\u0301га"], "ar": ["مَدْرَسَة"]}
    plain, tok = fitted("".join(f"{word}\n" for own in words.values() for word in own) * 8)
    for language, own in words.items():
        for word in own:
            assert tok.lookup(word, language).unit_id == plain.lookup(word, language).unit_id


def test_new_words_are_learned_between_indentation_and_line_ends(fitted):
    text = "    wir sehen dort Zwiebeln\n\tglorb_count(self):\r\n\n" * 8
    plain, tok = fitted(text)
    onions = tok.lookup("Zwiebeln")
    assert (onions.language, onions.unit_id in PROJECT_PRIVATE) == ("de", True)
    assert tok.lookup("sehen").unit_id == plain.lookup("sehen").unit_id
    assert len(tok.encode(text)) < len(plain.encode(text)) / 2


def test_the_command_adds_an_abbreviation_and_a_mixed_case_word(command, release):
    command("pin", "--release", release)
    assert command.run("fit", "--word", "Mr. Toad", "--word", "LaMp", "--word", "zorkMid").stderr == ""
    tok = lexicode.load("lexicode.lock")
    assert [tok.lookup(word).label for word in ("Mr. Toad", "LaMp", "zorkMid")] == ["Mr. Toad", "lamp", "zorkMid"]
