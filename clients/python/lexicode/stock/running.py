"""Running the base model on the CPU, before and after it gets new rows."""

import math
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AutoModelForCausalLM

from lexicode.errors import InputError
from lexicode.stock.base import Base, loading
from lexicode.stock.vectors import Rows
from lexicode.stock.weights import Weights

# A smaller checkpoint runs in float32, unless it is in bfloat16 and the processor has that.
_SMALL_BYTES = 1 << 30
_BATCH_TOKENS, _LONGEST = 256, 256


class States(NamedTuple):
    """For each token of some texts: what the model knew before it."""

    hidden: Tensor  # times a head's row, it gives that token's logit
    old_mass: Tensor  # the log of the summed exponentials of the old tokens' logits
    new: Tensor  # the token's place among the new ones; negative for an old one
    nats: Tensor
    first: Tensor  # whether the token opens its text

    @classmethod
    def joined(cls, parts: Sequence["States"]) -> "States":
        return cls(*map(torch.cat, zip(*parts, strict=True)))

    def where(self, mask: Tensor) -> "States":
        return States(*(field[mask] for field in self))


class Runner:
    def __init__(self, base: Base, weights: Weights, progress: Callable[[int], object]) -> None:
        if weights.bytes > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"):
            raise InputError(
                f"{base.name} has {weights.bytes / 1e9:.0f} GB, more than this machine's memory; use --no-run"
            )
        abilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()  # older versions do not say
        quick = weights.dtype == "BF16" and (abilities.get("avx512_bf16") or abilities.get("bf16"))
        dtype = "auto" if quick or weights.bytes >= _SMALL_BYTES else torch.float32
        with loading(f"the model {base.name}"):
            self._model: Any = AutoModelForCausalLM.from_pretrained(base.folder, dtype=dtype, trust_remote_code=False)
        self._first_new, self._progress = len(base.bpe.tokens), progress
        known = (base.tokenizer.bos_token_id, base.tokenizer.eos_token_id, *base.bpe.encode(["\n"])[0])
        self._start = next(token for token in known if token is not None)
        self._longest = min(
            _LONGEST, getattr(self._model.config.get_text_config(), "max_position_embeddings", _LONGEST)
        )

    @torch.no_grad()
    def mean_rows(self) -> tuple[Tensor, Tensor]:
        """Of the old tokens, in the input embedding and in the head."""
        inputs, head = self._model.get_input_embeddings().weight, self._model.get_output_embeddings().weight
        return inputs[: self._first_new].float().mean(0), head[: self._first_new].float().mean(0)

    @torch.no_grad()
    def set_rows(self, new: Rows) -> None:
        size = self._first_new + len(new.inputs)
        with torch.random.fork_rng(devices=[]):
            self._model.resize_token_embeddings(size, mean_resizing=False)
        head = self._model.get_output_embeddings()
        self._model.get_input_embeddings().weight[self._first_new :] = new.inputs
        head.weight[self._first_new :] = new.outputs
        if new.bias is not None:
            head.bias[self._first_new :] = new.bias

    def bits_per_byte(self, texts: Sequence[str], tokens: Sequence[list[int]]) -> float:
        return float(self.states(tokens).nats.sum()) / math.log(2) / sum(len(text.encode()) for text in texts)

    def states(self, texts: Sequence[list[int]]) -> States:
        """A long text is run in parts. Parts of like length share a batch."""
        parts = [text[at : at + self._longest] for text in texts for at in range(0, len(text), self._longest)]
        parts.sort(key=len)
        batches = []
        while parts:
            count = max(1, _BATCH_TOKENS // len(parts[-1]))
            batches.append(self._run(parts[-count:]))
            del parts[-count:]
        return States.joined(batches)

    @torch.no_grad()
    def _run(self, texts: list[list[int]]) -> States:
        width = max(map(len, texts))
        tokens = torch.tensor([[self._start, *text, *[self._start] * (width - len(text))] for text in texts])
        used = torch.arange(width) < torch.tensor([*map(len, texts)])[:, None]
        seen: list[Tensor] = []
        with self._model.get_output_embeddings().register_forward_hook(lambda _, ins, out: seen.extend([ins[0], out])):
            logits = self._model(input_ids=tokens[:, :-1], use_cache=False).logits[used].float()
        hidden, raw, targets = seen[0][used].float(), seen[1][0, 0].float(), tokens[:, 1:][used]
        # Some models scale or cap what their head gives.
        scale = logits[0] @ raw / (raw @ raw)
        self._progress(len(targets))
        return States(
            hidden * scale,
            logits[:, : self._first_new].logsumexp(1),
            targets - self._first_new,
            torch.nn.functional.cross_entropy(logits, targets, reduction="none"),
            (torch.arange(width) == 0).expand_as(used)[used],
        )
