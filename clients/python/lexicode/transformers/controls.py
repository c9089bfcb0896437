"""Control tokens as transformers spells them: `<|BOS|>`."""

from itertools import pairwise

from lexicode.encoder.tokenizer import Tokenizer


def control_rows(tokenizer: Tokenizer) -> dict[str, int]:
    """SWITCH belongs to the encoding of a text, so it is no special token."""
    return {f"<|{name}|>": row for name, row in tokenizer.controls.items() if name != "SWITCH"}


def spelled(tokenizer: Tokenizer, ids: list[int], modifiers: list[int], skip: bool, invalid: str = "raise") -> str:
    """The text of some tokens, with the controls among them unless they are to be skipped."""
    text = tokenizer.decode(ids, modifiers, invalid=invalid)
    names = {row: name for name, row in control_rows(tokenizer).items()}
    places = [place for place, row in enumerate(ids) if row in names]
    if skip or not places:
        return text
    parts = []
    for after, place in pairwise([-1, *places, len(ids)]):
        parts.append(tokenizer.decode(ids[after + 1 : place], modifiers[after + 1 : place], invalid=invalid))
        parts.append(names[ids[place]] if place < len(ids) else "")
    return "".join(parts)
