"""A checkpoint's embedding and head: reading them alone, and writing the checkpoint again with more rows."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor
from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, MODEL_FOR_MASKED_LM_MAPPING, AutoConfig

from lexicode.errors import InputError
from lexicode.stock.base import CONFIG, INDEX, Base, loading, read_json, write_json
from lexicode.stock.vectors import OwnHead, TokenRows

# What checkpoints call the two modules.
_INPUTS = ("embed_tokens", "wte", "embed_in", "word_embeddings", "tok_embeddings", "embeddings", "embedding")
_HEADS = ("lm_head", "embed_out", "output", "decoder", "predictions", "vocab_projector")
_FLOATS = ("F32", "F16", "BF16", "F64")


class Weights:
    def __init__(self, base: Base) -> None:
        self._folder, self._shards = base.folder, base.shards()
        self._first_new = base.first_new
        self.bytes = sum((base.folder / shard).stat().st_size for shard in self._shards)
        with loading(f"the configuration of {base.name}"):
            config = AutoConfig.from_pretrained(base.folder, trust_remote_code=False)
            text = config.get_text_config()
            self._old_rows: int = text.vocab_size
        self.is_multimodal = text is not config
        if getattr(config, "is_encoder_decoder", False) or not (base.is_word_piece or _is_causal(text)):
            raise InputError(
                f"{base.name} is a {config.model_type} model, not a causal one, and not an encoder with WordPiece;"
                " use one of those, or write only the tokenizer with --tokenizer-only"
            )
        tied = getattr(config, "tie_word_embeddings", getattr(text, "tie_word_embeddings", False))
        self._tied = bool(tied) or base.is_word_piece
        self.can_have_own_head = not (self._tied and self.is_multimodal)
        # For each tensor with a row a token: its field in TokenRows, and its shard.
        self._tensors: dict[str, tuple[str, str]] = {}
        for shard in self._shards:
            with loading(f"{base.folder / shard}"), _opened(base.folder / shard) as file:
                for name in file.keys():  # noqa: SIM118
                    if role := self._role(name, file.get_slice(name), base.name):
                        self._tensors[name] = role, shard
                        self.dtype: str = file.get_slice(name).get_dtype()
        roles = sorted(role for role, _ in self._tensors.values() if role != "bias")
        if roles != ["head", "inputs"] and not (self._tied and len(roles) == 1):
            raise InputError(
                f"cannot find the embedding and the head, of {self._old_rows:,} rows, among the weights of"
                f" {base.name}; use the model before it was quantized, or --tokenizer-only"
            )

    def _role(self, name: str, tensor: Any, model: str) -> str | None:
        module, kind = ["", *name.split(".")][-2:]
        if tensor.get_shape()[:1] != [self._old_rows] or tensor.get_dtype() not in _FLOATS:
            return None
        if module in _HEADS:
            return "bias" if kind == "bias" else "head"
        if module not in _INPUTS and "embed_tokens" in module:
            raise InputError(f"{model} has a second embedding, {name}, that cannot be extended; use another model")
        return "inputs" if module in _INPUTS else None

    def rows(self) -> TokenRows:
        """The old tokens' rows, in the checkpoint's own type."""
        found = {}
        for name, (role, shard) in self._tensors.items():
            with _opened(self._folder / shard) as file:
                found[role] = self.old_part(file.get_tensor(name))
        if self._tied:
            return TokenRows(found["inputs" if "inputs" in found else "head"], None, found.get("bias"))
        return TokenRows(found["inputs"], found["head"], found.get("bias"))

    def old_part(self, table: Tensor) -> Tensor:
        """One row for each old token. A checkpoint may have spare rows, or none for its last added tokens."""
        if (lacking := self._first_new - len(table)) > 0:
            return torch.cat([table, table.mean(0).expand(lacking, *table.shape[1:])])
        return table[: self._first_new]

    def write(
        self, new: TokenRows, folder: Path, progress: Callable[[], object], own_head: OwnHead | None = None
    ) -> None:
        """A shard at a time. Those without the embedding or the head are only copied."""
        roles = {role for role, _ in self._tensors.values()}
        untied = {}
        size = max(self._old_rows, self._first_new + len(new.inputs))
        added = {"inputs": new.inputs, "head": new.outputs, "bias": new.bias}
        more = {"total_size": 0, "total_parameters": 0}
        for shard in self._shards:
            changed = {name: role for name, (role, held_in) in self._tensors.items() if held_in == shard}
            if changed:
                with _opened(self._folder / shard) as file:
                    tensors, metadata = {name: file.get_tensor(name) for name in file.keys()}, file.metadata()  # noqa: SIM118
                if own_head and "head" not in roles and "inputs" in changed.values():
                    inputs = next(tensors[name] for name, role in changed.items() if role == "inputs")
                    tensors[own_head.name], changed[own_head.name], untied = inputs, "head", {own_head.name: shard}
                    more = {
                        "total_size": more["total_size"] + inputs.nbytes,
                        "total_parameters": more["total_parameters"] + inputs.numel(),
                    }
                for name, role in changed.items():
                    old, rows = tensors[name], added[role]
                    assert rows is not None
                    spare = old[self._first_new + len(rows) :]
                    tensors[name] = torch.cat([self.old_part(old), rows.to(old.dtype), spare])
                    if own_head and role == "head":
                        tensors[name][own_head.tokens] = own_head.rows.to(old.dtype)
                    more["total_size"] += tensors[name].nbytes - old.nbytes
                    more["total_parameters"] += tensors[name].numel() - old.numel()
                _save(tensors, metadata, folder / shard)
                del tensors
            else:
                shutil.copyfile(self._folder / shard, folder / shard)
            progress()
        if (self._folder / INDEX).exists():
            index = read_json(self._folder / INDEX)
            index["weight_map"] |= untied
            totals = index.get("metadata", {})
            write_json(
                folder / INDEX, index | {"metadata": totals | {k: totals[k] + more[k] for k in more if k in totals}}
            )
        self._write_config(size, folder, untied=bool(own_head) and self._tied)

    def _write_config(self, size: int, folder: Path, untied: bool) -> None:
        config = read_json(self._folder / CONFIG)
        if untied:
            config["tie_word_embeddings"] = False
        if "text_config" in config:
            config["text_config"]["vocab_size"] = size
        if "text_config" not in config or "vocab_size" in config:
            config["vocab_size"] = size
        for stale in ("auto_map", "tokenizer_class"):
            config.pop(stale, None)
        write_json(folder / CONFIG, config)

    @property
    def shard_count(self) -> int:
        return len(self._shards)


def _is_causal(config: Any) -> bool:
    """RoBERTa has a causal class too, but its checkpoints attend both ways unless they say that they are decoders."""
    both_ways = type(config) in MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False)
    return type(config) in MODEL_FOR_CAUSAL_LM_MAPPING and not both_ways


def _opened(path: Path) -> Any:
    return safe_open(path, "pt")


def _save(tensors: dict[str, Tensor], metadata: dict[str, str] | None, path: Path) -> None:
    try:
        save_file(tensors, path, metadata or {"format": "pt"})
    except SafetensorError as error:
        raise OSError(str(error)) from error
    # safetensors leaves its file readable by its owner alone.
    shutil.copymode(path.with_name("tokenizer.json"), path)
