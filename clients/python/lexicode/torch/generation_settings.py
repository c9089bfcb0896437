"""The options of `generate`, with transformers' names and meanings."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from transformers import GenerationConfig

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError

_OF_ANY_DECODING = (
    "max_new_tokens",
    "max_length",
    "min_new_tokens",
    "min_length",
    "stop_strings",
    "repetition_penalty",
    "do_sample",
)
_OF_SAMPLING = ("temperature", "top_k", "top_p", "num_return_sequences")
_SUPPORTED = {*_OF_ANY_DECODING, *_OF_SAMPLING, "eos_token_id", "pad_token_id", "use_cache"}
# What has no bearing here: the model knows its table, and a prompt is never empty.
_IDLE = {"tokenizer", "bos_token_id", "transformers_version", "_from_model_config"}
_NEW_TOKENS = 64
_ALTERNATIVES = {
    "draw several with num_return_sequences and rank them with score()": (
        *("num_beams", "num_beam_groups", "length_penalty", "early_stopping", "diversity_penalty", "penalty_alpha"),
    ),
    "use top_k or top_p": ("min_p", "top_h", "typical_p", "epsilon_cutoff", "eta_cutoff"),
    "use repetition_penalty": ("no_repeat_ngram_size", "encoder_repetition_penalty"),
    "use stop_strings, eos_token_id or max_new_tokens": ("stopping_criteria", "max_time", "forced_eos_token_id"),
    "the result always has input_ids, modifier_ids, texts and completions": ("return_dict_in_generate",),
    "pass the texts to score(), or the tokens to the model": (
        *("output_scores", "output_logits", "output_hidden_states", "output_attentions"),
    ),
    "use heal": ("token_healing",),
}
_OWN_LOOP = "leave it out, or write a loop over the model and lexicode.torch.Sampler"


@dataclass(frozen=True)
class GenerationSettings:
    new_tokens: int
    least_new_tokens: int
    temperature: float
    top_k: int | None
    top_p: float
    repetition_penalty: float
    stop_rows: list[int]
    stop_strings: list[str]
    pad_row: int
    sequences: int
    use_cache: bool

    @classmethod
    def of(
        cls,
        tokenizer: Tokenizer,
        prompt_length: int,
        configured: GenerationConfig,
        given: GenerationConfig | None,
        options: dict[str, Any],
        stop: Sequence[str] | None,
    ) -> "GenerationSettings":
        """`options` win over the configuration `given` to the call, and that over the one `configured` in the model."""
        options = {name: value for name, value in options.items() if value is not None}
        chosen: dict[str, Any] = {"do_sample": False}
        for layer in (configured.to_diff_dict(), given.to_diff_dict() if given else {}, options):
            if "max_length" in layer:
                chosen.pop("max_new_tokens", None)
            chosen |= layer
        _refuse_unsupported(chosen)
        if not chosen["do_sample"] and (
            idle := [name for name in ("temperature", "top_k", "top_p") if options.get(name)]
        ):
            warnings.warn(f"{idle[0]} has no effect on greedy decoding; pass do_sample=True to sample", stacklevel=3)
        if stop is not None:
            chosen["eos_token_id"] = [*_controls(tokenizer, stop), *_listed(options.get("eos_token_id", []))]
        if "max_new_tokens" not in chosen and "max_length" in chosen:
            if chosen["max_length"] <= prompt_length:
                raise InputError(
                    f"the prompt's {prompt_length} tokens fill max_length; raise it, or use max_new_tokens"
                )
            chosen["max_new_tokens"] = chosen["max_length"] - prompt_length
        settings = cls(
            new_tokens=chosen.get("max_new_tokens", _NEW_TOKENS),
            least_new_tokens=chosen.get("min_new_tokens", chosen.get("min_length", 0) - prompt_length),
            temperature=chosen.get("temperature", 1.0) if chosen["do_sample"] else 0,
            top_k=chosen.get("top_k"),
            top_p=chosen.get("top_p", 1.0),
            repetition_penalty=float(chosen.get("repetition_penalty", 1)),
            stop_rows=_listed(chosen.get("eos_token_id", tokenizer.controls["EOS"])),
            stop_strings=_listed(chosen.get("stop_strings", [])),
            pad_row=int(chosen.get("pad_token_id", tokenizer.controls["PAD"])),
            sequences=chosen.get("num_return_sequences", 1),
            use_cache=chosen.get("use_cache", True),
        )
        settings._check(tokenizer)
        return settings

    def _check(self, tokenizer: Tokenizer) -> None:
        if not all(isinstance(row, int) and 0 <= row < tokenizer.vocab_size for row in (*self.stop_rows, self.pad_row)):
            raise InputError(
                f"eos_token_id and pad_token_id must be rows from 0 to {tokenizer.vocab_size - 1:,};"
                " take them from this model's tokenizer"
            )
        if not all(isinstance(text, str) and text for text in self.stop_strings):
            raise InputError("stop_strings holds something that is no text; give strings that are not empty")
        if not self.repetition_penalty > 0:
            raise InputError("repetition_penalty must be above 0; 1 turns it off")
        if self.sequences < 1 or (self.sequences > 1 and self.temperature == 0):
            raise InputError("greedy decoding gives one sequence; set num_return_sequences to 1, or do_sample=True")


def inherit(config: GenerationConfig, wrapped: GenerationConfig) -> None:
    """Take over what holds whatever the vocabulary. transformers would refuse to save idle options of sampling."""
    for name in _OF_ANY_DECODING + _OF_SAMPLING * bool(wrapped.do_sample):
        setattr(config, name, getattr(wrapped, name))


def _refuse_unsupported(chosen: dict[str, Any]) -> None:
    neutral = GenerationConfig._get_default_generation_params()
    for name in sorted(chosen.keys() - _SUPPORTED - _IDLE):
        value = chosen[name]
        switched_off = value is False and hasattr(GenerationConfig(), name)
        if not (switched_off or (name in neutral and value == neutral[name])):
            advice = next((text for text, names in _ALTERNATIVES.items() if name in names), _OWN_LOOP)
            raise InputError(f"generate does not support {name}; {advice}")


def _controls(tokenizer: Tokenizer, names: Sequence[str]) -> list[int]:
    if unknown := [name for name in _listed(names) if name not in tokenizer.controls]:
        raise InputError(f"the table has no control {unknown[0]!r}; stop at any of {', '.join(tokenizer.controls)}")
    return [tokenizer.controls[name] for name in _listed(names)]


def _listed(given: Any) -> list[Any]:
    plain = given.tolist() if hasattr(given, "tolist") else given
    return [plain] if isinstance(plain, str | int | float) else list(plain)
