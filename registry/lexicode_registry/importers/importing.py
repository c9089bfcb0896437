"""Importing one file: choosing its reader, refusing a file of another format, and reporting what was refused."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from lexicode.errors import InputError
from lexicode.support.files import replacing
from lexicode_registry.catalogue.facts import Refusal, Statement
from lexicode_registry.catalogue.languages import canonical_tag
from lexicode_registry.catalogue.report import Report
from lexicode_registry.importers import (
    cldf,
    conllu,
    frequencies,
    morphemes,
    omw,
    table,
    unimorph,
    wikidata,
    wiktextract,
    wn_lmf,
)
from lexicode_registry.importers.resource import MALFORMED, Resource

# A file is judged by this many of its first entries.
_SAMPLE = 200
# Where a formula could start: at the start of a cell, or after a semicolon, at which some locales split the row.
_FORMULA = re.compile(r'(?:^|;)(?=[\s"]*[-=+@])')


class Format(NamedTuple):
    read: Callable[[Resource], Iterator[Statement]]
    needs: str
    method: str = "lexicon"


FORMATS = {
    "unimorph": Format(unimorph.read, unimorph.NEEDS),
    "conllu": Format(conllu.read, conllu.NEEDS, "corpus"),
    "wn-lmf": Format(wn_lmf.read, wn_lmf.NEEDS),
    "omw": Format(omw.read, omw.NEEDS),
    "wikidata": Format(wikidata.read, wikidata.NEEDS),
    "wiktextract": Format(wiktextract.read, wiktextract.NEEDS),
    "cldf": Format(cldf.read, cldf.NEEDS),
    "morphemes": Format(morphemes.read, morphemes.NEEDS),
    "frequencies": Format(frequencies.read, frequencies.NEEDS, "corpus"),
    "table": Format(table.read, table.NEEDS),
}


def read(name: str, resource: Resource) -> Iterator[Statement]:
    """A file's statements. Its start is read at once, so that a wrong file is refused before a database is opened."""
    chosen = f" in {canonical_tag(resource.language)}" if resource.language else ""
    statements = FORMATS[name].read(resource)
    start = list(islice(statements, _SAMPLE))
    malformed = [item.line for item in start if isinstance(item, Refusal) and item.code == MALFORMED]
    if not start:
        raise InputError(f"{resource.path} has no entries{chosen}; {name} needs {FORMATS[name].needs}")
    if 2 * len(malformed) > len(start):
        where = f"from line {malformed[0]}, most of it lacks"
        raise InputError(f"{resource.path} does not look like {name}: {where} {FORMATS[name].needs}")
    return chain(start, statements)


def require_success(name: str, path: Path, report: Report, *, strict: bool) -> None:
    """Raise if the import must be rolled back."""
    accepted = (report.added + report.changed + report.matched).keys() - {"sources"}
    if report.refusals and (strict or not accepted):
        first = f"line {report.refusals[0].line}: {report.refusals[0].message}"
        if accepted:
            raise InputError(
                f"nothing was imported, as --strict allows no refusal ({report.refused:,} in all); {first}"
            )
        raise InputError(f"every entry of {path} is refused ({first}); {name} needs {FORMATS[name].needs}")


def write_refusals(path: Path, refusals: Iterable[Refusal]) -> None:
    # The byte-order mark makes Excel read UTF-8.
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        rows = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        rows.writerow(("line", "code", "message"))
        rows.writerows((line, code, _FORMULA.sub(r"\g<0>'", message)) for line, code, message in refusals)
