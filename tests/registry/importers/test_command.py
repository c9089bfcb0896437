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
from lexicode_registry.store.models import sources


@pytest.fixture
def run(registry, save):
    with registry.writing() as connection:
        # A registry that is empty would be given the seed.
        write(connection, [Source("other", "MIT", "lexicon", "", "")])

    def run(*options, content="bus\tbuses\tN;PL\nbus\tbus/ses\tN;PL\n", language="en"):
        named = ["unimorph", str(save(content)), "--source", "mine", "--license", "CC0-1.0", "--language", language]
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
    assert again.stderr.startswith("line 2: markup: 'bus/ses'")


def test_strict_writes_only_the_report(run, tmp_path):
    result, held = run("--strict", "--report", str(tmp_path / "refused.csv"))
    assert "nothing was imported" in str(result.exception)
    assert held == 0
    assert '2,"markup"' in (tmp_path / "refused.csv").read_text()


def test_a_file_that_breaks_off_leaves_nothing(run):
    result, held = run(content=b"bus\tbuses\tN;PL\n" * 2000 + b"\xff")
    assert "line 2001" in str(result.exception)
    assert held == 0


@pytest.mark.parametrize("separator", ",;")
def test_no_cell_of_a_report_is_a_formula(tmp_path, separator):
    write_refusals(tmp_path / "r.csv", [Refusal(1, "markup", text) for text in ("=1+1", "'a;@b;-c'", "\t+1")])
    with (tmp_path / "r.csv").open(encoding="utf-8-sig") as file:
        cells = [cell.strip() for row in csv.reader(file, delimiter=separator) for cell in row]
    assert len(cells) > 4
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_the_rows_add_up(run):
    lines = [
        "bus\tbuses\tN;PL",
        "bus\tbuses\tPL;N",
        "bus\t-\tN;DU",
        "car[1]\tcars\tN;PL",
        "x?y\txys\tN;PL",
        "bus\tбусы\tN;GEN",
    ]
    result, _ = run("--json", content="\n".join(lines))
    said = json.loads(result.stdout)
    left_out = {"a placeholder for no value": 1}
    assert said["rows"] == {"read": 6, "added": 3, "matched": 1, "refused": 1, "left_out": left_out, "suspect": 1}
    assert [[row["line"] for row in said[name]] for name in ("cleaned", "refused", "suspect")] == [[4], [5], [6]]
    again, _ = run(content="\n".join(lines))
    assert "rows read: 6 = 0 added + 4 matched + 1 refused + 1 left out" in again.stdout


def test_a_file_with_many_doubtful_rows_is_written_only_when_confirmed(run):
    content = "bus\tbuses\tN;PL\n" * 9 + "дом\tдома\tN;PL\n" * 2 + "a+b\tabs\tN;PL\n"
    result, held = run(content=content)
    assert held == 0
    assert all(
        part in str(result.exception) for part in ("3 of 12 rows", "line 12: 'a+b'", "line 10: 'дом'", "--confirm")
    )
    assert run("--confirm", content=content)[1] == 2


def test_a_report_replaces_only_an_earlier_report(run, tmp_path):
    report = tmp_path / "report.csv"
    assert [run("--report", str(report))[0].exit_code for _ in range(2)] == [0, 0]
    report.write_text("my notes")
    assert "--force" in str(run("--report", str(report))[0].exception)
    assert "is an input" in str(run("--report", str(tmp_path / "input"))[0].exception)
    assert report.read_text() == "my notes"


@pytest.mark.parametrize(
    "options", ["--columns word", "--quotes csv", "--force", "--strict --skip-bad", f"--attested {__file__}"]
)
def test_an_option_that_has_no_effect_is_refused(run, options):
    result, held = run(*options.split())
    assert ("has no effect" in result.stderr, held) == (True, 0)


def test_final_figures_are_kept_where_the_file_or_the_user_says_so(run):
    content = "web3\tweb3s\tN;PL\nutf8 [sic]\tutf8s\tN;PL\n"
    assert [run(*options, content=content)[1] for options in ((), ("--keep-figures",))] == [1, 2]


def test_a_source_keeps_what_is_not_named_again_and_says_what_is_not_taken(run, registry):
    run("--credit", "The Bus Society", "--url", "https://example.org/a", "--method", "rule")
    assert "--url is not taken" in run("--url", "https://example.org/b")[0].stderr
    run("--replace", "--url", "https://example.org/b")
    with registry.reading() as connection:
        assert Source("mine", "CC0-1.0", "rule", "The Bus Society", "https://example.org/b") in sources(
            connection, None
        )


@pytest.mark.parametrize(
    ("content", "options", "said"),
    [
        ("ışıldak\tışıldaklar\tN;PL\n".encode("cp1254"), "--encoding cp1252 --strict", "alphabet of tr lacks"),
        ("\\_sh v3.0  400  MDF 4.0\n\n\\lx ev\n\\ge house\n", "", "export it from there as LIFT"),
        ("mesa7\tmesa7lar\tN;PL\n", "", "--keep-figures"),
    ],
)
def test_a_file_that_would_be_misread_gets_advice_that_helps(run, content, options, said):
    result, written = run(*options.split(), content=content, language="tr")
    assert said in str(result.exception) and not written


def test_a_regional_tag_or_a_name_mints_no_second_language(run, registry):
    for language in ("si", "si_LK", "Sinhala"):
        result, written = run(content="පොත\tපොත්\tN;PL\n", language=language)
        assert (result.exit_code, written) == (0, 1)
    with registry.reading() as connection:
        assert connection.scalars(text("SELECT tag FROM languages")).all() == ["si"]
