"""A file being imported, with what the user said about it."""

import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from lexicode.errors import InputError
from lexicode.inputs import sheets, storage, textio
from lexicode.inputs.delimited import DelimitedRow
from lexicode.words.problems import Problem, quoted
from lexicode.words.tags import canonical_tag, describe, tidy_tag
from lexicode_registry.catalogue.facts import Fact, Omission, Refusal, StatedEntry
from lexicode_registry.catalogue.scripts import in_own_script

MAX_REMARKS = 1_000
MALFORMED = "malformed"
OTHER_LANGUAGE = "another language"


class LeftOut(Exception):
    """Raised with the name of the rule by which a row is left out."""


def entry(line: int, make: Callable[..., Iterable[Fact]], *arguments: Any) -> StatedEntry | Refusal | Omission:
    """What `make` says of one row: its facts, a refusal if it raises a problem, or an omission."""
    try:
        return StatedEntry(line, list(make(*arguments)))
    except Problem as problem:
        return Refusal(line, problem.code, problem.message)
    except LeftOut as rule:
        return Omission(line, str(rule))


def require_own_script(language: str, text: str) -> None:
    if not in_own_script(language, text):
        remedy = "if the file uses another script, name it in --language, as in sr-Latn"
        raise Problem("wrong-script", f"{quoted(text)} is not in a script of {language}; {remedy}")


@dataclass(frozen=True)
class Resource:
    path: Path
    language: str | None = None
    encoding: str = "utf-8-sig"
    columns: tuple[str, ...] = ()
    # The file came with a proposal, perhaps from a browser, so a remedy cannot be an option of `import`.
    uploaded: bool = False
    # Called now and then with the bytes read and the bytes in all.
    watchers: list[Callable[[int, int], None]] = field(default_factory=list)
    # What was filed in another way than it was written, or is no row's to tell, and how often.
    remarks: Counter[str] = field(default_factory=Counter)
    quotes: str | None = None
    # A line that cannot be decoded or split is one refusal, where it would otherwise stop the import.
    skip_bad: bool = False
    # A frequency list. Of the forms that affixes make, only those in it are taken.
    attested: Path | None = None

    @property
    def suffix(self) -> str:
        """The file's suffix under any compression."""
        return storage.suffix(str(self.path))

    def remark(self, text: str) -> None:
        if text in self.remarks or len(self.remarks) < MAX_REMARKS:
            self.remarks[text] += 1

    def sole_language(self) -> str:
        if self.language is None:
            remedy = "name it by" if self.uploaded else "pass --language with"
            raise InputError(f"{self.path} does not name its language; {remedy} a BCP 47 tag")
        return tidy_tag(self.language)

    def chosen(self, stated: str) -> str:
        """The tag under which to file what the file says is in a language. Leaves it out if another is asked for."""
        tag = canonical_tag(stated)
        wanted = tag if self.language is None else canonical_tag(self.language)
        # The user may know more than the file: its `sr` is `sr-Latn`.
        if f"{wanted}-".startswith(f"{tag}-"):
            return tidy_tag(self.language or stated)
        # Or take its `en-GB` as `en`, but not its `sr-Latn` as `sr`. Private subtags name languages of their own.
        scripts = [set(describe(either).scripts.split()) for either in (tag, wanted)]
        if tag.startswith(f"{wanted}-") and (set.intersection(*scripts) or not all(scripts)):
            return tag if "-x-" in tag and not scripts[1] else self.sole_language()
        raise LeftOut(OTHER_LANGUAGE)

    @contextmanager
    def binary(self) -> Iterator[tuple[IO[bytes], Callable[[], None]]]:
        """The decompressed bytes, and a function that reports how far they have been read."""
        if self.path.exists() and not self.path.is_file():
            raise InputError(f"{self.path} is not a file; name the file to import")
        with storage.opened(str(self.path)) as (content, stored):
            size = self.path.stat().st_size

            def report() -> None:
                for watcher in self.watchers:
                    watcher(stored.tell(), size)

            if self.suffix != ".zip":
                yield content, report
                return
            try:
                with zipfile.ZipFile(content) as archive:
                    if len(archive.namelist()) != 1:
                        raise InputError(f"{self.path} does not hold exactly one file; unpack it")
                    yield archive.open(archive.namelist()[0]), report
            except (zipfile.BadZipFile, RuntimeError) as error:
                raise InputError(f"cannot read {self.path} ({error}); unpack it") from error

    def unchecked_lines(self) -> Iterator[str]:
        with self.binary() as (stream, report):
            for number, line in enumerate(textio.lines(stream, self.encoding, str(self.path))):
                if number % 1024 == 0:
                    report()
                yield line

    def text(self) -> Iterator[str]:
        """The lines, with their line feeds. With `skip_bad`, one that cannot be read is NUL, which is no row."""
        for number, line in enumerate(self.unchecked_lines(), 1):
            if fault := textio.line_fault(line, self.encoding):
                self.unreadable(number, fault)
            yield "\0" if fault else line

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, numbered."""
        return ((number, line.rstrip()) for number, line in enumerate(self.text(), 1) if line and not line.isspace())

    def unreadable(self, line: int, fault: str) -> Refusal:
        """Such a line may mean that the whole file is misread, so it stops the import unless the user has said."""
        if not self.skip_bad:
            joint = " or " if ", or pass --" in fault else ", or pass "
            raise InputError(f"{self.path}, line {line}: {fault}{joint}--skip-bad")
        return Refusal(line, MALFORMED, fault)

    def sheets(self, score: sheets.Score) -> Iterator[sheets.Sheet]:
        with self.binary() as (stream, report):
            for sheet in sheets.read(stream, str(self.path), score, encoding=self.encoding, quotes=self.quotes):
                yield sheet._replace(rows=_reporting(sheet.rows, report))


def _reporting(rows: Iterator[DelimitedRow], report: Callable[[], None]) -> Iterator[DelimitedRow]:
    for number, row in enumerate(rows):
        if number % 1024 == 0:
            report()
        yield row
