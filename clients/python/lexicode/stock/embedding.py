"""Rows for an English encoder's new words, made of the rows of their English translations."""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModel

from lexicode.dictionaries.translating import Meaning
from lexicode.stock.base import Base, loading
from lexicode.stock.usage import Usage
from lexicode.stock.vectors import TokenRows

_NEUTRAL_WORD = "the"
_STEPS, _SENTENCES, _RATE = 60, 16, 0.15
_MOST_PARAMETERS = 400_000_000


def translated_rows(base: Base, old: TokenRows, meanings: Sequence[Meaning], silent: Tensor | None) -> TokenRows:
    """`silent` is the input row of a token that means nothing. Without it, that is the row of `the`."""
    words = sorted({_NEUTRAL_WORD, *(word for meaning in meanings for word in meaning)})
    pieces = dict(zip(words, base.tokenizer(words, add_special_tokens=False)["input_ids"], strict=True))
    used = torch.tensor([bool(meaning) for meaning in meanings])
    shares = [
        [(piece, share / sum(meaning.values())) for word, share in meaning.items() for piece in pieces[word]]
        for meaning in (each or {_NEUTRAL_WORD: 1.0} for each in meanings)
    ]
    places, weights = (torch.tensor(column) for column in zip(*(pair for own in shares for pair in own), strict=True))
    offsets = torch.tensor([0, *map(len, shares)]).cumsum(0)[:-1]

    def mixed(table: Tensor) -> Tensor:
        """A mean of rows is shorter than any of them, so it is stretched to their length."""
        centre = table.float().mean(0)
        centred = table.float() - centre
        rows, lengths, total = (
            torch.nn.functional.embedding_bag(places, each, offsets, mode="sum", per_sample_weights=weights.float())
            for each in (centred, centred.norm(dim=1, keepdim=True), torch.ones(len(table), 1))
        )
        return centre + torch.nn.functional.normalize(rows, dim=1) * lengths / total

    inputs = mixed(old.inputs)
    if silent is not None:
        inputs[~used] = silent
    # A masked-language head has not been trained to give these words, so it gives them as seldom as its rarest.
    bias = None if old.bias is None else old.bias.float().min().expand(len(meanings))
    return TokenRows(inputs, None if old.head is None else mixed(old.head), bias)


def silent_row(base: Base, english: Usage) -> Tensor | None:
    """A row that changes a sentence's vector as little as it can, for endings and for words with no translation.

    It is fitted on made-up English, with the row put in at random places.
    """
    with loading(f"the model {base.name}"):
        model: Any = AutoModel.from_pretrained(base.folder, dtype=torch.float32, trust_remote_code=False)
    if model.num_parameters() > _MOST_PARAMETERS:
        return None
    table, chance = model.requires_grad_(False).get_input_embeddings().weight, random.Random(0)
    row = table[base.tokenizer(_NEUTRAL_WORD, add_special_tokens=False)["input_ids"]].mean(0).requires_grad_()
    optimizer = torch.optim.Adam([row], _RATE * float(table.std()))

    def vectors(sentences: list[list[int]]) -> Tensor:
        """Mean pooling. -1 stands for the row."""
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(each) for each in sentences], True, -2)
        inputs, mask = torch.where((ids == -1)[..., None], row, table[ids.clamp(min=0)]), ids != -2
        return (model(inputs_embeds=inputs, attention_mask=mask).last_hidden_state * mask[..., None]).sum(1)  # type: ignore[no-any-return]

    for _ in range(_STEPS):
        plain = base.tokenizer([english.sentence(chance) for _ in range(_SENTENCES)], truncation=True, max_length=24)
        padded = [
            [*(each for token in ids[:-1] for each in [token, *[-1] * chance.choice((0, 0, 1, 1, 2))]), ids[-1]]
            for ids in plain["input_ids"]
        ]
        with torch.no_grad():
            wanted = vectors(plain["input_ids"])
        with torch.enable_grad():
            optimizer.zero_grad()
            (-torch.cosine_similarity(vectors(padded), wanted).mean()).backward()  # type: ignore[no-untyped-call]
        optimizer.step()
    return row.detach()  # type: ignore[no-any-return]
