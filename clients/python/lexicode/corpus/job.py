"""The whole job: plan the parts, have them encoded here or on a cluster, and write the manifest."""

import logging
import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing
from threading import Event
from typing import Any

from lexicode.corpus.destination import WORK, CorpusFolder
from lexicode.corpus.manifest import MANIFEST, manifest_bytes
from lexicode.corpus.plan import CorpusInput, Part, plan
from lexicode.corpus.shard import ShardEntry
from lexicode.corpus.worker import Job, Receipt, encode_part
from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError, MismatchError
from lexicode.formats import checksummed
from lexicode.inputs import storage
from lexicode.inputs.documents import InputOptions, locate

SHARD_BYTES = 32 << 20
MAX_SHARD_BYTES = 1 << 30
# Each thread holds one shard, so this bounds the memory.
_MOST_THREADS = 4

_log = logging.getLogger("lexicode")


def encode_corpus(
    tokenizer: Tokenizer,
    files: Iterable[str | os.PathLike[str]],
    output: str | os.PathLike[str],
    *,
    language: str | None = None,
    prefix: str | None = None,
    skip_bad: bool = False,
    shard_bytes: int = SHARD_BYTES,
    threads: int | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> dict[str, Any]:
    """Encode files into the folder `output`, or resume doing so, and return the manifest.

    The arguments are the options of `lexicode corpus`; `reading` takes documents, field, format, encoding, quotes.
    On a finished corpus it checks the shards, and encodes again if any is damaged.

    Examples:
        >>> with open("text.txt", "w") as file:
        ...     print("The mice ran.", file=file)
        >>> len(encode_corpus(load(languages=["en"], size=8000), ["text.txt"], "shards")["shards"])
        1
    """
    from lexicode.support.progress import reporting

    if unknown := reading.keys() - InputOptions._fields:
        raise InputError(
            f"there is no option {min(unknown)!r}; those for reading are {', '.join(InputOptions._fields)}"
        )
    if prefix is not None and prefix not in tokenizer.controls:
        raise InputError(f"the table has no control {prefix!r}; it has {', '.join(tokenizer.controls)}")
    if not 0 < shard_bytes <= MAX_SHARD_BYTES or (threads is not None and threads < 1):
        raise InputError(f"a shard takes from 1 to {MAX_SHARD_BYTES:,} bytes of text, and a job at least one thread")
    if scheduler and threads is not None:
        raise InputError("--threads has no effect with --scheduler, whose workers have their own; leave it out")
    tokenizer.encode("", language)
    row = None if prefix is None else tokenizer.controls[prefix]
    job = Job(_absolute(output), tokenizer.digest, InputOptions(**reading), language, row, skip_bad, shard_bytes)
    paths = [files] if isinstance(files, str | os.PathLike) else files
    # The output may lie in a folder of the input, where a resumed job would find its own shards.
    inputs = [_describe(path) for path in map(_absolute, storage.expand(paths)) if not _is_inside(path, job.output)]
    if not inputs:
        raise InputError(f"there is no input outside {job.output}; name some files, and another folder for the output")
    for name, reason in job.reading.unused(file.path for file in inputs).items():
        if getattr(job.reading, name) != InputOptions._field_defaults[name]:
            raise InputError(f"--{name} has no effect {reason}; leave it out")
    parts = plan(inputs, job.reading, shard_bytes)
    identity = checksummed.digest([[file.path for file in inputs], job.settings])
    stamps = checksummed.digest(inputs)

    destination = CorpusFolder(job.output)
    if not _claim(destination, identity, stamps, job):
        with reporting("Encoding", sum(part.size for part in parts)) as bar:
            if scheduler:
                from lexicode.corpus.cluster import on_dask

                receipts = on_dask(parts, job, tokenizer, scheduler, bar.advance)
            else:
                receipts = _on_threads(parts, job, tokenizer, threads, bar.advance)
            with closing(receipts):
                shards, skipped = _collect(parts, receipts, job)
        if not shards:
            raise InputError("the files hold no document; check them, --format and --field")
        destination.keep_only(shards)
        about = {"job": identity, "inputs": stamps, "reading": job.reading._asdict(), "language": language}
        with destination.writing(MANIFEST) as file:
            file.write(manifest_bytes(tokenizer, {**about, "prefix": prefix, "skipped": skipped}, shards))
    destination.clear_work()
    return dict(destination.read_json(MANIFEST))


def _absolute(path: str | os.PathLike[str]) -> str:
    """Links stay, since a link's name may be all that tells the file's format."""
    return os.fspath(path) if "://" in os.fspath(path) else os.path.abspath(path)  # noqa: PTH100


def _is_inside(path: str, folder: str) -> bool:
    return path.removeprefix("file://").startswith(folder.removeprefix("file://").rstrip("/") + "/")


def _describe(path: str) -> CorpusInput:
    system, name = storage.filesystem(path)
    with storage.failing_as(path):
        about = system.info(name)
        if about["size"] is None or (about["type"] != "file" and not system.isfile(name)):
            raise InputError(f"{path} is not a regular file, so the job could not resume; save it to one first")
        return CorpusInput(path, about["size"], str(about.get("mtime") or system.ukey(name)))


def _claim(destination: CorpusFolder, identity: str, stamps: str, job: Job) -> bool:
    """Take the folder for this job, and tell whether the job is done already."""
    names = set(destination.names()) - {WORK}
    claim = {"job": identity, "pin": {"table_digest": job.table}}
    if not names:
        destination.note("job", claim)
        return False
    finished = MANIFEST in names
    begun = destination.read_json(MANIFEST) if finished else destination.recall("job")
    if not isinstance(begun, dict) or not isinstance(begun.get("pin"), dict):
        raise InputError(f"{job.output} holds other files; name an empty or a new folder")
    if (table := begun["pin"].get("table_digest")) != job.table:
        raise MismatchError(f"{job.output} is of table {table}, not {job.table}; delete it, or name another folder")
    if begun.get("job") != identity or (finished and begun.get("inputs") != stamps):
        raise InputError(f"{job.output} was made from other files or options; delete it, or name another folder")
    if finished and not _is_intact(begun, destination):
        destination.note("job", claim)
        destination.system.rm_file(destination.path(MANIFEST))
        return False
    return finished


def _is_intact(manifest: dict[str, Any], destination: CorpusFolder) -> bool:
    fields = dict(manifest)
    if fields.pop("checksum", None) != checksummed.digest(fields):
        return False
    return all(destination.holds(ShardEntry(**shard)) for shard in fields["shards"])


def _on_threads(
    parts: list[Part], job: Job, tokenizer: Tokenizer, threads: int | None, advance: Callable[[int], None]
) -> Generator[Receipt]:
    stopped = Event()

    def step(size: int) -> None:
        if stopped.is_set():
            raise CancelledError
        advance(size)

    pool = ThreadPoolExecutor(threads or min(_MOST_THREADS, os.cpu_count() or 1))
    try:
        yield from pool.map(lambda part: encode_part(part, job, tokenizer, step), parts)
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)


def _collect(parts: list[Part], receipts: Iterable[Receipt], job: Job) -> tuple[list[ShardEntry], int]:
    """The shards in order, and the number of records skipped. Here faults get their lines in the whole file."""
    shards: list[ShardEntry] = []
    skipped, lines, windows_file = 0, 0, None
    for part, receipt in zip(parts, receipts, strict=True):
        before = []
        for span, span_lines in zip(part.spans, receipt.lines, strict=False):
            before.append(lines if span.start else 0)
            lines = before[-1] + span_lines
        for index, line, cause in receipt.faults:
            place = locate(part.spans[index].path, before[index] + line, job.reading)
            if not job.skip_bad:
                raise InputError(f"{place}: {cause}, or pass --skip-bad")
            _log.warning("skipped %s: %s", place, cause)
        if unlisted := receipt.skipped - len(receipt.faults):
            _log.warning("skipped %d more records after that one", unlisted)
        shards += receipt.shards
        skipped += receipt.skipped
        windows_file = windows_file or receipt.windows_file
    if windows_file:
        _log.warning(
            "%s has CR LF line ends, which were kept as text; --documents line or paragraph drops them", windows_file
        )
    return shards, skipped
