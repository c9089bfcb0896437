"""How likely a model finds one text after another."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from lexicode.errors import InputError
from lexicode.torch.continuations import endings
from lexicode.torch.head import Head
from lexicode.torch.sampling import Sampler

Tokens = list[tuple[int, int]]


class Score(NamedTuple):
    log_probability: float  # In nats, modifiers included.
    is_greedy: bool  # Whether greedy decoding would choose each of the continuation's tokens.


class Scorer:
    """Reads at most `window` tokens at once, and `batch_size` sequences."""

    def __init__(self, model: nn.Module, head: Head, window: int, batch_size: int) -> None:
        if window < 1 or batch_size < 1:
            raise InputError("max_length and batch_size must be at least 1")
        self._model, self._head, self._window, self._batch_size = model, head, window, batch_size

    @torch.no_grad()
    def continuations(self, pairs: Sequence[tuple[str, str]]) -> list[Score]:
        scores = []
        for start in range(0, len(pairs), self._batch_size):
            batch = pairs[start : start + self._batch_size]
            cut = [self._cut(context, continuation) for context, continuation in batch]
            states = self._states([tokens for pair in cut for tokens in pair])
            for texts, (given, whole), *hidden in zip(batch, cut, states[::2], states[1::2], strict=True):
                scores.append(self._score(given, whole, hidden[0], hidden[1], texts[1]))
        return scores

    @torch.no_grad()
    def text(self, text: str) -> float:
        """The log-probability of a text of any length. Each token is scored once, the last window being a full one."""
        tokens, total = self._encode(text), 0.0
        for start in range(1, len(tokens), self._window):
            end = min(start + self._window, len(tokens))
            part = tokens[max(0, end - self._window - 1) : end]
            total += float(self._log_probabilities(part, self._states([part[:-1]])[0])[start - end :].sum())
        return total

    def _encode(self, text: str) -> Tokens:
        tokenizer = self._head.tokenizer
        encoding = tokenizer.encode(text)
        modifiers = encoding.modifiers & self._head.embedding.choices.read_bits
        return [(tokenizer.controls["BOS"], 0), *zip(encoding.ids.tolist(), modifiers.tolist(), strict=True)]

    def _cut(self, context: str, continuation: str) -> tuple[Tokens, Tokens]:
        """The tokens of the context and of the whole text, which lose as many at the start to fit the window."""
        given, whole = self._encode(context), self._encode(context + continuation)
        surplus = max(0, len(whole) - self._window)
        if surplus:
            shared = self._head.tokenizer.offsets(*zip(*whole, strict=True)).tolist()
            if shared[surplus + 1] > len(context):
                raise InputError(f"a continuation fills all {self._window} tokens; shorten it, or raise max_length")
            given = whole[surplus : surplus + 1] + self._encode(context[shared[surplus + 1] :])[1:]
        return given[-self._window :], whole[surplus:]

    def _states(self, sequences: list[Tokens]) -> list[Tensor]:
        """Padding follows the tokens, so a causal model needs no mask."""
        padded = pad_sequence([self._tensor(tokens) for tokens in sequences], batch_first=True)
        hidden = self._model(padded[..., 0], padded[..., 1]).hidden_states[-1]
        return [states[: len(tokens)] for states, tokens in zip(hidden, sequences, strict=True)]

    def _tensor(self, tokens: Tokens) -> Tensor:
        return torch.tensor(tokens, dtype=torch.int64, device=self._head.row_bias.device).view(-1, 2)

    def _log_probabilities(self, tokens: Tokens, hidden: Tensor) -> Tensor:
        """Of each token but the first."""
        nats: Tensor = self._head(hidden[: len(tokens) - 1], *self._tensor(tokens[1:]).T)
        return -nats.sum(1).double()

    def _score(self, given: Tokens, whole: Tokens, of_given: Tensor, of_whole: Tensor, continuation: str) -> Score:
        """The whole text's probability, over that of all the ways in which tokens can spell the context.

        Where a token spans the seam, as `ice cream` does after `ice`, the context is not only its own tokens.
        """
        if not continuation:
            return Score(0.0, True)
        bounds = self._head.tokenizer.offsets(*zip(*whole, strict=True))
        seam = bounds[-1] - len(continuation)
        within, reaching = int((bounds[1:] <= seam).sum()), max(1, int((bounds[:-1] < seam).sum()))
        own = self._log_probabilities(whole, of_whole)
        ways = {tuple(whole[:reaching]): float(own[: reaching - 1].sum())}
        kept = self._log_probabilities(given, of_given)
        ways[tuple(given)] = float(kept.sum())
        # A continuation that starts with a space says that the context's last word is complete.
        ids, modifiers = self._tensor(given).T
        grown = endings(self._head, of_given, ids, modifiers, " " * continuation.startswith(" "))
        for (place, *token), score in zip(grown.tokens, grown.scores.tolist(), strict=True):
            ways.setdefault((*given[:place], (token[0], token[1])), float(kept[: grown.first - 1].sum()) + score)
        context = torch.tensor(list(ways.values()), dtype=torch.float64).logsumexp(0)
        greedy = torch.column_stack(Sampler(self._head, temperature=0)(of_whole[within - 1 : -1]))
        return Score(float(own.sum()) - float(context), torch.equal(greedy, self._tensor(whole[within:])))
