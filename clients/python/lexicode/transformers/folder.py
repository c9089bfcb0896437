"""What a saved tokenizer or model records of itself: its configuration, its table and the table's pin."""

import shutil
from pathlib import Path
from typing import Any

from transformers import AutoConfig, PreTrainedConfig

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import FormatError, InputError, LexicodeError, MismatchError
from lexicode.formats import lockfile
from lexicode.formats.lockfile import BUNDLED, ExtensionPin, Lock, ReleasePin
from lexicode.support.files import replacing

TABLE = "table.lxc"
LOCK = lockfile.NAME
# Format 2 added this number, `roles`, `embedding_scale`, `vocab_size`, and among the weights the end words of phrases.
FORMAT = 2


class LexicodeConfig(PreTrainedConfig):
    """The configuration of a causal model's body, the digest of its table, and the options of its embedding.

    An `embedding_scale` of None is the body's own.
    """

    model_type = "lexicode"
    sub_configs = {"text_config": AutoConfig}  # noqa: RUF012
    keys_to_ignore_at_inference = ["cache", "aux_loss", "router_logits"]  # noqa: RUF012

    def __init__(
        self,
        text_config: PreTrainedConfig | dict[str, Any] | None = None,
        table_digest: str = "",
        modifiers: str = "fixed",
        spelling: bool = True,
        *,
        roles: bool = True,
        embedding_scale: float | None = 1.0,
        vocab_size: int | None = None,
        lexicode_format: int = FORMAT,
        **kwargs: Any,
    ) -> None:
        if lexicode_format > FORMAT:
            raise FormatError(f"this model was saved in format {lexicode_format}, not {FORMAT}; upgrade lexicode")
        self.text_config = AutoConfig.for_model(**text_config) if isinstance(text_config, dict) else text_config
        self.table_digest = table_digest
        self.modifiers = modifiers
        self.spelling = spelling
        self.roles = roles
        self.embedding_scale = embedding_scale
        self.vocab_size = vocab_size
        self.lexicode_format = FORMAT
        # The base class sets these on the body's configuration too, to None unless it is told otherwise. A live body
        # without an attention implementation makes no causal mask. In a dictionary, "" is this configuration alone.
        for name in ("attn_implementation", "experts_implementation"):
            if kwargs.get(name) is None:
                kwargs[name] = {"": None}
        kwargs.setdefault("dtype", getattr(self.text_config, "dtype", None))
        super().__init__(**kwargs)


def save_table(tokenizer: Tokenizer, folder: Path, prefix: str = "") -> tuple[str, str]:
    table, lock, metadata = folder / f"{prefix}{TABLE}", folder / f"{prefix}{LOCK}", tokenizer.metadata
    # Replaced, never overwritten: the table there may be the very one that is mapped.
    with replacing(table) as scratch:
        shutil.copyfile(tokenizer.path, scratch)
    release = ReleasePin(metadata["release"], metadata["release_digest"], BUNDLED, metadata["encoder"])
    extension = ExtensionPin(folder / "lexicode.fit", metadata["extension"]) if metadata["extension"] else None
    pinned = Lock(release, tokenizer.profile, extension, tokenizer.digest)
    # A project's own lock also knows where its release and extension are.
    if not _pins_alike(lock, pinned):
        with replacing(lock) as scratch:
            scratch.write_bytes(lockfile.lock_bytes(pinned, folder))
    return str(table), str(lock)


def _pins_alike(path: Path, lock: Lock) -> bool:
    try:
        held = lockfile.read_lock(path)
    except LexicodeError:
        return False
    first, second = ((p.table, p.release.digest, p.profile, p.extension and p.extension.digest) for p in (held, lock))
    return first == second


def open_table(table: str | None, lock: str | None) -> Tokenizer:
    if table is None or lock is None:
        raise InputError(f"pass a lexicode tokenizer, or load a folder that has both {TABLE} and {LOCK}")
    tokenizer, pinned = Tokenizer(Path(table)), lockfile.read_lock(Path(lock)).table
    if tokenizer.digest != pinned:
        raise MismatchError(f"{table} is table {tokenizer.digest}, but {lock} pins {pinned}; save the folder again")
    return tokenizer
