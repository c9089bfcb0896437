"""Encoding one part into shards. Doing it twice, or again after a kill, writes the same bytes."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from lexicode.corpus.destination import CorpusFolder
from lexicode.corpus.plan import Part
from lexicode.corpus.shard import ShardEntry, ShardWriter
from lexicode.encoder.tokenizer import Tokenizer
from lexicode.formats import checksummed
from lexicode.inputs import storage
from lexicode.inputs.documents import MAX_LISTED_FAULTS, DocumentBatch, InputOptions, read_span


class Job(NamedTuple):
    output: str
    table: str
    reading: InputOptions
    language: str | None
    prefix: int | None  # the row put before each document
    skip_bad: bool
    shard_bytes: int

    @property
    def settings(self) -> list[object]:
        """What decides the shards. Skipping is left out, so that a job that met a bad record can go on from there."""
        # Corpora made before there was an option for quotes must be found finished.
        reading = self.reading if self.reading.quotes else self.reading[:-1]
        return ["", self.table, reading, self.language, self.prefix, False, self.shard_bytes]


@dataclass
class Receipt:
    """What came of a part. Its lines count from the start of each span: only the whole job knows what lay before."""

    shards: list[ShardEntry] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # in each span
    faults: list[tuple[int, int, str]] = field(default_factory=list)  # span, line, cause
    skipped: int = 0
    windows_file: str | None = None  # the first whose CR LF line ends were encoded


def encode_part(part: Part, job: Job, tokenizer: Tokenizer, advance: Callable[[int], None]) -> Receipt:
    """`advance` is told of stored bytes as they are read, and may raise to stop the work."""
    destination, key = CorpusFolder(job.output), checksummed.digest([part, job.settings])
    if noted := destination.recall(key):
        receipt = Receipt(**noted | {"shards": [ShardEntry(*shard) for shard in noted["shards"]]})
        if all(map(destination.holds, receipt.shards)):
            advance(part.size)
            return receipt
    receipt = Receipt()
    batches = _batches(part, job, receipt, advance)
    for number in count():
        name = f"{part.number:05}-{number:04}.lxs"
        # A compressed file is one part of many shards, so each shard is noted too, to be passed over on a resume.
        noted = destination.recall(f"{key}-{number}")
        done = ShardEntry(*noted) if noted and destination.holds(ShardEntry(*noted)) else None
        writer, size = ShardWriter(job.table, tokenizer.vocab_size), 0
        for batch in batches:
            if not done:
                _encode(batch, job, tokenizer, writer)
            size += sum(map(len, batch.texts)) + len(batch.texts)
            if size > job.shard_bytes * 9 // 8:
                break
        if receipt.faults and not job.skip_bad:
            return receipt
        if not size:
            break
        if not done:
            with destination.writing(name) as file:
                done = writer.write(file, name)
            destination.note(f"{key}-{number}", done)
        receipt.shards.append(done)
    destination.note(key, asdict(receipt))
    return receipt


def _batches(part: Part, job: Job, receipt: Receipt, advance: Callable[[int], None]) -> Iterator[DocumentBatch]:
    left = part.size
    for index, span in enumerate(part.spans):
        receipt.lines.append(0)
        kind = job.reading.format_of(span.path)
        with storage.opened(span.path) as (file, stored):
            position = span.start
            for batch in read_span(file, span, job.reading):
                receipt.lines[index] = batch.lines
                receipt.skipped += len(batch.faults)
                receipt.faults += [(index, *fault) for fault in batch.faults][: MAX_LISTED_FAULTS - len(receipt.faults)]
                if batch.faults and not job.skip_bad:
                    return
                if kind == "text" and not batch.continues and batch.texts and "\r\n" in batch.texts[0]:
                    receipt.windows_file = receipt.windows_file or span.path
                step = 0 if kind == "parquet" else min(left, stored.tell() - position)
                position, left = position + step, left - step
                advance(step)
                if batch.texts:
                    yield batch
    advance(left)


def _encode(batch: DocumentBatch, job: Job, tokenizer: Tokenizer, writer: ShardWriter) -> None:
    tokens = tokenizer.encode_batch(batch.texts, threads=1, language=job.language)
    ids, modifiers, starts = tokens.ids, tokens.modifiers, tokens.bounds[int(batch.continues) : -1]
    if job.prefix is not None:
        ids, modifiers = np.insert(ids, starts, job.prefix), np.insert(modifiers, starts, 0)
        starts = starts + np.arange(len(starts))
    writer.add(ids, modifiers, starts)
