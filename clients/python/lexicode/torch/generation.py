"""The generation loop: one pass over the prompts, then one position at a time with a key-value cache."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import RepetitionPenaltyLogitsProcessor, TextStreamer

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError
from lexicode.torch.generation_settings import GenerationSettings
from lexicode.torch.sampling import Sampler
from lexicode.transformers.controls import spelled

Prompt = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Generation:
    """Each prompt with what follows it, as padded tokens and as text."""

    input_ids: Tensor
    modifier_ids: Tensor
    texts: list[str]
    # Only the text that follows. Slicing the tokens would not give it, since healing rewrites the prompt's end.
    completions: list[str]


class Stream:
    """A `TextStreamer` would decode rows without their modifiers, so it is given text. Any other gets the rows."""

    def __init__(self, streamer: Any, tokenizer: Tokenizer) -> None:
        self._streamer, self._tokenizer = streamer, tokenizer
        self._takes_text = isinstance(streamer, TextStreamer)

    def prompt(self, ids: Tensor, modifiers: Tensor, mask: Tensor, grown: list[str]) -> None:
        """`grown` is the text that healing has added to each prompt's end."""
        if not self._takes_text:
            return self.tokens(ids, modifiers)
        if len(ids) > 1:
            raise InputError("a TextStreamer takes one sequence; pass one prompt, and num_return_sequences=1")
        if self._streamer.skip_prompt:
            return self._write(grown[0])
        return self.tokens(ids[mask.bool()], modifiers[mask.bool()])

    def tokens(self, ids: Tensor, modifiers: Tensor) -> None:
        if self._takes_text:
            skip = self._streamer.decode_kwargs.get("skip_special_tokens", False)
            self._write(spelled(self._tokenizer, ids.tolist(), modifiers.tolist(), skip))
        elif self._streamer is not None:
            self._streamer.put(ids.cpu())

    def end(self) -> None:
        if self._streamer is not None:
            self._streamer.end()

    def _write(self, text: str) -> None:
        if text:
            self._streamer.on_finalized_text(text)


@torch.no_grad()
def generate(
    model: nn.Module, sampler: Sampler, prompts: list[Prompt], settings: GenerationSettings, heal: bool, stream: Stream
) -> Generation:
    tokenizer = sampler.head.tokenizer
    prompts = [prompt for prompt in prompts for _ in range(settings.sequences)]
    lengths = [len(text) for text in _texts(tokenizer, prompts)]
    if heal and settings.new_tokens > 0:
        prompts = [sampler.heal(model(i[None], m[None]).hidden_states[-1][0], i, m) for i, m in prompts]
    texts = _texts(tokenizer, prompts)
    # Padding goes to the left, whichever side it came on, so that all prompts end in the last column.
    ids = pad_sequence([i for i, _ in prompts], True, settings.pad_row, "left")
    modifiers = pad_sequence([m for _, m in prompts], True, 0, "left")
    mask = pad_sequence([torch.ones_like(i) for i, _ in prompts], True, 0, "left")
    stream.prompt(ids, modifiers, mask, [text[length:] for text, length in zip(texts, lengths, strict=True)])

    cache, seen = None, 0
    stops = torch.tensor(settings.stop_rows, dtype=torch.int64, device=ids.device)
    running = ~_spells_stop(texts, lengths, settings.stop_strings).to(ids.device)
    for step in range(settings.new_tokens):
        if not running.any():
            break
        positions = (mask.cumsum(1) - 1).clamp_min(0)[:, seen:]
        output = model(ids[:, seen:], modifiers[:, seen:], mask, None, positions, cache, settings.use_cache)
        if settings.use_cache and output.cache is not None:
            cache, seen = output.cache, ids.shape[1]
        hidden = output.hidden_states[-1][:, -1]
        logits = _penalized(sampler.head.row_logits(hidden), ids, mask, settings.repetition_penalty)
        if step < settings.least_new_tokens:
            logits[:, stops] = -math.inf
        rows, packed = sampler(hidden, logits)
        checked = [len(text) for text in texts]
        for sequence in running.nonzero()[:, 0].tolist():
            texts[sequence] += tokenizer.decode([int(rows[sequence])], [int(packed[sequence])])
        ids = torch.column_stack([ids, rows.where(running, settings.pad_row)])
        modifiers = torch.column_stack([modifiers, packed.where(running, 0)])
        mask = torch.column_stack([mask, running])
        stream.tokens(ids[:, -1], modifiers[:, -1])
        running &= ~(torch.isin(rows, stops) | _spells_stop(texts, checked, settings.stop_strings).to(ids.device))
    return Generation(ids, modifiers, texts, [text[length:] for text, length in zip(texts, lengths, strict=True)])


def unpadded(ids: Tensor, modifiers: Tensor | None, mask: Tensor | None) -> list[Prompt]:
    if modifiers is None:
        raise InputError("generate was given rows without their modifiers; pass all that the tokenizer gives")
    mask = torch.ones_like(ids) if mask is None else mask
    if ids.dim() != 2 or not ids.shape == modifiers.shape == mask.shape or not mask.any(1).all():
        raise InputError(
            "a prompt is empty, or its tensors are not all [prompts, tokens]; pass what the tokenizer gives"
        )
    return [(i[kept].long(), m[kept]) for i, m, kept in zip(ids, modifiers, mask.bool(), strict=True)]


def _texts(tokenizer: Tokenizer, prompts: list[Prompt]) -> list[str]:
    return [tokenizer.decode(ids.tolist(), modifiers.tolist()) for ids, modifiers in prompts]


def _penalized(logits: Tensor, ids: Tensor, mask: Tensor, penalty: float) -> Tensor:
    """The penalty falls on a row, and so on all the forms of a word. Padding is no use of its row."""
    if penalty == 1:
        return logits
    used = ids.where(mask.bool(), ids[:, -1:])
    penalized: Tensor = RepetitionPenaltyLogitsProcessor(penalty)(used, logits.float())
    return penalized


def _spells_stop(texts: list[str], checked: list[int], stops: list[str]) -> Tensor:
    """Whether a stop string ends past the characters already checked. It may start among them."""
    pairs = zip(texts, checked, strict=True)
    return torch.tensor([any(stop in text[max(0, old - len(stop) + 1) :] for stop in stops) for text, old in pairs])
