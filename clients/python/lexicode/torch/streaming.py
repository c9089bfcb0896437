"""Feeding transformers' streamers, which know only of rows."""

from typing import Any

from torch import Tensor
from transformers import TextStreamer

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError
from lexicode.transformers.controls import spelled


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
