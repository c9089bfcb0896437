"""Running the base model on the CPU, before and after it gets new rows."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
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
    previous: Tensor  # the token before it; negative if it opens its text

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
    def _layers(self) -> Any:
        lists = (each for each in self._model.get_decoder().modules() if isinstance(each, torch.nn.ModuleList))
        return next(each for each in lists if len(each) == self.layers)

    @property
    def layers(self) -> int:
        return int(self._model.config.get_text_config().num_hidden_layers)

    @property
    def parameters(self) -> int:
        """Those of the layers, which every token passes through."""
        return sum(each.numel() for each in self._layers.parameters())

    @cached_property
    def row_length(self) -> float:
        return float(self.input_rows(torch.arange(self._first_new)[:: self._first_new // 4096 + 1]).norm(dim=1).mean())

    @cached_property
    @torch.no_grad()
    def _logit_scale(self) -> float:
        """Some models scale or cap what their head gives."""
        seen: list[Tensor] = []
        with self._model.get_output_embeddings().register_forward_hook(lambda _, _ins, out: seen.append(out)):
            logits = self._model(input_ids=torch.tensor([[self._start]]), use_cache=False).logits[0, 0].float()
        raw = seen[0][0, 0].float()
        return float(logits @ raw / (raw @ raw))

    def input_rows(self, tokens: Tensor) -> Tensor:
        return self._model.get_input_embeddings().weight[tokens].float()  # type: ignore[no-any-return]

    def states_at(
        self, depths: Sequence[int], texts: Sequence[list[int]], new_rows: Tensor | None = None
    ) -> list[Tensor]:
        """The states after so many layers, and one deeper those that the head gets. A text's first is its start's."""
        width, scale = max(map(len, texts)), self._logit_scale
        tokens = torch.tensor([[self._start, *text, *[self._start] * (width - len(text))] for text in texts])
        embedding, is_new, seen = self._model.get_input_embeddings(), tokens >= self._first_new, list[Tensor]()
        rows = self.input_rows(tokens * ~is_new)
        if new_rows is not None:
            rows = rows.index_put((is_new,), new_rows[tokens[is_new] - self._first_new])

        def keep(states: Any) -> None:
            seen.append(states if isinstance(states, Tensor) else states[0])
            if len(seen) == len(depths):
                raise _FarEnoughError

        with ExitStack() as hooks, suppress(_FarEnoughError):
            for depth in depths:
                hooks.enter_context(
                    self._layers[depth - 1].register_forward_hook(lambda _, _ins, out: keep(out))
                    if depth <= self.layers
                    else self._model.get_output_embeddings().register_forward_pre_hook(
                        lambda _, ins: keep(ins[0].float() * scale)
                    )
                )
            scaled = rows * getattr(embedding, "embed_scale", 1)
            self._model(inputs_embeds=scaled.to(embedding.weight.dtype), use_cache=False)
        return seen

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

    def output_bias(self, tokens: Tensor) -> Tensor:
        bias = getattr(self._model.get_output_embeddings(), "bias", None)
        return torch.zeros(len(tokens)) if bias is None else bias[tokens].float()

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
        with self._model.get_output_embeddings().register_forward_pre_hook(lambda _, ins: seen.append(ins[0])):
            logits = self._model(input_ids=tokens[:, :-1], use_cache=False).logits[used].float()
        hidden, targets = seen[0][used].float(), tokens[:, 1:][used]
        self._progress(len(targets))
        return States(
            hidden * self._logit_scale,
            logits[:, : self._first_new].logsumexp(1),
            targets - self._first_new,
            torch.nn.functional.cross_entropy(logits, targets, reduction="none"),
            torch.where(torch.arange(width) == 0, -1, tokens[:, :-1])[used],
        )
