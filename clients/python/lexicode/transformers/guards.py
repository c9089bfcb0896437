"""Stops transformers where it would drop `modifier_ids` in silence, and train on rows alone.

It offers no hook for that, so two of its methods are wrapped. Data without `modifier_ids` passes as before.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any

from transformers.utils.import_utils import is_accelerate_available, is_torch_available

from lexicode.errors import InputError

MODIFIERS = "modifier_ids"


def _refusal(model: object) -> InputError:
    return InputError(
        f"{type(model).__name__} does not read modifier_ids, so ' was' would equal 'is'; give it Lexicode's embedding"
        " and head with LexicodeForCausalLM.wrap(model, tok), or make plain tokens with `lexicode export`"
    )


def _guard_call(call: Callable[..., Any]) -> Callable[..., Any]:
    """transformers' own models take any keyword, and ignore those that they do not know."""

    @wraps(call)
    def guarded(model: object, *arguments: Any, **options: Any) -> Any:
        if MODIFIERS in options and type(model).__module__.startswith("transformers."):
            raise _refusal(model)
        return call(model, *arguments, **options)

    return guarded


def _columns(dataset: Any) -> Iterable[str]:
    if names := getattr(dataset, "column_names", None):
        return list(names)
    first = dataset[0] if hasattr(dataset, "__len__") and hasattr(dataset, "__getitem__") and len(dataset) else None
    return first if isinstance(first, Mapping) else ()


def _guard_loading(load: Callable[..., Any]) -> Callable[..., Any]:
    """`Trainer` removes the columns that the model's `forward` does not name."""

    @wraps(load)
    def guarded(trainer: Any, dataset: Any, *arguments: Any, **options: Any) -> Any:
        if trainer.args.remove_unused_columns:
            trainer._set_signature_columns_if_needed()
            if MODIFIERS not in trainer._signature_columns and MODIFIERS in _columns(dataset):
                raise _refusal(trainer.model)
        return load(trainer, dataset, *arguments, **options)

    return guarded


def install() -> None:
    if is_torch_available():
        from transformers import PreTrainedModel

        PreTrainedModel.__call__ = _guard_call(PreTrainedModel.__call__)  # type: ignore[method-assign]
    if is_torch_available() and is_accelerate_available():
        from transformers import Trainer

        Trainer._get_dataloader = _guard_loading(Trainer._get_dataloader)  # type: ignore[method-assign]
