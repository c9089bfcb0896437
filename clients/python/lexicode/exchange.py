"""Tokens in a form that depends on no table, so that two models with different tables can exchange them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lexicode.encoder.encoding import Encoding
from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import DecodeError, InputError, MismatchError
from lexicode.formats.ids import REGISTRY_PRIVATE
from lexicode.formats.sections import SWITCH_ROW


class PortableToken(NamedTuple):
    """A word's global id, never its concept's, and the modifiers that it has, by name. It is ready for JSON.

    `text` lets a table that has no row for the unit spell it another way. A control has none, and goes by `label`.
    """

    unit_id: int
    kind: str
    label: str
    language: str | None
    modifiers: dict[str, str]
    text: str


def _checked(token: object, position: int) -> PortableToken:
    """Tokens come from another program, often through JSON."""
    match token:
        case [int(unit), str(kind), str(label), str() | None as language, dict(named), str(text)] if (
            text or kind == "control"
        ) and all(isinstance(value, str) for value in named.values()):
            return PortableToken(unit, kind, label, language, named, text)
    raise InputError(f"token {position} is not a portable token; pass tokens as to_portable gives them")


class Exchange:
    """Converts between one table's tokens and portable ones.

    A portable token has its word's global id, its modifiers by name, and its text. Another table turns it into the
    same unit if it has a row for it, and otherwise spells the text its own way.

    Examples:
        >>> tok = load(languages=["en"], size=4096)
        >>> sent = Exchange(tok).to_portable(tok.encode("The Buses"))
        >>> sent[1].label, sent[1].modifiers["case"]
        ('bus', 'first')
        >>> other = load(languages=["en"], size=8000)
        >>> other.decode(*Exchange(other).from_portable(sent))
        'The Buses'
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._unset = {"inflection": "none", "variant": "0"} | {d.name: d.values[0] for d in tokenizer.dimensions}

    def to_portable(self, ids: Encoding | ArrayLike, modifiers: ArrayLike | None = None) -> list[PortableToken]:
        portable = []
        for token in self._tokenizer.describe(ids, modifiers):
            named = {name: value for name, value in token.modifiers.items() if value != self._unset.get(name)}
            unit, kind, label, language = token.unit_id, token.kind, token.label, named.pop("language", None)
            if kind == "fragment":  # it travels as its row's unit, and the modifier `role` tells it apart
                _, kind, label, *_ = self._tokenizer.row(token.row)
            if token.row == SWITCH_ROW:
                label = "SWITCH"
            elif kind == "concept":
                word = next(form for form in self._tokenizer.forms(token.row) if form.language == language)
                unit, kind, label = word.unit_id, "phrase" if " " in word.text else "lemma", word.text
            else:
                language = self._tokenizer.row(token.row).language
            portable.append(PortableToken(unit, kind, label, language, named, token.text))
        return portable

    def from_portable(self, tokens: Iterable[PortableToken]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Ids and modifiers of the same text. A token stays one, of the same unit, wherever this table has it."""
        pairs = [pair for position, token in enumerate(tokens) for pair in self._own(_checked(token, position))]
        ids, modifiers = np.array(pairs, np.int64).reshape(-1, 2).T
        return ids.astype(np.int32), modifiers.copy()

    def _own(self, token: PortableToken) -> list[tuple[int, int]]:
        tokenizer = self._tokenizer
        if token.kind == "control":
            return self._control(token)
        for row, packed in self._candidates(token):
            with suppress(DecodeError):
                if tokenizer.decode([row], [packed]) == token.text:
                    return [(row, packed)]
        spelled = tokenizer.encode(token.text, token.language if token.language in tokenizer.languages else None)
        pairs = zip(spelled.ids.tolist(), spelled.modifiers.tolist(), strict=True)
        return [pair for pair in pairs if pair[0] != SWITCH_ROW]

    def _control(self, token: PortableToken) -> list[tuple[int, int]]:
        tokenizer = self._tokenizer
        if token.label not in tokenizer.controls:
            raise MismatchError(f"table {tokenizer.digest} has no control {token.label!r}; add it with `lexicode fit`")
        if token.label != "SWITCH":
            return [(tokenizer.controls[token.label], 0)]
        packed = self._packed({"language": token.language or "none"}) if tokenizer.profile.markers else None
        return [] if packed is None else [(SWITCH_ROW, packed)]

    def _candidates(self, token: PortableToken) -> Iterator[tuple[int, int]]:
        """The unit's rows, each with the token's modifiers less those that the row bakes in."""
        private = token.unit_id >= REGISTRY_PRIVATE.start
        for row in self._rows.get((token.language, token.label) if private else token.unit_id, ()):
            held, named = self._tokenizer.row(row), dict(token.modifiers)
            if held.kind == "concept":
                named["language"] = token.language or "none"
            if held.baked.get("inflection") in (None, named.get("inflection", "none")):
                baked = {(name, value) for name, value in held.baked.items()}
                if (packed := self._packed(dict(named.items() - baked))) is not None:
                    yield row, packed

    def _packed(self, named: dict[str, str]) -> int | None:
        fields = [self._fields.get(item) for item in named.items()]
        return None if None in fields else sum(field or 0 for field in fields)

    @cached_property
    def _fields(self) -> dict[tuple[str, str], int]:
        return {(d.name, value): n << d.shift for d in self._tokenizer.dimensions for n, value in enumerate(d.values)}

    @cached_property
    def _rows(self) -> dict[int | tuple[str | None, str], list[int]]:
        """Rows by unit id and, since a private id means nothing in another table, by language and spelling."""
        rows: dict[int | tuple[str | None, str], list[int]] = defaultdict(list)
        for number in range(self._tokenizer.vocab_size):
            row = self._tokenizer.row(number)
            words = {row.unit_id: (row.language, row.label)}
            if row.kind == "concept":
                words = {form.unit_id: (form.language, form.text) for form in reversed(self._tokenizer.forms(number))}
            for unit, identity in words.items():
                rows[unit].append(number)
                rows[identity].append(number)
        return dict(rows)
