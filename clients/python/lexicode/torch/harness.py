"""A model class for lm-eval, named `lexicode`. `python -m lexicode.torch.harness` is its command, with that class."""

from typing import Any

import lm_eval.models  # noqa: F401 (lm-eval only registers its own classes while it knows of none.)
import torch
from lm_eval.api.model import LM
from lm_eval.api.registry import register_model
from lm_eval.models.utils import normalize_gen_kwargs, postprocess_generated_text

from lexicode.errors import InputError
from lexicode.torch.causal import LexicodeForCausalLM
from lexicode.transformers import LexicodeTokenizer


@register_model("lexicode")
class LexicodeLM(LM):  # type: ignore[misc]
    """`pretrained` is a model, or the folder of a saved one. Other options go to `from_pretrained`."""

    def __init__(
        self,
        pretrained: LexicodeForCausalLM | str,
        batch_size: int | str = 8,
        max_length: int | None = None,
        device: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        if not str(batch_size).isdecimal():
            raise InputError(f"batch_size cannot be {batch_size!r}; give a number")
        if not isinstance(pretrained, LexicodeForCausalLM):
            pretrained = LexicodeForCausalLM.from_pretrained(pretrained, **options)
        elif options:
            raise InputError(f"{next(iter(options))} is an option of loading; pass the model's folder with it")
        # lm-eval's command asks for CUDA unless it is told otherwise.
        if device and (torch.cuda.is_available() or not device.startswith("cuda")):
            torch.nn.Module.to(pretrained, device)
        self.model, self.batch_size, self._device = pretrained, int(batch_size), pretrained.device
        self.max_length = int(max_length or pretrained.max_length)

    def loglikelihood(self, requests: list[Any]) -> list[tuple[float, bool]]:
        contexts, continuations = ([request.args[part] for request in requests] for part in (0, 1))
        scores = self.model.score(contexts, continuations, max_length=self.max_length, batch_size=self.batch_size)
        return [(score.log_probability, score.is_greedy) for score in scores]

    def loglikelihood_rolling(self, requests: list[Any]) -> list[float]:
        return [self.model.log_probability(request.args[0], max_length=self.max_length) for request in requests]

    def generate_until(self, requests: list[Any]) -> list[str]:
        tokenizer = LexicodeTokenizer(self.model.tokenizer, truncation_side="left")
        answers = []
        for context, given in (request.args for request in requests):
            options = dict(normalize_gen_kwargs(given, min(256, self.max_length // 2)))
            stops, length = [stop for stop in options.pop("until") if stop], options.pop("max_gen_toks")
            if length >= self.max_length:
                raise InputError(f"max_gen_toks leaves no room for a prompt; keep it under {self.max_length}")
            prompt = tokenizer(context, truncation=True, max_length=self.max_length - length, return_tensors="pt")
            made = self.model.generate(**prompt.to(self.device), max_new_tokens=length, stop_strings=stops, **options)
            answers.append(postprocess_generated_text(made.completions[0], stops, None))
        return answers


if __name__ == "__main__":
    from lm_eval.__main__ import cli_evaluate

    cli_evaluate()
