"""A transformers tokenizer that keeps each token's modifiers beside its row."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from transformers import AddedToken, BatchEncoding, PreTrainedTokenizer
from transformers.tokenization_utils_base import TruncationStrategy
from transformers.utils.generic import PaddingStrategy, to_py_obj

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError
from lexicode.transformers import chat, folder, sequences
from lexicode.transformers.sequences import MODIFIERS, ROW, START, Tokens

_ROLES = ("PAD", "BOS", "EOS", "SEP", "MASK", "UNK")
# Columns that transformers does not know to pad, with their padding.
_FILLERS = {"modifier_ids": 0, "offset_mapping": (0, 0), "assistant_masks": 0}


class LexicodeTokenizer(PreTrainedTokenizer):
    """Gives `input_ids` (rows) and `modifier_ids`. A control is spelled `<|BOS|>`, and any other row `label#row`."""

    vocab_files_names = {"table_file": folder.TABLE, "lock_file": folder.LOCK}  # noqa: RUF012
    model_input_names = ["input_ids", "modifier_ids", "attention_mask"]  # noqa: RUF012

    def __init__(
        self,
        tokenizer: Tokenizer | None = None,
        *,
        add_bos: bool = True,
        add_eos: bool = False,
        table_file: str | None = None,
        lock_file: str | None = None,
        **kwargs: Any,
    ) -> None:
        if not isinstance(tokenizer, Tokenizer | None):
            raise InputError(f"{tokenizer!r:.40} is no lexicode tokenizer; pass what lexicode.load() gives")
        self.lexicode = folder.open_table(table_file, lock_file) if tokenizer is None else tokenizer
        self.add_bos, self.add_eos = add_bos, add_eos
        # SWITCH belongs to the encoding of a text, so it is no special token.
        self._controls: dict[str, int] = {
            f"<|{name}|>": row for name, row in self.lexicode.controls.items() if name != "SWITCH"
        }
        defaults = {
            **{f"{role.lower()}_token": f"<|{role}|>" for role in _ROLES},
            "extra_special_tokens": [name for name in self._controls if name[2:-2] not in _ROLES],
            "chat_template": chat.DEFAULT_TEMPLATE,
            "split_special_tokens": True,
        }
        kwargs["added_tokens_decoder"] = {row: AddedToken(name, special=True) for name, row in self._controls.items()}
        super().__init__(add_bos=add_bos, add_eos=add_eos, **defaults | kwargs)  # type: ignore[no-untyped-call]
        # Without this, AutoTokenizer prefers the class of a qwen2 or mistral config.json in the same folder.
        self._auto_map = {"AutoTokenizer": [f"lexicode.{type(self).__name__}", None]}

    @property
    def vocab_size(self) -> int:
        return self.lexicode.vocab_size

    def __len__(self) -> int:
        return self.vocab_size

    def get_vocab(self) -> dict[str, int]:
        rows = list(range(self.vocab_size))
        return dict(zip(self.convert_ids_to_tokens(rows), rows, strict=True))

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str, ...]:
        return folder.save_table(self.lexicode, Path(save_directory), f"{filename_prefix}-" if filename_prefix else "")

    def tokenize(
        self, text: str, pair: str | None = None, add_special_tokens: bool = False, **kwargs: Any
    ) -> list[str]:
        return list(self.convert_ids_to_tokens(self.encode(text, pair, add_special_tokens, **kwargs)))

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        raise InputError("rows alone do not spell a text; call decode(input_ids, modifier_ids=...)")

    def num_special_tokens_to_add(self, pair: bool = False) -> int:
        return self.add_bos + pair + self.add_eos

    def add_special_tokens(self, special_tokens_dict: dict[str, Any], *arguments: Any, **kwargs: Any) -> int:
        # transformers gives a role its token before it adds the token, so a refused one would stay, and mean UNK.
        for given in special_tokens_dict.values():
            self._add_tokens(given if isinstance(given, list | tuple) else [given])
        return super().add_special_tokens(special_tokens_dict, *arguments, **kwargs)

    def decode(
        self,
        token_ids: Any,
        skip_special_tokens: bool = False,
        *,
        modifier_ids: Any = None,
        invalid: str = "raise",
        **kwargs: Any,
    ) -> Any:
        """The text of a sequence, or of each in a batch. `modifier_ids` may be left out for control tokens only."""
        ids, modifiers = to_py_obj(token_ids), to_py_obj(modifier_ids)
        if isinstance(ids, int):
            ids, modifiers = [ids], None if modifiers is None else [modifiers]
        if not isinstance(ids, list):
            raise InputError("decode takes sequences of rows; pass batch['input_ids'], and modifier_ids= beside it")
        if modifiers is not None and (not isinstance(modifiers, list) or len(modifiers) != len(ids)):
            raise InputError("modifier_ids does not have the shape of the ids; slice both alike")
        if ids and isinstance(ids[0], list):
            pairs = zip(ids, modifiers or itertools.repeat(None), strict=False)
            return [self.decode(i, skip_special_tokens, modifier_ids=m, invalid=invalid) for i, m in pairs]
        names = {row: name for name, row in self._controls.items()}
        if modifiers is None and not names.keys() >= set(ids):
            raise InputError("rows alone would lose spaces, case and inflection; pass modifier_ids= as well")
        modifiers = modifiers or [0] * len(ids)
        text = self.lexicode.decode(ids, modifiers, invalid=invalid)
        places = [place for place, row in enumerate(ids) if row in names]
        if skip_special_tokens or not places:
            return text
        parts = []
        for after, place in itertools.pairwise([-1, *places, len(ids)]):
            parts.append(self.lexicode.decode(ids[after + 1 : place], modifiers[after + 1 : place], invalid=invalid))
            parts.append(names[ids[place]] if place < len(ids) else "")
        return "".join(parts)

    def apply_chat_template(  # type: ignore[override]
        self,
        conversation: Any,
        tools: Any = None,
        documents: Any = None,
        chat_template: str | None = None,
        **kwargs: Any,
    ) -> Any:
        """As in transformers, but only the template can give control tokens, whatever the messages spell."""
        kwargs["sanitize_control_tokens"] = False
        if kwargs.get("tokenize", True):
            chat_template = chat.sealed(self.get_chat_template(chat_template, tools), self._controls)
            for role, name in self.special_tokens_map.items():
                kwargs[role] = chat.sealed(kwargs.get(role, name), self._controls)
            kwargs["tokenizer_kwargs"] = {**(kwargs.get("tokenizer_kwargs") or {}), "sealed": True}
        result = super().apply_chat_template(conversation, tools, documents, chat_template, **kwargs)
        return BatchEncoding(result.data) if isinstance(result, BatchEncoding) else result

    def _encode_plus(  # type: ignore[override]
        self,
        text: Any,
        text_pair: Any = None,
        *,
        padding_strategy: PaddingStrategy,
        truncation_strategy: TruncationStrategy,
        max_length: int | None,
        **options: Any,
    ) -> BatchEncoding:
        batched, overflow = not isinstance(text, str), options.get("return_overflowing_tokens")
        special = options.get("add_special_tokens", True)
        columns: dict[str, list[Any]] = {name: [] for name in ("input_ids", "modifier_ids")}
        for number, texts in enumerate(_samples(text, text_pair, options.get("is_split_into_words", False))):
            parts = [self._tokens(part, options) for part in texts]
            windows = [parts]
            if max_length is not None and truncation_strategy != TruncationStrategy.DO_NOT_TRUNCATE:
                room = max_length - special * self.num_special_tokens_to_add(len(parts) == 2)
                stride = options.get("stride", 0) if overflow else None
                windows = list(
                    sequences.truncated(parts, room, truncation_strategy.value, self.truncation_side, stride)
                )
            for window in windows:
                features = self._features(window, special, options)
                for name, column in (features | ({"overflow_to_sample_mapping": number} if overflow else {})).items():
                    columns.setdefault(name, []).append(column)
        padding: dict[str, Any] = {
            name: options.get(name) for name in ("pad_to_multiple_of", "padding_side", "return_attention_mask")
        }
        data = dict(self.pad(columns, padding_strategy, max_length, **padding))
        # transformers finds the assistant's tokens through the offsets of a fast tokenizer's encodings.
        spans: Any = (
            [SimpleNamespace(offsets=row) for row in data.pop("offset_mapping")] if options.get("sealed") else None
        )
        if not (batched or overflow or options.get("return_tensors")):
            data = {name: column[0] for name, column in data.items()}
        return BatchEncoding(data, spans, options.get("return_tensors"), n_sequences=1 if spans else None)

    def _tokens(self, text: str, options: dict[str, Any]) -> Tokens:
        language = options.get("language")
        if options.get("sealed"):
            controls = {chat.sealed(name, [name]): row for name, row in self._controls.items()}
            return sequences.with_controls(self.lexicode, text, language, controls)
        if not options.get("split_special_tokens", self.split_special_tokens):
            return sequences.with_controls(self.lexicode, text, language, self._controls)
        return sequences.plain(self.lexicode, text, language, options.get("return_offsets_mapping", False))

    def _features(self, parts: list[Tokens], special: bool, options: dict[str, Any]) -> dict[str, Any]:
        """The columns of one sequence: BOS, a text, SEP and a second text, EOS."""
        first, second = parts[0], parts[1] if len(parts) == 2 else parts[0][:0]
        bos, sep, eos = (
            sequences.control(self._controls[name]) if special and wanted else first[:0]
            for name, wanted in (
                (self.bos_token, self.add_bos),
                (self.sep_token, len(parts) == 2),
                (self.eos_token, self.add_eos),
            )
        )
        pieces = [bos, first, sep, second, eos]
        tokens, lengths = np.concatenate(pieces), [len(piece) for piece in pieces]
        features: dict[str, Any] = {"input_ids": tokens[:, ROW].tolist(), "modifier_ids": tokens[:, MODIFIERS].tolist()}
        if options.get("return_token_type_ids"):
            features["token_type_ids"] = np.repeat([0, 0, 0, 1, len(parts) - 1], lengths).tolist()
        if options.get("return_special_tokens_mask"):
            features["special_tokens_mask"] = np.repeat([1, 0, 1, 0, 1], lengths).tolist()
        if options.get("return_offsets_mapping") or options.get("sealed"):
            features["offset_mapping"] = list(map(tuple, tokens[:, START:].tolist()))
        if options.get("return_length"):
            features["length"] = len(tokens)
        return features

    def _pad(self, encoded_inputs: Any, *arguments: Any, padding_side: str | None = None, **kwargs: Any) -> Any:
        length = len(encoded_inputs["input_ids"])
        if len(encoded_inputs.get("modifier_ids", range(length))) != length:
            raise InputError("modifier_ids is not as long as input_ids; cut and join both alike")
        padded = super()._pad(encoded_inputs, *arguments, padding_side=padding_side, **kwargs)  # type: ignore[misc]
        for name in _FILLERS.keys() & padded.keys():
            column, filler = list(padded[name]), [_FILLERS[name]] * (len(padded["input_ids"]) - length)
            padded[name] = filler + column if (padding_side or self.padding_side) == "left" else column + filler
        return padded

    def _switch_to_target_mode(self) -> None:
        raise InputError("text_target would drop the target's modifiers; encode the target in a call of its own")

    def _add_tokens(self, new_tokens: Any, special_tokens: bool = False) -> int:
        for token in map(str, new_tokens):
            if token not in self._controls:
                raise InputError(f"a table's rows are fixed; add {token!r} with `lexicode fit`, or use <|SPARE0|>")
        return 0

    def _convert_id_to_token(self, index: int) -> str:
        return f"{self.lexicode.row(index).label}#{index}"

    def _convert_token_to_id(self, token: str) -> int:
        if token in self._controls:
            return self._controls[token]
        number = token.rpartition("#")[2]
        known = number.isdecimal() and int(number) < len(self) and self._convert_id_to_token(int(number)) == token
        return int(number) if known else self._controls["<|UNK|>"]


def _samples(text: Any, text_pair: Any, split_into_words: bool) -> list[tuple[str, ...]]:
    """A call's texts as a batch of single texts or pairs."""
    if split_into_words:
        raise InputError("tokens may span words, so words cannot be given apart; pass the text, and ask for offsets")
    if isinstance(text, str) or not isinstance(text, Iterable):
        text, text_pair = [text], None if text_pair is None else [text_pair]
    if text_pair is not None and (isinstance(text_pair, str) or len(text_pair) != len(text)):
        raise InputError("text and text_pair differ in length; give one second text for each first")
    items = text if text_pair is None else zip(text, text_pair, strict=True)
    samples = [tuple(item) if isinstance(item, list | tuple) else (item,) for item in items]
    if not all(len(sample) in (1, 2) and all(isinstance(part, str) for part in sample) for sample in samples):
        raise InputError("a batch holds something that is no text; give strings, or pairs of strings")
    return samples
