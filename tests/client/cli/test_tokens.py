import pytest

from lexicode.cli import lexicode as group
from lexicode.cli.display import readable


def test_explain_shows_each_token_with_its_unit_and_modifiers(command):
    heading, *lines = command("explain", "Học sinh", "Busses").decode().splitlines()
    assert heading.split() == ["text", "unit", "row", "kind", "label", "language", "modifiers"]
    assert [line.split()[0] for line in lines] == ["Học␣sinh", "␣Busses"]
    assert " lemma " in lines[1] and " bus " in lines[1] and "N;PL" in lines[1]


def test_explain_reads_standard_input_and_its_texts_join_to_it(command):
    text = "The bus\r\n\tබල්ලා 🦦"
    assert "".join(token["text"] for token in command.json("explain", stdin=text.encode())) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [("ශ්\u200dරී", "ශ්\u200dරී"), ("\u200d", "\\u200d"), ("\x1b[2J\n", "\\x1b[2J\\n"), ("\u202ea", "\\u202ea"), ("ා", "◌ා")],
)
def test_letters_stay_and_controls_are_spelled_out(text, shown):
    assert readable(text) == shown


def test_every_command_has_help(command):
    for name in group.list_commands(None):
        assert f"{name} [OPTIONS]" in command(name, "--help").decode()
    assert "--help" in command.refusal("frobnicate")
