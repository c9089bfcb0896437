"""`lexicode-registry import`."""

from itertools import chain
from pathlib import Path

import click

from lexicode.cli.running import emit
from lexicode.formats.records import Source
from lexicode.support.progress import reporting
from lexicode_registry.admin.startup import open_registry
from lexicode_registry.catalogue.rows import METHODS
from lexicode_registry.catalogue.writer import Report, write
from lexicode_registry.cli.options import data_dir_option
from lexicode_registry.importers import importing
from lexicode_registry.importers.resource import Resource
from lexicode_registry.people import audit

_SHOWN = 50


@click.command("import")
@click.argument("format_name", metavar="FORMAT", type=click.Choice(list(importing.FORMATS), case_sensitive=False))
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--source", required=True, help="The name under which the file's facts are credited.")
@click.option("--license", "licence", required=True, help="The source's licence, such as CC-BY-4.0.")
@click.option("--credit", default="", help="Whom the licence asks you to credit.  [default: the source's name]")
@click.option("--url", default="", help="Where the source is published.")
@click.option("--method", type=click.Choice(METHODS), help="How its facts were made.  [default: by the format]")
@click.option("--language", help="The file's language; of a file that names several, the one to import.")
@click.option("--encoding", default="utf-8-sig", help="The encoding of a text file.  [default: UTF-8]")
@click.option("--columns", default="", help="The headings of a table that has none, as in word,-,gloss.")
@click.option("--dry-run", is_flag=True, help="Report what would be added, matched and refused, and write nothing.")
@click.option("--strict", is_flag=True, help="Write nothing if any entry is refused.")
@click.option("--replace", is_flag=True, help="Overrule the frequencies, notes and analyses that the registry has.")
@click.option("--report", "report_path", type=click.Path(dir_okay=False, path_type=Path), help="List refusals as CSV.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, with every refusal.")
@data_dir_option
def import_(
    format_name: str,
    path: Path,
    source: str,
    licence: str,
    credit: str,
    url: str,
    method: str | None,
    language: str | None,
    encoding: str,
    columns: str,
    dry_run: bool,
    strict: bool,
    replace: bool,
    report_path: Path | None,
    as_json: bool,
    data_dir: Path | None,
) -> None:
    """Load a lexical resource, wholly or not at all. Importing it again changes nothing.

    FORMAT is unimorph, conllu, wn-lmf, omw, wikidata, wiktextract, cldf, morphemes, frequencies or table.
    PATH may be compressed, as .gz, .bz2 or .xz.
    """
    if not source.strip() or not licence.strip():
        raise click.UsageError("--source and --license must not be empty")
    if report_path and report_path.resolve() == path.resolve():
        raise click.UsageError("--report would overwrite the file that is being imported")
    credited = Source(source.strip(), licence, method or importing.FORMATS[format_name].method, credit or source, url)
    resource = Resource(path, language, encoding, tuple(columns.split(",")) if columns else ())
    statements = importing.read(format_name, resource)
    with open_registry(data_dir) as registry, registry.writing() as connection:
        with reporting(f"Importing {path.name}") as bar:
            resource.watchers.append(bar.update)
            report = write(connection, chain([credited], statements), credited.name, replace=replace)
        if report_path:
            importing.write_refusals(report_path, report.refusals)
        if not as_json:
            _show_problems(resource, report, report_path)
        importing.require_success(format_name, path, report, strict=strict)
        if dry_run:
            connection.rollback()
        elif report.added or report.changed:
            counts = {"added": report.added, "changed": report.changed, "refused": report.refused}
            audit.record(connection, audit.OPERATOR, "import", f"source/{credited.name}", format=format_name, **counts)
    emit(_as_json(resource, report, dry_run)) if as_json else _show_counts(report, dry_run)


def _show_problems(resource: Resource, report: Report, report_path: Path | None) -> None:
    for line, code, message in report.refusals[:_SHOWN]:
        click.echo(f"line {line}: {code}: {message}", err=True)
    if report.refused > _SHOWN:
        where = f"see {report_path}" if report_path else "--report FILE lists them all"
        click.echo(f"{report.refused - _SHOWN:,} more entries are refused; {where}", err=True)
    for remark, times in resource.remarks.most_common(_SHOWN):
        click.echo(f"note: {remark}" + (f" ({times:,} times)" if times > 1 else ""), err=True)


def _show_counts(report: Report, dry_run: bool) -> None:
    counters = report.added, report.changed, report.matched
    click.echo(f"{'':16}{'added':>10}{'changed':>10}{'matched':>10}")
    for table in sorted(set(chain(*counters))):
        click.echo(f"{table:16}" + "".join(f"{counter[table]:10,}" for counter in counters))
    click.echo(f"refused: {report.refused:,}" + ("\nThis was a dry run: nothing was written." if dry_run else ""))


def _as_json(resource: Resource, report: Report, dry_run: bool) -> dict[str, object]:
    counts = {"added": report.added, "changed": report.changed, "matched": report.matched}
    refusals = [refusal._asdict() for refusal in report.refusals]
    return {"dry_run": dry_run, **counts, "refused": refusals, "notes": resource.remarks}
