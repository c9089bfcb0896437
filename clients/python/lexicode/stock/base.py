"""The model to adapt, as a folder: its tokenizer and its small files. `weights` has the rest."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub
import transformers
from transformers import AutoTokenizer

from lexicode.errors import InputError
from lexicode.stock import sentencepiece_model
from lexicode.stock.bpe import Bpe, Json
from lexicode.support.files import PathLike, checked_path

CONFIG, INDEX, WEIGHTS = "config.json", "model.safetensors.index.json", "model.safetensors"
_SENTENCEPIECE = "tokenizer.model"
# They still hold for the adapted model. The base's README and its other copies of the vocabulary do not.
_KEPT = ("generation_config.json", "*processor_config.json", "LICENSE*", "NOTICE*", "USE_POLICY*")
_FETCHED = (CONFIG, INDEX, "*token*.json", "*.model", "vocab.*", "merges.txt", "*chat_template*", *_KEPT)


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
        self.bpe = Bpe.of(self.tokenizer.backend_tokenizer, str(model))
        if len(self.bpe.model["vocab"]) < 128:
            raise InputError(f"{model} has no tokenizer; save the model's tokenizer into that folder")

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

    def imposed_class(self) -> str | None:
        """For some model types AutoTokenizer takes a class with a rule of its own, whatever the folder says."""
        if not (self.folder / CONFIG).exists():
            return None
        with tempfile.TemporaryDirectory() as trial:
            shutil.copyfile(self.folder / CONFIG, Path(trial, CONFIG))
            empty: Json = self.bpe.changed({"vocab": {}, "merges": []}, post_processor=None).spec | {"added_tokens": []}
            write_json(Path(trial, "tokenizer.json"), empty)
            write_json(Path(trial, "tokenizer_config.json"), {"tokenizer_class": "PreTrainedTokenizerFast"})
            loaded = type(AutoTokenizer.from_pretrained(trial, trust_remote_code=False))
        return None if loaded is transformers.TokenizersBackend else loaded.__name__

    def write_tokenizer(self, bpe: Bpe, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        for stale in ("vocab.json", "merges.txt", _SENTENCEPIECE):
            (folder / stale).unlink(missing_ok=True)
        write_json(folder / "tokenizer.json", bpe.spec)
        # A model's own class would build its own splitting rule again. This name is known to transformers 4 as well.
        settings = read_json(folder / "tokenizer_config.json") | {
            "tokenizer_class": "PreTrainedTokenizerFast",
            "model_input_names": self.tokenizer.model_input_names,
        }
        unwanted = ("auto_map", "is_local", "local_files_only", "vocab_file", "merges_file")
        write_json(folder / "tokenizer_config.json", {key: settings[key] for key in settings if key not in unwanted})
        if not bpe.byte_level and (self.folder / _SENTENCEPIECE).exists():
            with loading(f"{self.folder / _SENTENCEPIECE}"):
                extended = sentencepiece_model.extended((self.folder / _SENTENCEPIECE).read_bytes(), bpe)
            (folder / _SENTENCEPIECE).write_bytes(extended)

    def copy_settings(self, folder: Path) -> None:
        for path in (path for pattern in _KEPT for path in self.folder.glob(pattern) if path.is_file()):
            shutil.copyfile(path, folder / path.name)

    def _download(self, patterns: Sequence[str], revision: str | None = None) -> Path:
        try:
            found = huggingface_hub.snapshot_download(
                self.name, revision=revision, allow_patterns=list(patterns), ignore_patterns=["*/*"]
            )
        except (OSError, ValueError) as error:
            cause = str(error).strip().split("\n")[0][:200]
            raise InputError(
                f"{self.name} is no folder, and the Hugging Face hub did not give it ({cause}); check the name,"
                " the network, and for a gated model your login"
            ) from error
        return Path(found)


def check_written(folder: Path, bpe: Bpe, texts: Sequence[str]) -> None:
    """AutoTokenizer must give the tokens that were meant, which a model type's own class may not."""
    loaded = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    found = Bpe.of(loaded.backend_tokenizer)
    if found.tokens != bpe.tokens or found.encode(texts) != bpe.encode(texts):
        raise InputError(
            f"transformers loads this model's tokenizer as {type(loaded).__name__}, which changes the new tokens;"
            " try --split base"
        )


def read_json(path: Path) -> Json:
    content: Json = json.loads(path.read_bytes())
    return content


def write_json(path: Path, content: Json) -> None:
    path.write_text(json.dumps(content, ensure_ascii=False, indent=2) + "\n", "utf-8")
