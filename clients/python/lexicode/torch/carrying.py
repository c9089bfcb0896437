"""Moving a trained embedding, and its head, to another table."""

import math
from typing import overload

import torch
from torch import Tensor

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError
from lexicode.synthetic import SyntheticDimensions
from lexicode.torch.embedding import Embedding, random_directions
from lexicode.torch.head import Head
from lexicode.upgrades import ReleaseLike, Upgrade

# What a dimension that the model has never seen gives to all its values but the first, which stands for none.
_NEW_DIMENSIONS_SHARE = 0.01


@overload
def carry(module: Head, tokenizer: Tokenizer, release: ReleaseLike = None) -> Head: ...
@overload
def carry(module: Embedding, tokenizer: Tokenizer, release: ReleaseLike = None) -> Embedding: ...
@torch.no_grad()
def carry(module: Head | Embedding, tokenizer: Tokenizer, release: ReleaseLike = None) -> Head | Embedding:
    """A copy for another table. Rows are matched as by `Upgrade`, and modifier values by name.

    A dimension that the old table lacks starts with 99% on its first value, so train a little after moving to
    another encoder.

    Examples:
        >>> small, large = (load(languages=["en"], size=size) for size in (4096, 8000))
        >>> carry(Head(Embedding(small, 64)), large).tokenizer is large
        True
    """
    upgrade = Upgrade.between(module.tokenizer, tokenizer, release)
    if isinstance(module, Embedding):
        return _embedding(module, upgrade)
    return carried_head(module, upgrade)


@torch.no_grad()
def carried_head(module: Head, upgrade: Upgrade) -> Head:
    head = Head(_embedding(module.embedding, upgrade), inner=len(module.from_hidden)).to(module.row_bias)
    head.from_hidden.copy_(module.from_hidden)
    head.from_row.copy_(module.from_row)
    head.row_bias.copy_(_rows(module.row_bias, upgrade))
    # A new row's components are more frequent than it is, so their bias would make it too likely.
    head.row_bias[upgrade.added] = module.row_bias.median()
    new, old = _matching(_values(upgrade.new), _values(upgrade.old))
    _start_values(head, module)
    head.value_weight[new], head.value_bias[new] = module.value_weight[old], module.value_bias[old]
    return head


def _start_values(head: Head, trained: Head) -> None:
    """Make every value unlikely, before those that were trained are put in."""
    learned = dict(
        zip((d.name for d in trained.tokenizer.dimensions), torch.split(trained.value_bias, trained.sizes), strict=True)
    )
    head.value_weight.zero_()
    for dimension, bias in zip(head.tokenizer.dimensions, torch.split(head.value_bias, head.sizes), strict=True):
        if dimension.name in learned:
            bias.fill_(learned[dimension.name].min())
        else:
            bias[1:] = math.log(_NEW_DIMENSIONS_SHARE / (len(bias) - 1))


def carried_rows(rows: int | list[int] | None, upgrade: Upgrade, setting: str) -> int | list[int] | None:
    """A setting that names rows, such as `eos_token_id`, for the new table."""
    if rows is None:
        return None
    moved = {old: new for new, old in upgrade.kept.items()}
    if lost := set(rows if isinstance(rows, list) else [rows]) - moved.keys():
        raise InputError(f"the new table lacks row {min(lost)}, which is the model's {setting}; choose another first")
    return [moved[row] for row in rows] if isinstance(rows, list) else moved[rows]


def _embedding(trained: Embedding, upgrade: Upgrade) -> Embedding:
    spelling = trained.spelling is not None
    options = {"modifiers": trained.modifiers, "spelling": spelling, "roles": trained.roles, "scale": trained.scale}
    carried = Embedding(upgrade.new, trained.width, release=upgrade.release, **options).to(trained.weight)  # type: ignore[arg-type]
    carried.weight.copy_(_rows(trained.weight, upgrade))
    if spelling:
        carried.spelling_weight.copy_(trained.spelling_weight)
        # A phrase goes on drawing on the words that it was trained with. A new one's vector already has its words'.
        kept, before = (
            torch.tensor(list(rows), device=trained.weight.device) for rows in (upgrade.kept, upgrade.kept.values())
        )
        moved = kept.new_zeros(len(trained.weight)).index_copy(0, before, kept)
        carried.end_words.zero_().index_copy_(0, kept, moved[trained.end_words[before]])
    if trained.modifiers == "fixed":
        # A known feature keeps its direction, so a new bundle of known features is understood at once.
        # The bits of a value's number mean nothing in another table.
        synthetic, known = SyntheticDimensions.of(upgrade.new), SyntheticDimensions.of(upgrade.old).names
        seed = int(upgrade.new.digest[:8], 16)
        carried.directions.copy_(random_directions(len(synthetic.names), trained.width, seed))
        new, old = _matching(list(synthetic.names), [name if "=" in name else "" for name in known])
        carried.directions[new] = trained.directions[old]
        carried.modifier_weight.copy_(torch.from_numpy(synthetic.matrix).to(carried.directions) @ carried.directions)
    new, old = _matching(_values(upgrade.new), _values(upgrade.old))
    carried.modifier_weight[new] = trained.modifier_weight[old]
    return carried


def _rows(matrix: Tensor, upgrade: Upgrade) -> Tensor:
    return torch.from_numpy(upgrade.carry(matrix.float().numpy(force=True)))


def _values(tokenizer: Tokenizer) -> list[str]:
    return [f"{dimension.name}={value}" for dimension in tokenizer.dimensions for value in dimension.values]


def _matching(new: list[str], old: list[str]) -> tuple[list[int], list[int]]:
    """The places, in each list, of the names that both have."""
    places = {name: place for place, name in enumerate(old)}
    shared = [place for place, name in enumerate(new) if name in places]
    return shared, [places[new[place]] for place in shared]
