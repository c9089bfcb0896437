"""Collators whose transformers original keeps only the columns that it knows."""

from typing import Any

import transformers

from lexicode.errors import InputError


class DataCollatorWithFlattening(transformers.DataCollatorWithFlattening):
    """Joins a batch into one sequence without padding, `modifier_ids` too."""

    def __call__(self, features: Any, return_tensors: Any = None, separator_id: Any = None) -> Any:
        if any(len(feature.get("modifier_ids", ())) != len(feature["input_ids"]) for feature in features):
            raise InputError("modifier_ids is missing, or not as long as input_ids; keep, cut and join both alike")
        flatten: Any = super().__call__
        batch = flatten(features, return_tensors, separator_id)
        modifiers = [{"input_ids": feature["modifier_ids"]} for feature in features]
        return batch | {"modifier_ids": flatten(modifiers, return_tensors, separator_id)["input_ids"]}
