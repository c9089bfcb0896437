import json
import shutil
import sys
from pathlib import Path

import pytest
from transformers import AutoTokenizer

import lexicode
from lexicode import stock
from lexicode.formats.ids import format_id
from tests.tiny_release import write_tiny_release


def test_adapt_ends_with_tokens_and_loss_and_its_tokens_can_be_read(command, base, tiny):
    lines = command("adapt", base(), "--languages", "SI", "--add", 70, "-o", "si").decode().splitlines()
    assert lines[0].startswith("Wrote si: ") and "70 new tokens for si, from release 1.0.0" in lines[0]
    assert "bits per byte" in lines[1] and [line.split()[0] for line in lines[2:]] == ["English"]
    rows = [line.split() for line in command("vocabulary", "si", "--new").decode().splitlines()]
    unit = format_id(tiny().lookup("පොත").unit_id)
    assert len(rows) == 71 and ["␣පොතක්", unit, "si", "space=leading", "inflection=N;SG;INDF"] in [
        row[1:] for row in rows
    ]


def test_a_dry_run_needs_no_weights_and_writes_nothing(command, base, project, tmp_path):
    shutil.copytree(base(), tmp_path / "bare", ignore=shutil.ignore_patterns("*.safetensors"))
    (tmp_path / "si.txt").write_text("".join(f"පොතක් සහ බල්ලා{'.' * (n % 2)} {'සහ ' * n}\n" for n in range(30)))
    report = command.json("adapt", tmp_path / "bare", "--languages", "si", "--text", tmp_path / "si.txt", "--dry-run")
    assert report["figures"][0]["tokens_after"] < 0.2 * report["figures"][0]["tokens_before"]
    assert report["folder"] is None and not list(project.iterdir())


def test_the_release_is_the_named_one_else_the_locks_else_the_latest(command, base, bundle, tmp_path):
    bundle(write_tiny_release(tmp_path / "newer", "1.1.0"))
    dry = ["adapt", base(), "--languages", "si", "--dry-run"]
    assert command.json(*dry)["release"] == "1.1.0"
    command("pin", "1.0.0", "--languages", "en,vi", "--weights", "vi=3")
    assert command.json(*dry)["release"] == "1.0.0"
    assert command.json(*dry, "--release", "latest")["release"] == "1.1.0"
    assert command.json(*dry, "--release", tmp_path / "newer")["release"] == "1.1.0"
    pinned = command.json("adapt", base(), "--dry-run")
    assert pinned["languages"] == {"vi": 3} and "English keeps the base's tokens" in pinned["notes"][0]


def test_both_commands_take_the_projects_own_words(command, base, tiny):
    rare = format_id(tiny().lookup("internationalization").unit_id)
    command("pin", "--languages", "en,vi", "--size", 600, "--digits", 1, "--include", rare)
    Path("notes.txt").write_text("Con glorbnik và mèo.\n" * 50)
    command("fit", "notes.txt", "--word", "zyxxo", "--language", "vi", "--control", "USER")
    command("export", "-o", "own")
    command("adapt", base(), "--add", 120, "--tokenizer-only", "-o", "vi")
    for folder in ("own", "vi"):
        listed = stock.read_vocabulary(folder)
        units = {entry.text: entry.unit_id for entry in listed.tokens}
        for word in (" glorbnik", " zyxxo", " internationalization"):
            assert units[word] == lexicode.load(".").lookup(word).unit_id
        assert listed.extension_digest == json.loads(Path("lexicode.lock").read_text())["extension"]["digest"]
    own = AutoTokenizer.from_pretrained("own")
    assert len(own) == 600 and len(own.encode("<|USER|>")) == 1 and len(own.encode("2019")) == 4


def test_text_is_read_from_any_kind_of_file(command):
    Path("a.jsonl").write_text('{"body": "the glorbnik hums"}\n' * 900 + "{\n")
    export = ["export", "--languages", "en", "--size", 700, "--text", "a.jsonl", "--field", "body", "-o", "own"]
    assert "a.jsonl, line 901" in command.refusal(*export)
    assert command.json(*export, "--skip-bad")["text_words"] > 2000
    assert " glorbnik" in [entry["text"] for entry in command.json("vocabulary", "own")]


def test_only_an_earlier_output_is_replaced_and_only_when_asked(command, base):
    export = ["export", "--languages", "si", "-o"]
    command(*export, "own", "--size", 512)
    assert "--force" in command.refusal(*export, "own")
    command(*export, "own", "--force", "--size", 520)
    assert len(stock.read_vocabulary("own").tokens) == 520
    Path("own/a.txt").write_text("පොත")
    assert "holds the input" in command.refusal(*export, "own", "--force", "--text", "own/a.txt")
    assert "holds the input" in command.refusal("adapt", "own", "--languages", "vi", "-o", "own", "--force")
    assert "neither adapt nor export made it" in command.refusal(*export, base(), "--force")
    assert "holds the current folder" in command.refusal(*export, ".", "--force")
    assert [path.name for path in Path().iterdir()] == ["own"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o out", "name the languages"),
        ("--languages si", "name the folder"),
        ("--languages xx -o out", "no language 'xx'"),
        ("--languages si --weights vi=2 -o out", "not among the languages"),
        ("--languages si --weights si=0 -o out", "weight 0"),
        ("--languages si --add 0 -o out", "cannot add 0 tokens"),
        ("--languages si --release 9.9.9 -o out", "no release at 9.9.9"),
        ("--languages si --text gone.txt -o out", "no file at gone.txt"),
        ("--languages si -o no/such/out", "no folder no/such"),
        ("--languages si --tokenizer-only --no-run -o out", "--no-run has no effect"),
        ("--languages si --encoding cp1252 -o out", "--encoding has no effect without --text"),
    ],
)
def test_mistakes_are_named(arguments, message, command, base, project):
    assert message in command.refusal("adapt", base(), *arguments.split())
    assert not list(project.iterdir())


def test_gguf_replaces_no_other_file(command, adapted):
    Path("notes.txt").write_text("mine")
    assert "would be overwritten" in command.refusal("gguf", adapted().folder, "-o", "notes.txt")
    assert command("gguf", adapted().folder, "-o", "si.gguf").startswith(b"Wrote si.gguf")


def test_a_missing_library_names_the_extra(command, monkeypatch):
    monkeypatch.delitem(sys.modules, "lexicode.stock.exporting", raising=False)
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    assert "[stock] extra" in command.refusal("export", "-o", "own")
