import subprocess
import sys

import pytest

import lexicode
from lexicode.inputs import textio

TEXT = "\ufeffThe bus went.\r\n\n\n  Học sinh ශ්\u200dරී \0 # tokens 3\n🦦 die\nno line end"


@pytest.mark.parametrize("form", [[], ["--json"]])
@pytest.mark.parametrize("text", [TEXT, "", "\n"])
def test_encode_then_decode_gives_the_same_bytes(command, form, text):
    assert command("decode", stdin=command("encode", *form, stdin=text.encode())) == text.encode()


@pytest.mark.parametrize("block", [1, 2, 7])
def test_tokens_do_not_depend_on_how_the_input_is_read(command, monkeypatch, block):
    monkeypatch.setattr(textio, "BLOCK", block)
    stream, whole = command("encode", stdin=TEXT.encode()), lexicode.load().encode(TEXT)
    pairs = [pair for line in stream.decode().splitlines() if line[0] != "#" for pair in line.split()]
    assert pairs == [f"{row}:{modifiers}" for row, modifiers in zip(whole.ids, whole.modifiers, strict=True)]
    assert command("decode", stdin=stream) == TEXT.encode()


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_gives_the_same_tokens_and_its_own_bytes(command, project, encoding):
    (project / "in.txt").write_bytes(saved := "Straße, café\r\n".encode(encoding))
    command("encode", "in.txt", "--encoding", encoding, "-o", "tokens")
    assert (project / "tokens").read_bytes() == command("encode", "--text", "Straße, café\r\n")
    assert command("decode", "tokens", "--encoding", encoding) == saved


@pytest.mark.parametrize(("content", "offset"), [(b"caf\xe9 au lait", 3), ("é\n".encode() * 9 + b"\xe0\xb6", 27)])
def test_input_that_is_not_utf8_names_the_offset_and_the_option(command, project, monkeypatch, content, offset):
    monkeypatch.setattr(textio, "BLOCK", 4)
    assert f"byte offset {offset}; name the file's encoding with --encoding" in command.refusal(
        "encode", "-o", "tokens", stdin=content
    )
    assert not list(project.iterdir())


def test_tokens_of_another_table_are_refused_with_both_digests(command):
    tokens, other = command("encode", stdin="bus"), command.json("pin", "--languages", "de")["table_digest"]
    refusal = command.refusal("decode", stdin=tokens)
    assert other in refusal and lexicode.load().digest in refusal


def test_a_cut_stream_is_refused(command, project):
    tokens = command("encode", stdin="The bus went by.")
    for size in range(tokens.index(b"\n"), len(tokens) - 1):
        command.refusal("decode", "-o", "text", stdin=tokens[:size])
    assert not list(project.iterdir())


@pytest.mark.parametrize(
    ("tokens", "message"),
    [
        ("99999999:0", "99999999"),
        ("4294967336:0", "4294967336"),
        ("40:0\n41 42", "line 2: '41 42'"),
        ("40:9999999999999999999", "63 bits"),
        ('{"ids": [40]}', "modifiers"),
        ('{"ids": [40.5], "modifiers": [0]}', "whole numbers"),
        ('{"ids": [40, 41], "modifiers": [0]}', ""),
    ],
)
def test_what_is_no_token_is_named(command, tokens, message):
    command("pin")
    assert message in command.refusal("decode", stdin=tokens)


def test_invalid_modifiers_can_be_replaced_by_the_nearest(command):
    command("pin")
    tokens = f"{lexicode.load().encode('bus').ids[0]}:{1 << 62}"
    command.refusal("decode", stdin=tokens)
    assert command.json("decode", "--nearest", stdin=tokens) == {"text": "bus"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "missing.txt"),
        (["--encoding", "hex"], "hex"),
        ([__file__, "--text", "a"], "not both"),
        (["--language", "xx", "--text", "a"], "xx"),
    ],
)
def test_bad_arguments_are_one_line(command, arguments, message):
    assert message in command.refusal("encode", *arguments, stdin="a")


@pytest.mark.parametrize("arguments", [["encode", "--text"], ["explain"], ["lookup"]])
def test_an_argument_that_is_not_utf8_is_refused(command, arguments):
    assert "byte offset 3" in command.refusal(*arguments, "caf\udce9")


def test_a_reader_that_leaves_early_causes_no_traceback(command, project):
    command("pin")
    (project / "long.txt").write_text("The bus went.\n" * 50_000)
    shell = f"'{sys.executable}' -m lexicode encode long.txt | head -n 1"
    ended = subprocess.run(shell, shell=True, capture_output=True, text=True, check=True)
    assert (ended.stdout[:8], ended.stderr) == ("# table ", "")


def test_what_the_locale_cannot_print_is_escaped(project, tiny, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    (project / "học.lxc").symlink_to(tiny().path)
    assert b"h\\u1ecdc.lxc" in subprocess.check_output([sys.executable, "-m", "lexicode", "verify", "học.lxc"])


def test_an_option_that_is_given_twice_is_refused(command):
    assert "--text is given 2 times" in command.refusal("encode", "--text", "a", "--text", "b")
    assert "--attach/--no-attach is given 2 times" in command.refusal("pin", "--attach", "--no-attach")
    assert command("encode", "--text", "a", "--json", "--json")


def test_tokens_that_name_no_table_are_not_read_with_a_guess(command):
    pairs = command("encode", "--text", "bus").split(b"\n")[1]
    assert "do not name their table" in command.refusal("decode", stdin=pairs)
    command("pin")
    assert command("decode", stdin=pairs) == b"bus"
