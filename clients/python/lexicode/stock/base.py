"""The model to adapt, as a folder: its tokenizer and its small files. `weights` has the rest."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub
import transformers
from sentencepiece import sentencepiece_model_pb2
from tokenizers import Tokenizer, models
from transformers import AutoTokenizer
from transformers.models.auto import tokenization_auto

from lexicode.errors import InputError
from lexicode.stock import splitting
from lexicode.stock.bpe import Bpe, Json
from lexicode.support.files import PathLike, checked_path

CONFIG, INDEX, WEIGHTS = "config.json", "model.safetensors.index.json", "model.safetensors"
_SENTENCEPIECE = "tokenizer.model"
_PLAIN_MODULE = "tokenization_plain"
_PLAIN_CODE = """# Naming this file keeps AutoTokenizer to the rule in tokenizer.json.
# It runs only with trust_remote_code=True.
from transformers import PreTrainedTokenizerFast
"""
# They still hold for the adapted model. The base's README and its other copies of the vocabulary do not.
_KEPT = (
    "generation_config.json",
    "modules.json",
    "*sentence*.json",
    "[0-9]_*/*",
    "*processor_config.json",
    "LICENSE*",
    "NOTICE*",
    "USE_POLICY*",
)
_FETCHED = (CONFIG, INDEX, "*token*.json", "*.model", "vocab.*", "merges.txt", "*chat_template*", *_KEPT)
# New pieces merge after all old ones, of which some are scored -1e9. A float32 that large tells steps of 256 apart.
_FIRST_SCORE, _SCORE_STEP = -2e9, -256


@contextmanager
def quietly() -> Iterator[None]:
    """transformers' own bars and advice would break into ours."""
    level, bars = transformers.logging.get_verbosity(), transformers.logging.is_progress_bar_enabled()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(level)
        if bars:
            transformers.logging.enable_progress_bar()


@contextmanager
def loading(what: str) -> Iterator[None]:
    """The libraries raise errors of every kind, some as a bare Exception, for a file that they cannot use."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = str(error).strip().split("\n")[0][:300] or type(error).__name__
        raise InputError(
            f"cannot load {what} ({cause}); check that transformers loads it without remote code"
        ) from error


class Base:
    """`model` is a folder, or a name on the Hugging Face hub."""

    def __init__(self, model: PathLike) -> None:
        path = checked_path(model)
        self._on_hub = not path.exists()
        self.name = str(model) if self._on_hub else path.resolve().name
        if path.is_file():
            raise InputError(f"{path} is a file; name the model's folder")
        self.folder = self._download(_FETCHED) if self._on_hub else path
        with loading(f"the tokenizer of {model}"):
            self.tokenizer: Any = AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)
        if not hasattr(self.tokenizer, "backend_tokenizer"):
            raise InputError(f"{model} has a {type(self.tokenizer).__name__}, which is no BPE; use another model")
        self.backend: Tokenizer = self.tokenizer.backend_tokenizer
        self.is_word_piece = isinstance(self.backend.model, models.WordPiece)
        if not self.is_word_piece:
            self.bpe = Bpe.of(self.backend, str(model))
        if self.backend.get_vocab_size(with_added_tokens=False) < 128:
            raise InputError(f"{model} has no tokenizer; save the model's tokenizer into that folder")
        self.first_new = max(self.backend.get_vocab().values()) + 1
        if self.backend.token_to_id("<|notimestamps|>") is not None:
            raise InputError(
                f"{model} takes every id after its special tokens for a timestamp, so new words would decode as times;"
                " fine-tune it with its own tokenizer"
            )

    def shards(self) -> list[str]:
        """The names of the weights' files, which are downloaded if need be."""
        names = [WEIGHTS]
        if (self.folder / INDEX).exists():
            with loading(f"{self.folder / INDEX}"):
                names = sorted({Path(name).name for name in read_json(self.folder / INDEX)["weight_map"].values()})
        if self._on_hub:
            self._download(names, self.folder.name)
        if missing := [name for name in (CONFIG, *names) if not (self.folder / name).is_file()]:
            raise InputError(
                f"{self.name} has no {missing[0]}; save it with save_pretrained, which writes safetensors,"
                " or use --tokenizer-only"
            )
        return names

    def write_tokenizer(self, spec: Json, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        for stale in ("vocab.json", "vocab.txt", "merges.txt", _SENTENCEPIECE):
            (folder / stale).unlink(missing_ok=True)
        write_json(folder / "tokenizer.json", spec)
        settings = read_json(folder / "tokenizer_config.json")
        for stale in ("auto_map", "is_local", "local_files_only", "vocab_file", "merges_file"):
            settings.pop(stale, None)
        # transformers 4 takes a list under this name only.
        if isinstance(settings.get("extra_special_tokens"), list):
            settings["additional_special_tokens"] = settings.pop("extra_special_tokens")
        # A model's own class would build its own splitting rule again. This name is known to transformers 4 as well.
        settings |= {
            "tokenizer_class": "PreTrainedTokenizerFast",
            "model_input_names": self.tokenizer.model_input_names,
        }
        if not self.is_word_piece and spec["pre_tokenizer"] != self.bpe.spec["pre_tokenizer"]:
            settings |= splitting.REFUSED_BY_GPT2
            if self._imposes_its_class():
                settings["auto_map"] = {"AutoTokenizer": [None, f"{_PLAIN_MODULE}.PreTrainedTokenizerFast"]}
                (folder / f"{_PLAIN_MODULE}.py").write_text(_PLAIN_CODE, "utf-8")
        write_json(folder / "tokenizer_config.json", settings)
        if not self.is_word_piece and not self.bpe.byte_level and (self.folder / _SENTENCEPIECE).exists():
            with loading(f"{self.folder / _SENTENCEPIECE}"):
                extended = _with_new_pieces((self.folder / _SENTENCEPIECE).read_bytes(), Bpe(spec))
            (folder / _SENTENCEPIECE).write_bytes(extended)

    def _imposes_its_class(self) -> bool:
        """For some model types AutoTokenizer ignores the folder's class, unless the folder also has an `auto_map`."""
        model_type = (self.folder / CONFIG).exists() and read_json(self.folder / CONFIG).get("model_type")
        return model_type in tokenization_auto.MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS

    def copy_settings(self, folder: Path) -> None:
        for path in (path for pattern in _KEPT for path in self.folder.glob(pattern) if path.is_file()):
            (copy := folder / path.relative_to(self.folder)).parent.mkdir(exist_ok=True)
            shutil.copyfile(path, copy)

    def _download(self, patterns: Sequence[str], revision: str | None = None) -> Path:
        try:
            found = huggingface_hub.snapshot_download(
                self.name, revision=revision, allow_patterns=list(patterns), ignore_patterns=["[!0-9]*/*", "*.bin"]
            )
        except (OSError, ValueError) as error:
            cause = str(error).strip().split("\n")[0][:200]
            raise InputError(
                f"{self.name} is no folder, and the Hugging Face hub did not give it ({cause}); check the name,"
                " the network, and for a gated model your login"
            ) from error
        return Path(found)


def _with_new_pieces(stored: bytes, bpe: Bpe) -> bytes:
    """`tokenizer.model`, for the tools that read it and not `tokenizer.json`."""
    model: Any = sentencepiece_model_pb2.ModelProto.FromString(stored)  # type: ignore[attr-defined]
    for number, token in enumerate(bpe.tokens[len(model.pieces) :], len(model.pieces)):
        kind = "NORMAL" if token and number not in bpe.added else "USER_DEFINED"
        model.pieces.add(piece=token or f"<unused id {number}>", score=_FIRST_SCORE + _SCORE_STEP * number, type=kind)
    return bytes(model.SerializeToString())


def check_written(folder: Path, spec: Json, texts: Sequence[str]) -> None:
    """AutoTokenizer must give the tokens that were meant, which a model type's own class may not."""
    loaded = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    found, meant = (
        (each.get_vocab(), [each.encode(text, add_special_tokens=False).ids for text in texts])
        for each in (loaded.backend_tokenizer, Tokenizer.from_str(json.dumps(spec)))
    )
    if found != meant:
        raise InputError(
            f"transformers loads this model's tokenizer as {type(loaded).__name__}, which changes the new tokens;"
            " try --split base"
        )


def read_json(path: Path) -> Json:
    content: Json = json.loads(path.read_bytes())
    return content


def write_json(path: Path, content: Json) -> None:
    path.write_text(json.dumps(content, ensure_ascii=False, indent=2) + "\n", "utf-8")
