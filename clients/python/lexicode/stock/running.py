"""Running the base model on the CPU, before and after it gets new rows."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import psutil
import torch
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoModelForImageTextToText, GenerationConfig

from lexicode.errors import InputError
from lexicode.stock.base import Base, loading
from lexicode.stock.vectors import OwnHead, TokenRows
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


class _FarEnoughError(Exception):
    """Ends a forward pass at an early layer."""


class Runner:
    def __init__(self, base: Base, weights: Weights, progress: Callable[[int], object]) -> None:
        if weights.bytes > psutil.virtual_memory().total:
            raise InputError(
                f"{base.name} has {weights.bytes / 1e9:.0f} GB, more than this machine's memory; use --no-run"
            )
        abilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()  # older versions do not say
        quick = weights.dtype == "BF16" and (abilities.get("avx512_bf16") or abilities.get("bf16"))
        dtype = "auto" if quick or weights.bytes >= _SMALL_BYTES else torch.float32
        with loading(f"the model {base.name}"):
            kind: Any = AutoModelForImageTextToText if weights.is_multimodal else AutoModelForCausalLM
            self._model: Any = kind.from_pretrained(base.folder, dtype=dtype, trust_remote_code=False).requires_grad_(
                False
            )
        self._first_new, self._progress = len(base.bpe.tokens), progress
        known = (base.tokenizer.bos_token_id, base.tokenizer.eos_token_id, *base.bpe.encode(["\n"])[0])
        self._start = next(token for token in known if token is not None)
        self._longest = min(
            _LONGEST, getattr(self._model.config.get_text_config(), "max_position_embeddings", _LONGEST)
        )

    @cached_property
    def _early_layers(self) -> Any:
        """The first third."""
        count = self._model.config.get_text_config().num_hidden_layers
        lists = (each for each in self._model.get_decoder().modules() if isinstance(each, torch.nn.ModuleList))
        return next(each for each in lists if len(each) == count)[: max(count // 3, 1)]

    @property
    def early_parameters(self) -> int:
        return sum(each.numel() for each in self._early_layers.parameters())

    @property
    def width(self) -> int:
        return int(self._model.config.get_text_config().hidden_size)

    @cached_property
    def row_spread(self) -> float:
        return float(self.input_rows(torch.arange(min(self._first_new, 4096))).std())

    def input_rows(self, tokens: Tensor) -> Tensor:
        return self._model.get_input_embeddings().weight[tokens].float()  # type: ignore[no-any-return]

    def early_states(self, rows: Tensor) -> Tensor:
        """What the early layers make of sequences of input rows."""
        embedding, seen = self._model.get_input_embeddings(), []

        def stop(_layer: object, _inputs: object, output: Any) -> None:
            seen.append(output if isinstance(output, Tensor) else output[0])
            raise _FarEnoughError

        scaled = (rows * getattr(embedding, "embed_scale", 1)).to(embedding.weight.dtype)
        with self._early_layers[-1].register_forward_hook(stop), suppress(_FarEnoughError):
            self._model(inputs_embeds=scaled, use_cache=False)
        return seen[0].float()

    @torch.no_grad()
    def continuations(self, prompts: Sequence[list[int]], length: int, allowed: set[int]) -> list[list[int]]:
        """What the model writes in the allowed tokens, the same each time. The prompts are cut to the shortest."""
        shortest = min(map(len, prompts))
        tokens = torch.tensor([[self._start, *prompt[:shortest]] for prompt in prompts])
        settings = GenerationConfig(
            do_sample=True,
            temperature=0.9,
            suppress_tokens=[*set(range(self._model.config.get_text_config().vocab_size)) - allowed],
            top_k=0,
            top_p=1.0,
            repetition_penalty=1.0,
            max_new_tokens=length,
            min_new_tokens=length,
            pad_token_id=self._start,
        )
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(length)
            written = self._model.generate(tokens, settings, attention_mask=torch.ones_like(tokens))
        self._progress(written.numel())
        return written[:, tokens.shape[1] :].tolist()  # type: ignore[no-any-return]

    def untie(self) -> str:
        """Give the head rows of its own, and return their name."""
        head = self._model.get_output_embeddings()
        head.weight = torch.nn.Parameter(head.weight.clone(), requires_grad=False)
        self._model.config.tie_word_embeddings = False
        self._model.all_tied_weights_keys = {}
        return next(f"{name}.weight" for name, module in self._model.named_modules() if module is head)

    def output_rows(self, tokens: Tensor) -> Tensor:
        return self._model.get_output_embeddings().weight[tokens].float()  # type: ignore[no-any-return]

    @torch.no_grad()
    def set_old_rows(self, head: OwnHead) -> None:
        weight = self._model.get_output_embeddings().weight
        weight[head.tokens] = head.rows.to(weight.dtype)

    @torch.no_grad()
    def mean_rows(self) -> tuple[Tensor, Tensor]:
        """Of the old tokens, in the input embedding and in the head."""
        inputs, head = self._model.get_input_embeddings().weight, self._model.get_output_embeddings().weight
        return inputs[: self._first_new].float().mean(0), head[: self._first_new].float().mean(0)

    @torch.no_grad()
    def set_rows(self, new: TokenRows) -> None:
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
