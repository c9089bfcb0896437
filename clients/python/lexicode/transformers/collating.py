"""Keeps `modifier_ids` true to `input_ids` in transformers' collators."""

from typing import Any

import numpy as np
import transformers

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError


class PaddedBatch(transformers.BatchEncoding):
    """A masking collator sets new `input_ids` in the batch that `pad` gave it. A row that it replaced then loses the
    hidden word's modifiers, which move to `modifier_labels`."""

    def __init__(self, data: Any = None, *arguments: Any, tokenizer: Tokenizer | None = None, **options: Any) -> None:
        super().__init__(data, *arguments, **options)
        # A copy, since the collator changes the tensor in place first.
        self._padded = tokenizer and (tokenizer.schema, np.array(self["input_ids"].tolist()))

    def __reduce__(self) -> tuple[Any, ...]:
        return transformers.BatchEncoding, (self.data,)

    def __setitem__(self, name: str, column: Any) -> None:
        super().__setitem__(name, column)
        if name != "input_ids" or not vars(self).get("_padded") or "modifier_ids" not in self:
            return
        schema, before = vars(self)["_padded"]
        rows = np.array(column.tolist() if hasattr(column, "tolist") else column)
        if rows.shape == before.shape and (replaced := rows != before).any():
            hidden = self.data.setdefault("modifier_labels", self["modifier_ids"])
            modifiers = np.array(hidden.tolist())
            modifiers[replaced] = schema.nearest(rows[replaced], np.zeros(replaced.sum(), np.int64))
            self["modifier_ids"] = hidden.new_tensor(modifiers) if hasattr(hidden, "new_tensor") else modifiers


class DataCollatorWithFlattening(transformers.DataCollatorWithFlattening):
    """Joins a batch into one sequence without padding, `modifier_ids` too."""

    def __call__(self, features: Any, return_tensors: Any = None, separator_id: Any = None) -> Any:
        if any(len(feature.get("modifier_ids", ())) != len(feature["input_ids"]) for feature in features):
            raise InputError("modifier_ids is missing, or not as long as input_ids; keep, cut and join both alike")
        flatten: Any = super().__call__
        batch = flatten(features, return_tensors, separator_id)
        modifiers = [{"input_ids": feature["modifier_ids"]} for feature in features]
        return batch | {"modifier_ids": flatten(modifiers, return_tensors, separator_id)["input_ids"]}
