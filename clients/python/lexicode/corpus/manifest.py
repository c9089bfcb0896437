"""`corpus.json`: the pin that a corpus was encoded with, and its shards. It is written last."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lexicode.corpus.shard import FORMAT, SHARD_NAME, ShardEntry
from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import FormatError
from lexicode.formats import checksummed

MANIFEST = "corpus.json"
_KIND = "corpus manifest"
_REMEDY = "copy it again, or encode the corpus again"


def manifest_bytes(tokenizer: Tokenizer, about: Mapping[str, object], shards: Sequence[ShardEntry]) -> bytes:
    pin = {
        name: tokenizer.metadata.get(name) for name in ("release", "release_digest", "profile", "extension", "encoder")
    }
    fields = {
        "pin": {**pin, "table_digest": tokenizer.digest, "rows": tokenizer.vocab_size},
        **about,
        "documents": sum(shard.documents for shard in shards),
        "tokens": sum(shard.tokens for shard in shards),
        "shards": [shard._asdict() for shard in shards],
    }
    return checksummed.dumps(_KIND, FORMAT, fields)


def read_manifest(folder: Path, *, exact: bool = False) -> tuple[dict[str, Any], str, list[ShardEntry]]:
    """Its fields, its table's digest and its shards."""
    path = folder / MANIFEST
    if not path.exists():
        raise FormatError(
            f"{folder} has no {MANIFEST}, so it is not a finished corpus; run `lexicode corpus` to the end"
        )
    fields = checksummed.read(path, _KIND, FORMAT, _REMEDY, exact=exact)
    try:
        shards = [ShardEntry(**shard) for shard in fields["shards"]]
        for shard in shards:
            if not SHARD_NAME.fullmatch(shard.name) or not all(type(n) is int and 0 <= n < 1 << 40 for n in shard[1:4]):
                raise ValueError(f"{shard.name!r:.40} is not listed as a shard is")
        return fields, fields["pin"]["table_digest"], shards
    except (KeyError, TypeError, ValueError) as error:
        raise FormatError(f"{path} has a missing or mistaken field ({error}); {_REMEDY}") from error
