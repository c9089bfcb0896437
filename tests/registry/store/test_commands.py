from click.testing import CliRunner

from lexicode.formats.release import Release
from lexicode_registry.cli import lexicode_registry
from tests.registry.store.sample import add_word


def run(registry, *arguments):
    result = CliRunner().invoke(lexicode_registry, map(str, arguments), env={"DATABASE_URL": registry.url})
    assert result.exit_code == 0, result.exception
    return result.stdout


def test_every_command_has_help_and_takes_a_data_folder(registry):
    for name in lexicode_registry.list_commands(None):
        assert "--data-dir" in run(registry, name, "--help")


def test_a_release_travels_from_a_root_to_a_mirror_as_a_file(root, mirror, tmp_path):
    add_word(root, "tram")
    version, digest = run(root, "release").split()
    run(root, "export", "release", tmp_path / "next.zip")
    assert Release(tmp_path / "next.zip").digest == digest
    assert run(mirror, "load", tmp_path / "next.zip").split() == [version, digest]
    assert run(mirror, "release", "--name", "acme").startswith("1.1.0+acme.1 ")


def test_export_reads_the_draft_unless_a_release_is_named(root, tmp_path):
    add_word(root, "tram")
    run(root, "export", "jsonl", tmp_path / "draft.jsonl", "--language", "en")
    run(root, "export", "jsonl", tmp_path / "first.jsonl", "--language", "en", "--release", "1.0.0")
    assert ['"tram"' in (tmp_path / name).read_text() for name in ("draft.jsonl", "first.jsonl")] == [True, False]
