"""Running a job's parts on Dask. Workers need the input and the output; the table is sent to them."""

import shutil
from collections.abc import Callable, Generator
from functools import lru_cache

from lexicode.corpus.destination import WORK, CorpusFolder
from lexicode.corpus.plan import Part
from lexicode.corpus.worker import Job, Receipt, encode_part
from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError, MismatchError
from lexicode.formats.table import Table
from lexicode.pins import building, cache
from lexicode.support.extras import require
from lexicode.support.files import replacing

_TABLE = f"{WORK}/table.lxc"
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 600


def on_dask(
    parts: list[Part], job: Job, tokenizer: Tokenizer, scheduler: str, advance: Callable[[int], None]
) -> Generator[Receipt]:
    distributed = require("distributed", "corpus")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}; check the address and that it runs") from error
    with client:
        with tokenizer.path.open("rb") as table, CorpusFolder(job.output).writing(_TABLE) as copy:
            shutil.copyfileobj(table, copy)
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            for part, future in zip(parts, client.map(_on_worker, parts, job=job, pure=False), strict=True):
                yield future.result()
                # Otherwise Dask would work the part again if the worker that holds its receipt died.
                future.release()
                advance(part.size)
        # The scheduler unpickles the tasks too, and raises RuntimeError if it cannot import them.
        except (distributed.KilledWorker, distributed.CancelledError, TimeoutError, ImportError, RuntimeError) as error:
            raise InputError(
                f"the cluster at {scheduler} could not finish the job ({type(error).__name__});"
                " check that its scheduler and workers run and have lexicode, then run the same command to resume"
            ) from error


def _on_worker(part: Part, job: Job) -> Receipt:
    return encode_part(part, job, fetch_table(job.output, job.table), lambda _: None)


@lru_cache(maxsize=4)
def fetch_table(output: str, digest: str) -> Tokenizer:
    path = cache.copied_table_path(digest)
    with cache.filling(path):
        if not building.is_intact(path) or Table(path).digest != digest:
            destination = CorpusFolder(output)
            if not destination.system.exists(destination.path(_TABLE)):
                raise InputError(f"a worker cannot see {output}; write to a folder or URL that all machines share")
            with replacing(path) as scratch:
                destination.system.get_file(destination.path(_TABLE), str(scratch))
                table = Table(scratch)
                table.verify()
                if table.digest != digest:
                    raise MismatchError(f"a worker was sent table {table.digest}, not {digest}; run the job again")
    return Tokenizer(path)
