import csv
import json

import pytest
from click.testing import CliRunner
from sqlalchemy import text

from lexicode.formats.records import Source
from lexicode_registry.catalogue.facts import Refusal
from lexicode_registry.catalogue.writer import write
from lexicode_registry.cli.importing import import_
from lexicode_registry.importers.importing import write_refusals


@pytest.fixture
def run(registry, save):
    with registry.writing() as connection:
        # A registry that is empty would be given the seed.
        write(connection, [Source("other", "MIT", "lexicon", "", "")])

    def run(*options, content="bus\tbuses\tN;PL\nbus\tbusses\tN;XYZ\n"):
        named = ["unimorph", str(save(content)), "--source", "mine", "--license", "CC0-1.0", "--language", "en"]
        result = CliRunner().invoke(import_, [*named, *options], env={"DATABASE_URL": registry.url})
        with registry.reading() as connection:
            return result, connection.scalar(text("SELECT count(*) FROM forms"))

    return run


def test_a_dry_run_reports_what_an_import_then_does(run):
    (dry, held), (real, written) = run("--json", "--dry-run"), run("--json")
    assert (held, written) == (0, 1)
    assert json.loads(dry.stdout) == json.loads(real.stdout) | {"dry_run": True}
    again, _ = run()
    assert "forms 0 0 1" in " ".join(again.stdout.split())
    assert again.stderr.startswith("line 2: unknown-feature: 'XYZ'")


def test_strict_writes_only_the_report(run, tmp_path):
    result, held = run("--strict", "--report", str(tmp_path / "refused.csv"))
    assert "nothing was imported" in str(result.exception)
    assert held == 0
    assert '2,"unknown-feature"' in (tmp_path / "refused.csv").read_text()


def test_a_file_that_breaks_off_leaves_nothing(run):
    result, held = run(content=b"bus\tbuses\tN;PL\n" * 2000 + b"\xff")
    assert "byte 30000" in str(result.exception)
    assert held == 0


@pytest.mark.parametrize("separator", ",;")
def test_no_cell_of_a_report_is_a_formula(tmp_path, separator):
    write_refusals(tmp_path / "r.csv", [Refusal(1, "markup", text) for text in ("=1+1", "'a;@b;-c'", "\t+1")])
    with (tmp_path / "r.csv").open(encoding="utf-8-sig") as file:
        cells = [cell.strip() for row in csv.reader(file, delimiter=separator) for cell in row]
    assert len(cells) > 4
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
