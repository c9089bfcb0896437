"""A transformers causal model, such as Llama, with Lexicode's embedding and head in place of its own."""

import copy
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoModelForCausalLM, PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import CausalLMOutputWithPast
from transformers.utils.hub import cached_file

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError
from lexicode.torch.carrying import carry
from lexicode.torch.embedding import Embedding, check_table
from lexicode.torch.generation import Generation, generate
from lexicode.torch.head import Head
from lexicode.torch.sampling import Sampler
from lexicode.transformers import LexicodeConfig, folder
from lexicode.upgrades import ReleaseLike

_HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")


class LexicodeForCausalLM(PreTrainedModel):
    """Make one with `wrap`. It trains with `Trainer`, and its folder holds its table."""

    config_class = LexicodeConfig
    base_model_prefix = "lexicode"
    supports_gradient_checkpointing = True
    accepts_loss_kwargs = True
    _supports_sdpa = _supports_flash_attn = _supports_flex_attn = True

    def __init__(self, config: LexicodeConfig, tokenizer: Tokenizer, *, body: Any = None, release: Any = None) -> None:
        super().__init__(config)
        check_table(config.table_digest, tokenizer)
        self.tokenizer = tokenizer
        self.body = AutoModel.from_config(config.text_config) if body is None else body
        width = self.body.get_input_embeddings().embedding_dim
        self.body.set_input_embeddings(nn.Identity())
        options = {"modifiers": config.modifiers, "spelling": config.spelling, "release": release}
        self.head = Head(Embedding(tokenizer, width, **options))
        self.loss_type = "ForCausalLM"  # Tells Trainer that the first label of a sequence is never predicted.
        self.post_init()  # type: ignore[no-untyped-call]

    @classmethod
    def wrap(
        cls,
        model: PreTrainedModel | PreTrainedConfig,
        tokenizer: Tokenizer,
        *,
        modifiers: str = "fixed",
        spelling: bool = True,
        release: ReleaseLike = None,
    ) -> Self:
        """Put new ends on a model's body, which is taken over and not copied, or on a new body of a configuration."""
        if isinstance(model, PreTrainedConfig):
            config = LexicodeConfig(copy.deepcopy(model), tokenizer.digest, modifiers, spelling)
            return cls(config, tokenizer, release=release)
        config = LexicodeConfig(model.config, tokenizer.digest, modifiers, spelling)
        wrapped = cls(config, tokenizer, body=model.base_model, release=release)
        wrapped.head.to(model.device, model.dtype)
        return wrapped

    def forward(
        self,
        input_ids: Tensor,
        modifier_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        position_ids: Tensor | None = None,
        cache: Any = None,
        use_cache: bool = False,
        num_items_in_batch: Tensor | int | None = None,
    ) -> CausalLMOutputWithPast:
        """`labels` are the input ids, with -100 where no loss is wanted. There are no logits: see `head`."""
        if modifier_ids is None:
            raise InputError("the model was given rows without their modifiers; pass modifier_ids with input_ids")
        output = self.body(
            inputs_embeds=self.head.embedding(input_ids, modifier_ids),
            attention_mask=attention_mask,
            position_ids=position_ids,
            cache=cache,
            use_cache=use_cache,
        )
        hidden, loss = output.last_hidden_state, None
        if labels is not None:
            targets = labels[:, 1:]
            if attention_mask is not None and attention_mask.shape == labels.shape:
                targets = targets.masked_fill(attention_mask[:, 1:] * attention_mask[:, :-1] == 0, -100)
            loss = self.head.loss(hidden[:, :-1], targets, modifier_ids[:, 1:])
            if num_items_in_batch is not None:
                loss = loss * (targets >= 0).sum() / num_items_in_batch
        # Trainer's evaluation would gather whatever else is returned, for the whole data set.
        states = (hidden,) if labels is None else None
        return CausalLMOutputWithPast(loss=loss, cache=output.cache, hidden_states=states)

    def generate(
        self,
        input_ids: Tensor,
        modifier_ids: Tensor,
        attention_mask: Tensor | None = None,
        *,
        max_new_tokens: int = 64,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float = 1.0,
        heal: bool = True,
        stop: Sequence[str] = ("EOS",),
        generator: torch.Generator | None = None,
    ) -> Generation:
        """Continue a batch of prompts, each until a control named in `stop`. See `Sampler` for the rest."""
        sampler = Sampler(self.head, temperature, top_k, top_p, generator)
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        training = self.training
        try:
            return generate(self.train(False), sampler, input_ids, modifier_ids, mask, max_new_tokens, heal, stop)
        finally:
            self.train(training)

    def carry(self, tokenizer: Tokenizer, release: ReleaseLike = None) -> Self:
        """Move this model to another table, in place. `release` is as for `Upgrade.between`."""
        self.head = carry(self.head, tokenizer, release)
        self.tokenizer, self.config.table_digest = tokenizer, tokenizer.digest
        return self

    def get_input_embeddings(self) -> nn.Module:
        return self.head.embedding

    def save_pretrained(self, save_directory: str | os.PathLike[str], *arguments: Any, **kwargs: Any) -> None:
        if kwargs.get("is_main_process", True):
            Path(save_directory).mkdir(parents=True, exist_ok=True)
            folder.save_table(self.tokenizer, Path(save_directory))
        super().save_pretrained(save_directory, *arguments, **kwargs)

    @classmethod
    def from_pretrained(cls, source: Any, *, tokenizer: Tokenizer | None = None, **kwargs: Any) -> Self:  # type: ignore[override]
        """Load a model with the table in its folder. If `tokenizer` is given, it must be of that table."""
        if tokenizer is None:
            options = {name: kwargs[name] for name in _HUB_OPTIONS if name in kwargs}
            options["_raise_exceptions_for_missing_entries"] = False
            tokenizer = folder.open_table(
                *(cached_file(source, name, **options) for name in (folder.TABLE, folder.LOCK))
            )
        return super().from_pretrained(source, tokenizer, **kwargs)


AutoModelForCausalLM.register(LexicodeConfig, LexicodeForCausalLM)
