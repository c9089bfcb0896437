"""A transformers tokenizer that keeps each token's modifiers beside its row."""

import itertools
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from transformers import AddedToken, BatchEncoding, PreTrainedTokenizer
from transformers.tokenization_utils_base import TruncationStrategy
from transformers.utils.generic import PaddingStrategy, to_py_obj

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError
from lexicode.transformers import folder, sequences
from lexicode.transformers.alignment import Alignment
from lexicode.transformers.collating import PaddedBatch
from lexicode.transformers.controls import DEFAULT_TEMPLATE, FIRST_TEMPLATE, control_rows, spelled, with_secret
from lexicode.transformers.sequences import END, MODIFIERS, ROW, SEQUENCE, START, Text, Tokens

_ROLES = ("PAD", "BOS", "EOS", "SEP", "MASK", "UNK")
# Columns that transformers does not know to pad, with their padding.
_FILLERS = {"modifier_ids": 0, "offset_mapping": (0, 0), "assistant_masks": 0}
_ROWS_ALONE = (
    "rows alone lose spaces, case and inflection, so that ' was' equals 'is';"
    " call the tokenizer itself, or pass return_dict=True, and keep modifier_ids beside input_ids"
)
_CONTROLS_AS_TEXT = (
    "a text spells a control token, and is encoded as plain text so that users cannot forge one; if the text is your"
    " own, pass split_special_tokens=False, or use add_eos_token=True, or let apply_chat_template tokenize"
)


class LexicodeTokenizer(PreTrainedTokenizer):
    """Gives `input_ids` (rows) and `modifier_ids`. A control is spelled `<|BOS|>`, and any other row `label#row`.

    A pair is BOS, the first text, SEP and the second. For `word_ids` and the like a word is a chunk, and a token that
    spans several has the first one's number. `is_split_into_words` encodes each word by itself, with a space before
    all but the first, so that no token spans two. The tokenizer pickles as its table's path, so processes share it.

    Examples:
        >>> hf = LexicodeTokenizer(load(languages=["en"], size=4096))
        >>> batch = hf("The Buses stopped")
        >>> hf.decode(batch["input_ids"], modifier_ids=batch["modifier_ids"])
        '<|BOS|>The Buses stopped'
        >>> hf.apply_chat_template([{"role": "user", "content": "Hello"}], tokenize=False)
        '<|BOS|>user<|SEP|>Hello<|EOS|>'
    """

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
        add_bos, add_eos = kwargs.pop("add_bos_token", add_bos), kwargs.pop("add_eos_token", add_eos)
        self.add_bos, self.add_eos = bool(add_bos), bool(add_eos)
        self._controls, self._has_warned = control_rows(self.lexicode), False
        if kwargs.get("chat_template") == FIRST_TEMPLATE:
            del kwargs["chat_template"]
        defaults = {
            **{f"{role.lower()}_token": f"<|{role}|>" for role in _ROLES},
            "extra_special_tokens": [name for name in self._controls if name[2:-2] not in _ROLES],
            "chat_template": DEFAULT_TEMPLATE,
            "split_special_tokens": True,
        }
        kwargs["added_tokens_decoder"] = {row: AddedToken(name, special=True) for name, row in self._controls.items()}
        super().__init__(add_bos=add_bos, add_eos=add_eos, **defaults | kwargs)  # type: ignore[no-untyped-call]
        # Without this, AutoTokenizer prefers the class of a qwen2 or mistral config.json in the same folder.
        self._auto_map = {"AutoTokenizer": [f"lexicode.{type(self).__name__}", None]}

    @property
    def add_bos_token(self) -> bool:
        return self.add_bos

    @add_bos_token.setter
    def add_bos_token(self, wanted: bool) -> None:
        self.add_bos = wanted

    @property
    def add_eos_token(self) -> bool:
        return self.add_eos

    @add_eos_token.setter
    def add_eos_token(self, wanted: bool) -> None:
        self.add_eos = wanted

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
        ids = self(text, pair, add_special_tokens=add_special_tokens, **kwargs)["input_ids"]
        return list(self.convert_ids_to_tokens(ids))

    def encode(self, text: Any, text_pair: Any = None, *arguments: Any, **kwargs: Any) -> Any:
        raise InputError(_ROWS_ALONE)

    def convert_tokens_to_ids(self, tokens: Any) -> Any:
        """One row's name, or any controls. A text's rows would come without their modifiers."""
        if not isinstance(tokens, str | None) and not self._controls.keys() >= set(tokens := list(tokens)):
            raise InputError(_ROWS_ALONE)
        return super().convert_tokens_to_ids(tokens)

    def pad(self, encoded_inputs: Any, *arguments: Any, **kwargs: Any) -> Any:
        batch = super().pad(encoded_inputs, *arguments, **kwargs)
        return PaddedBatch(batch.data, tokenizer=self.lexicode) if hasattr(batch["input_ids"], "shape") else batch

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
        if modifiers is None and not set(self._controls.values()) >= set(ids):
            raise InputError("rows alone would lose spaces, case and inflection; pass modifier_ids= as well")
        return spelled(self.lexicode, ids, modifiers or [0] * len(ids), skip_special_tokens, invalid)

    def apply_chat_template(  # type: ignore[override]
        self,
        conversation: Any,
        tools: Any = None,
        documents: Any = None,
        chat_template: str | None = None,
        **kwargs: Any,
    ) -> Any:
        """As in transformers, but only the template can give control tokens, whatever the messages spell.

        The default template writes each message as BOS, role, SEP, content, EOS, and supports
        `return_assistant_tokens_mask`. Content is a string or a list of text parts. `tools` and `documents` come first,
        as messages of those roles in JSON, and a message's `tool_calls` follow its content after a SEP. Your own
        template must spell a control whole, or use a variable such as `eos_token`.
        """
        kwargs["sanitize_control_tokens"] = False
        if kwargs.get("tokenize", True):
            chat_template = with_secret(self.get_chat_template(chat_template, tools), self._controls)
            for role, name in self.special_tokens_map.items():
                kwargs[role] = with_secret(kwargs.get(role, name), self._controls)
            kwargs["tokenizer_kwargs"] = {**(kwargs.get("tokenizer_kwargs") or {}), "with_secret": True}
            if not kwargs.pop("return_dict", True):
                raise InputError(_ROWS_ALONE)
        result: Any = super().apply_chat_template(conversation, tools, documents, chat_template, **kwargs)
        if not isinstance(result, BatchEncoding):
            return result
        # Offsets would count the characters of the secret.
        return BatchEncoding(result.data)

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
        overflow, special = options.get("return_overflowing_tokens"), options.get("add_special_tokens", True)
        samples, batched = sequences.samples(text, text_pair, options.get("is_split_into_words", False))
        joined: list[tuple[int, Tokens]] = []
        for number, texts in enumerate(samples):
            parts = [self._tokens(part, sequence, options) for sequence, part in enumerate(texts)]
            windows = [parts]
            if max_length is not None and truncation_strategy != TruncationStrategy.DO_NOT_TRUNCATE:
                room = max_length - special * self.num_special_tokens_to_add(len(parts) == 2)
                stride = options.get("stride", 0) if overflow else None
                windows = list(
                    sequences.truncated(parts, room, truncation_strategy.value, self.truncation_side, stride)
                )
            joined += [(number, self._joined(window) if special else np.concatenate(window)) for window in windows]
        columns: dict[str, list[Any]] = {name: [] for name in ("input_ids", "modifier_ids")}
        for number, tokens in joined:
            features = _features(tokens, special and self.add_eos and len(samples[number]) == 2, options)
            for name, column in (features | ({"overflow_to_sample_mapping": number} if overflow else {})).items():
                columns.setdefault(name, []).append(column)
        padding: dict[str, Any] = {
            name: options.get(name) for name in ("pad_to_multiple_of", "padding_side", "return_attention_mask")
        }
        data = dict(self.pad(columns, padding_strategy, max_length, **padding))
        alignments: Any = [
            Alignment(self.lexicode, samples[number], self._padded(tokens, len(ids), padding["padding_side"]))
            for (number, tokens), ids in zip(joined, data["input_ids"], strict=True)
        ]
        if not (batched or overflow or options.get("return_tensors")):
            data = {name: column[0] for name, column in data.items()}
        return BatchEncoding(data, alignments, options.get("return_tensors"))

    def _tokens(self, text: Text, sequence: int, options: dict[str, Any]) -> Tokens:
        def encode(text: str) -> Tokens:
            language = options.get("language")
            if options.get("with_secret"):
                controls = {with_secret(name, [name]): row for name, row in self._controls.items()}
                return sequences.with_controls(self.lexicode, text, language, controls)
            if not options.get("split_special_tokens", self.split_special_tokens):
                return sequences.with_controls(self.lexicode, text, language, self._controls)
            if not self._has_warned and "<|" in text and any(name in text for name in self._controls):
                warnings.warn(_CONTROLS_AS_TEXT, stacklevel=2)
                self._has_warned = True
            return sequences.plain(self.lexicode, text, language)

        tokens = encode(text) if isinstance(text, str) else sequences.of_words(text, encode)
        tokens[:, SEQUENCE] = sequence
        return tokens

    def _joined(self, parts: list[Tokens]) -> Tokens:
        """BOS, a text, SEP and a second text, EOS."""
        bos, sep, eos = (
            [sequences.control(self._controls[name])] if wanted else []
            for name, wanted in (
                (self.bos_token, self.add_bos),
                (self.sep_token, len(parts) == 2),
                (self.eos_token, self.add_eos),
            )
        )
        return np.concatenate([*bos, parts[0], *sep, *parts[1:], *eos])

    def _padded(self, tokens: Tokens, length: int, side: str | None) -> Tokens:
        if length == len(tokens):
            return tokens
        filler = sequences.control(self._controls[self.pad_token]).repeat(length - len(tokens), axis=0)
        return np.concatenate([filler, tokens] if (side or self.padding_side) == "left" else [tokens, filler])

    def _pad(self, encoded_inputs: Any, *arguments: Any, padding_side: str | None = None, **kwargs: Any) -> Any:
        length = len(encoded_inputs["input_ids"])
        if "modifier_ids" not in encoded_inputs and not set(self._controls.values()) >= set(
            encoded_inputs["input_ids"]
        ):
            raise InputError(
                "the batch has lost its modifier_ids, so ' was' would equal 'is'; keep that column, and train a model"
                " that reads it, such as LexicodeForCausalLM.wrap(model, tok)"
            )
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
        return sequences.row_name(self.lexicode, index)

    def _convert_token_to_id(self, token: str) -> int:
        if token in self._controls:
            return self._controls[token]
        number = token.rpartition("#")[2]
        known = number.isdecimal() and int(number) < len(self) and self._convert_id_to_token(int(number)) == token
        return int(number) if known else self._controls["<|UNK|>"]


def _features(tokens: Tokens, ends_a_pair: bool, options: dict[str, Any]) -> dict[str, Any]:
    features: dict[str, Any] = {"input_ids": tokens[:, ROW].tolist(), "modifier_ids": tokens[:, MODIFIERS].tolist()}
    if options.get("return_token_type_ids"):
        types = np.maximum.accumulate(tokens[:, SEQUENCE].clip(0))
        types[-1:] |= ends_a_pair  # EOS belongs to the second text, even to an empty one.
        features["token_type_ids"] = types.tolist()
    if options.get("return_special_tokens_mask"):
        features["special_tokens_mask"] = (tokens[:, SEQUENCE] == sequences.NOTHING).astype(int).tolist()
    if options.get("return_offsets_mapping"):
        features["offset_mapping"] = list(map(tuple, tokens[:, [START, END]].tolist()))
    if options.get("return_length"):
        features["length"] = len(tokens)
    return features
