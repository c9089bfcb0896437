"""The factored head: the row first, then each modifier given the row and the modifiers before it."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding, linear, silu

from lexicode.torch.choices import Plan, check_shapes
from lexicode.torch.embedding import INITIAL_DEVIATION, Embedding

_COUNTED_TOKENS = 50_000
# Logits are made a slice at a time on the processor, so that they stay in its cache.
_LOGITS_AT_ONCE = 1 << 19


class Head(nn.Module):
    """Predicts tokens from hidden states. It shares the rows' vectors with `embedding`, which is its submodule.

    Values that would make no token of the table have no probability, so the valid tokens' probabilities sum to one.

    `inner` is the width of the layer that predicts modifiers: by default half the model's, from 16 to 256. The masks
    of valid values are computed on the CPU. The head works in bfloat16, and compiles into one graph.

    Examples:
        >>> tok = load(languages=["en"], size=4096)
        >>> encoding = tok.encode("The buses stopped")
        >>> ids, modifiers = torch.tensor(encoding.ids), torch.tensor(encoding.modifiers)
        >>> head = Head(Embedding(tok, 64))
        >>> head.start_from(ids, modifiers)
        >>> hidden = head.embedding(ids, modifiers)  # a body goes here
        >>> head.loss(hidden[:-1], ids[1:], modifiers[1:]).backward()
        >>> head(hidden[:-1], ids[1:], modifiers[1:]).shape == (2, 1 + len(tok.dimensions))
        True
    """

    def __init__(self, embedding: Embedding, *, inner: int | None = None) -> None:
        super().__init__()
        self.embedding, self.tokenizer = embedding, embedding.tokenizer
        self.sizes = embedding.sizes
        inner = inner or min(max(embedding.width // 2, 16), 256)
        self.row_bias = nn.Parameter(torch.zeros(self.tokenizer.vocab_size))
        self.from_hidden = nn.Parameter(torch.randn(inner, embedding.width) * embedding.width**-0.5)
        self.from_row = nn.Parameter(torch.randn(inner, embedding.width) * embedding.width**-0.5)
        # One matrix scores each value of each dimension, and tells the later dimensions which was chosen.
        self.value_weight = nn.Parameter(torch.randn(sum(self.sizes), inner) * INITIAL_DEVIATION)
        self.value_bias = nn.Parameter(torch.zeros(sum(self.sizes)))

    @torch.no_grad()
    def start_from(self, ids: Tensor, modifiers: Tensor) -> None:
        """Before training, set the biases of rows and values to their log frequencies in a sample of the tokens."""
        values = self.embedding.unpack(ids, modifiers)
        counts = ids.flatten().bincount(minlength=len(self.row_bias)) + 1
        self.row_bias.copy_((counts / counts.sum()).log())
        rows = ids.flatten().numpy(force=True)
        stride = max(1, math.ceil(len(rows) / _COUNTED_TOKENS))
        rows, values = rows[::stride], values[::stride]
        for dimension, bias in enumerate(torch.split(self.value_bias, self.sizes)):
            allowed = self.embedding.choices.mask(rows, values, dimension)
            undecided = allowed.sum(1) > 1
            chosen = np.bincount(values[undecided, dimension], minlength=len(bias))
            bias.copy_(torch.from_numpy(np.log((chosen + 0.5) / (allowed[undecided].sum(0) + 10))))

    def forward(self, hidden: Tensor, ids: Tensor, modifiers: Tensor) -> Tensor:
        """The loss in nats of the token that each hidden state predicts: its row's, then each dimension's.

        Returns float[*ids.shape, 1 + dimensions]. A token's whole loss is the sum over the last axis.
        """
        shape, score_modifiers = ids.shape, self._scorer(ids, modifiers)
        hidden, ids = hidden.reshape(-1, self.embedding.width), ids.flatten().long()
        if len(ids) < self.embedding.width and not torch.is_grad_enabled():  # Too few to repay summing every row.
            of_rows, state = nats(self.row_logits(hidden), ids), self.state(hidden, ids)
        else:
            weight = self.embedding.rows()
            # This gradient joins the logits' dense one, so it need not be as large.
            sparse = weight.is_cpu and not (torch.compiler.is_compiling() or weight.is_leaf)
            state = self._state(hidden, embedding(ids, weight, sparse=sparse))
            of_rows = row_nats(hidden, weight, self.row_bias, ids)
        return torch.cat([of_rows[:, None], score_modifiers(state)], dim=1).view(*shape, 1 + len(self.sizes))

    def modifier_nats(self, hidden: Tensor, ids: Tensor, modifiers: Tensor) -> Tensor:
        """float[tokens, dimensions]"""
        return self._scorer(ids, modifiers)(self.state(hidden.reshape(-1, self.embedding.width), ids.flatten()))

    def loss(self, hidden: Tensor, ids: Tensor, modifiers: Tensor) -> Tensor:
        """The mean loss of a token, modifiers included. Tokens whose id is negative are left out."""
        check_shapes(ids, modifiers)
        counted = ids >= 0
        if torch.compiler.is_compiling():  # Shapes must not depend on the tokens, so the others are scored as PAD.
            total = (self.forward(hidden, ids * counted, modifiers * counted).sum(-1) * counted).sum()
        elif counted.all():
            total = self.forward(hidden, ids, modifiers).sum()
        else:
            total = self.forward(hidden[counted], ids[counted], modifiers[counted]).sum()
        return total / counted.sum().clamp_min(1)

    def row_logits(self, hidden: Tensor) -> Tensor:
        return self.embedding.scores(hidden) + self.row_bias

    def state(self, hidden: Tensor, ids: Tensor) -> Tensor:
        """What the modifiers of these rows are predicted from."""
        return self._state(hidden, self.embedding.rows(ids))

    def value_logits(self, state: Tensor, dimension: int, allowed: NDArray[np.bool_] | Tensor) -> Tensor:
        start = sum(self.sizes[:dimension])
        lines = slice(start, start + self.sizes[dimension])
        logits = linear(silu(state), self.value_weight[lines], self.value_bias[lines])
        return logits.masked_fill(torch.as_tensor(~allowed, device=logits.device), -math.inf)

    def given(self, state: Tensor, dimension: int, values: Tensor) -> Tensor:
        """The state once these values are chosen."""
        chosen = embedding(values + sum(self.sizes[:dimension]), self.value_weight)
        return state + chosen * (values > 0)[:, None]

    def _state(self, hidden: Tensor, rows: Tensor) -> Tensor:
        rows = nn.functional.rms_norm(rows, (self.embedding.width,), eps=1e-6)
        return linear(hidden, self.from_hidden) + linear(rows, self.from_row)

    def _scorer(self, ids: Tensor, modifiers: Tensor) -> Callable[[Tensor], Tensor]:
        """Check these tokens, and give the function from their states to their modifiers' losses."""
        choices = self.embedding.choices
        if torch.compiler.is_compiling():
            return partial(self._in_turn, choices.values(ids, modifiers), choices.allowed(ids, modifiers))
        return partial(self._by_plan, choices.plan(ids, modifiers))

    def _in_turn(self, values: Tensor, allowed: tuple[Tensor, ...], state: Tensor) -> Tensor:
        losses = []
        for dimension, mask in enumerate(allowed):
            losses.append(nats(self.value_logits(state, dimension, mask), values[:, dimension]))
            state = self.given(state, dimension, values[:, dimension])
        return torch.stack(losses, dim=1)

    def _by_plan(self, plan: Plan, state: Tensor) -> Tensor:
        """What `_in_turn` gives, in a few operations on only the choices that there are."""
        tensor = partial(torch.as_tensor, device=state.device)
        heights, widths = zip(*(block.allowed.shape for block in plan.blocks), strict=True)
        lines = tensor(np.concatenate([*(block.lines for block in plan.blocks), plan.given_lines]))
        sizes = [*widths, len(plan.given_lines)]
        *weights, given = torch.split(self.value_weight.index_select(0, lines), sizes)
        *biases, _ = torch.split(self.value_bias.index_select(0, lines), sizes)
        states = silu(state.index_select(0, tensor(plan.tokens)).addmm(tensor(plan.given, dtype=given.dtype), given))
        losses = [
            nats(linear(part, weight, bias).where(tensor(block.allowed), -math.inf), tensor(block.chosen))
            for block, part, weight, bias in zip(
                plan.blocks, torch.split(states, list(heights)), weights, biases, strict=True
            )
        ]
        places, zeros = (
            plan.tokens * len(self.sizes) + plan.dimensions,
            losses[0].new_zeros(len(state) * len(self.sizes)),
        )
        return zeros.scatter(0, tensor(places), torch.cat(losses)).view(-1, len(self.sizes))


def bits_per_byte(nats: Tensor, text: str | int) -> float:
    """Losses from a `Head`, over the UTF-8 bytes of the text that they are for, or over that number of bytes.

    Examples:
        >>> round(bits_per_byte(torch.tensor([math.log(256)] * 3), "bus"))
        8
    """
    size = len(text.encode(errors="surrogatepass")) if isinstance(text, str) else text
    return nats.detach().cpu().double().sum().item() / (math.log(2) * size) if size else 0.0


def row_nats(hidden: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    """The loss of each target under a linear layer, in float32."""
    if torch.compiler.is_compiling() or not hidden.is_cpu:
        return nats(linear(hidden, weight, bias), targets)
    step = max(128, _LOGITS_AT_ONCE // len(weight))
    parts = zip(torch.split(hidden, step), torch.split(targets, step), strict=True)
    return torch.cat([nats(linear(states, weight, bias), wanted) for states, wanted in parts])


def nats(logits: Tensor, targets: Tensor) -> Tensor:
    return cross_entropy(logits.float(), targets, reduction="none")
