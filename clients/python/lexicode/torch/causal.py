"""A transformers causal model, such as Llama, with Lexicode's embedding and head in place of its own."""

import copy
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoModelForCausalLM, GenerationConfig, PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import CausalLMOutputWithPast, MoeCausalLMOutputWithPast
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
from transformers.utils import GENERATION_CONFIG_NAME
from transformers.utils.hub import cached_file

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError
from lexicode.torch import bodies
from lexicode.torch.carrying import carried_head, carried_rows
from lexicode.torch.embedding import Embedding, check_table
from lexicode.torch.generation import Generation, Stream, generate, unpadded
from lexicode.torch.generation_settings import GenerationSettings, inherit
from lexicode.torch.head import Head
from lexicode.torch.sampling import Sampler
from lexicode.torch.scoring import Score, Scorer
from lexicode.torch.trainer_logits import token_logits
from lexicode.transformers import LexicodeConfig, folder
from lexicode.upgrades import ReleaseLike, Upgrade

_HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")
# A body ignores what it does not know, so only these are passed on.
_BODY_OPTIONS = {
    *("output_hidden_states", "output_attentions", "output_router_logits"),
    *("seq_idx", "cu_seq_lens_q", "cu_seq_lens_k", "max_length_q", "max_length_k"),
}
_TOKEN_OPTIONS = {"bos_token_id": "BOS", "eos_token_id": "EOS", "pad_token_id": "PAD"}
_END_WORDS = "head.embedding.end_words"
_IGNORED = -100


class LexicodeForCausalLM(PreTrainedModel):
    """Make one with `wrap`. It trains with `Trainer`, and its folder holds its table.

    Examples:
        >>> from transformers import LlamaConfig
        >>> from lexicode.transformers import LexicodeTokenizer
        >>> tok = load(languages=["en"], size=4096)
        >>> body = LlamaConfig(hidden_size=32, intermediate_size=64, num_hidden_layers=1, num_attention_heads=2)
        >>> model = LexicodeForCausalLM.wrap(body, tok)
        >>> batch = LexicodeTokenizer(tok)("The buses stopped", return_tensors="pt")
        >>> model(**batch, labels=batch["input_ids"]).loss.backward()
        >>> model.generate(**batch, max_new_tokens=4).texts[0].startswith("The buses stopped")
        True
        >>> model.score("The bus", " stopped")[0].log_probability < 0 and model.log_probability("The bus") < 0
        True
        >>> model.carry(load(languages=["en"], size=8000)).save_pretrained("saved")
        >>> LexicodeForCausalLM.from_pretrained("saved").tokenizer.vocab_size
        8000
    """

    config_class = LexicodeConfig
    base_model_prefix = "lexicode"
    supports_gradient_checkpointing = True
    accepts_loss_kwargs = True
    _supports_sdpa = _supports_flash_attn = _supports_flex_attn = True

    def __init__(self, config: LexicodeConfig, tokenizer: Tokenizer, *, body: Any = None, release: Any = None) -> None:
        super().__init__(config)
        check_table(config.table_digest, tokenizer)
        self.tokenizer, config.vocab_size = tokenizer, tokenizer.vocab_size
        self.body = AutoModel.from_config(config.text_config) if body is None else body
        replaced = self.body.get_input_embeddings()
        if config.embedding_scale is None:
            config.embedding_scale = bodies.embedding_scale(replaced)
        self.body.set_input_embeddings(nn.Identity())
        self.head = self._new_head(replaced.embedding_dim, release).to(replaced.weight)
        self.generation_config = GenerationConfig(**{o: tokenizer.controls[name] for o, name in _TOKEN_OPTIONS.items()})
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
        roles: bool = True,
        release: ReleaseLike = None,
    ) -> Self:
        """Put new ends on a model's body, which is taken over and not copied, or on a new body of a configuration.

        The body's attention implementation, precision, embedding scale (Gemma) and balancing loss (a mixture of
        experts, with `output_router_logits`) are kept. A scale or cap on its old logits is not.
        The options are `Embedding`'s.
        """
        body: Any = (
            AutoModel.from_config(copy.deepcopy(model)) if isinstance(model, PreTrainedConfig) else model.base_model
        )
        bodies.check_causal(body)
        for module in body.modules():
            module._is_hf_initialized = True  # Or transformers would draw anew whatever it did not make itself.
        config = LexicodeConfig(body.config, tokenizer.digest, modifiers, spelling, roles=roles, embedding_scale=None)
        wrapped = cls(config, tokenizer, body=body, release=release)
        if configured := getattr(model, "generation_config", None):
            inherit(wrapped.generation_config, configured)
        return wrapped

    def forward(
        self,
        input_ids: Tensor | None = None,
        modifier_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        position_ids: Tensor | None = None,
        cache: Any = None,
        use_cache: bool = False,
        num_items_in_batch: Tensor | int | None = None,
        *,
        inputs_embeds: Tensor | None = None,
        past_key_values: Any = None,
        skip_logits: bool = False,
        return_dict: bool | None = None,
        **options: Any,
    ) -> Any:
        """`labels` are the input ids, with -100 where no loss is wanted. `logits` are the rows', in evaluation only.

        `skip_logits` saves their memory. Without `labels`, `hidden_states[-1]` is the last state, for `model.head`.
        For `Trainer`'s label smoothing or `compute_loss_func`, `logits` are log-probabilities in which the next token's
        row stands for that whole token, so smoothing spreads over rows. What the model would ignore is refused.
        """
        options = {name: value for name, value in options.items() if value is not None}
        if "modifier_labels" in options or _are_other_tokens(labels, input_ids):
            raise InputError(
                "this model predicts the next token, so labels must be the input ids, or -100;"
                " give DataCollatorForLanguageModeling mlm=False, and do not shift the labels"
            )
        if unknown := options.keys() - _BODY_OPTIONS:
            raise InputError(f"the model does not take {min(unknown)}; leave it out, or call model.body and model.head")
        if (input_ids is None) == (inputs_embeds is None):
            raise InputError("pass either input_ids or inputs_embeds, which get_input_embeddings() makes of them")
        if modifier_ids is None and (input_ids is not None or labels is not None):
            raise InputError(
                "the model was given rows without their modifiers; pass modifier_ids with them,"
                " and take DataCollatorWithFlattening from lexicode.transformers"
            )
        vectors = self.head.embedding(input_ids, modifier_ids) if inputs_embeds is None else inputs_embeds
        output = self.body(
            inputs_embeds=vectors,
            attention_mask=bodies.mask_for(self.body.config, attention_mask, vectors.shape[1]),
            position_ids=position_ids,
            cache=past_key_values if cache is None else cache,
            use_cache=use_cache,
            return_dict=True,
            **options,
        )
        hidden = output.last_hidden_state
        if not torch.is_autocast_enabled(hidden.device.type):
            hidden = hidden.to(self.head.row_bias.dtype)  # Some bodies keep their residuals in float32.
        fields = {name: output.get(name) for name in ("cache", "hidden_states", "attentions")}
        balancing = hidden.new_zeros((), dtype=torch.float32)
        if routed := output.get("router_logits"):
            fields["aux_loss"], weight = bodies.balancing_loss(self.body, routed, attention_mask)
            fields["router_logits"], balancing = routed, weight * fields["aux_loss"]

        predicted = _predicted(attention_mask, hidden)
        if labels is not None and modifier_ids is not None:
            targets = labels[:, 1:].masked_fill(~predicted, _IGNORED)
            fields["loss"] = self.head.loss(hidden[:, :-1], targets, modifier_ids[:, 1:]) + balancing
            if num_items_in_batch is not None:
                # Trainer counts labels that padding leaves unpredicted too, so this batch's share is counted its way.
                fields["loss"] = fields["loss"] * (labels[:, 1:] != _IGNORED).sum() / num_items_in_batch
            if not (self.training or skip_logits):
                fields["logits"] = self.head.row_logits(hidden)
        elif num_items_in_batch is not None and input_ids is not None and modifier_ids is not None:
            fields["logits"] = token_logits(self.head, hidden, input_ids, modifier_ids, predicted, balancing)
        else:
            fields["hidden_states"] = (*(fields["hidden_states"] or ())[:-1], hidden)
        result = MoeCausalLMOutputWithPast(**fields) if routed else CausalLMOutputWithPast(**fields)
        return result.to_tuple() if return_dict is False else result

    def generate(
        self,
        input_ids: Tensor,
        modifier_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        *,
        generation_config: GenerationConfig | None = None,
        streamer: Any = None,
        heal: bool = True,
        stop: Sequence[str] | None = None,
        generator: torch.Generator | None = None,
        **options: Any,
    ) -> Generation:
        """Continue a batch of prompts, each until a control named in `stop`. `options` are transformers'.

        They win over `generation_config`, and that over the model's own. The default is 64 new tokens, drawn greedily.
        It takes the options for length, `num_return_sequences`, `stop_strings` and `use_cache`. `temperature`, `top_k`
        and `top_p` apply to the row and then to each modifier, and there is no default `top_k`. `repetition_penalty`
        falls on rows, and so on all the forms of a word. A `TextStreamer` is given text, and any other streamer the
        rows. Any other option, such as `num_beams`, is refused with an alternative.

        Healing costs a second pass over the prompt, and its first use indexes the table's spellings. It leaves a word
        with optional marks, such as Arabic vowels, as it is.
        """
        stream = Stream(streamer, self.tokenizer)
        try:
            prompts = unpadded(input_ids, modifier_ids, attention_mask)
            length = input_ids.shape[1]
            settings = GenerationSettings.of(
                self.tokenizer, length, self.generation_config, generation_config, options, stop
            )
            sampler = Sampler(self.head, settings.temperature, settings.top_k, settings.top_p, generator)
            with self._evaluating():
                return generate(self, sampler, prompts, settings, heal, stream)
        finally:
            stream.end()  # Also after an error, or a thread that reads the stream would wait for ever.

    def score(
        self,
        contexts: str | Sequence[str],
        continuations: str | Sequence[str],
        *,
        max_length: int | None = None,
        batch_size: int = 8,
    ) -> list[Score]:
        """How likely each continuation is after its context. One context may serve for all of them.

        The two texts are encoded as one, after BOS. Where a token may span the seam, as `ice cream` does after `ice`,
        the context's probability is summed over the tokens that healing would consider. Past `max_length` tokens, by
        default the body's positions, a context loses its start.
        """
        continuations = [continuations] if isinstance(continuations, str) else continuations
        contexts = [contexts] * len(continuations) if isinstance(contexts, str) else contexts
        if len(contexts) != len(continuations):
            raise InputError("contexts and continuations differ in number; give one context, or one for each")
        with self._evaluating():
            scorer = Scorer(self, self.head, max_length or self.max_length, batch_size)
            return scorer.continuations(list(zip(contexts, continuations, strict=True)))

    def log_probability(self, text: str, *, max_length: int | None = None) -> float:
        """Of a whole text after BOS, in nats. A long one is read `max_length` tokens at a time."""
        with self._evaluating():
            return Scorer(self, self.head, max_length or self.max_length, 1).text(text)

    @property
    def max_length(self) -> int:
        """The most tokens that scoring reads at once."""
        return getattr(self.body.config.get_text_config(), "max_position_embeddings", None) or 2048

    def carry(self, tokenizer: Tokenizer, release: ReleaseLike = None) -> Self:
        """Move this model to another table, in place. `release` is as for `Upgrade.between`."""
        upgrade = Upgrade.between(self.tokenizer, tokenizer, release)
        rows = {name: carried_rows(getattr(self.generation_config, name), upgrade, name) for name in _TOKEN_OPTIONS}
        self.head = carried_head(self.head, upgrade)
        for name, moved in rows.items():
            setattr(self.generation_config, name, moved)
        self.tokenizer, self.config.table_digest = tokenizer, tokenizer.digest
        self.config.vocab_size = tokenizer.vocab_size
        return self

    @classmethod
    def can_generate(cls) -> bool:
        return True

    def get_input_embeddings(self) -> nn.Module:
        return self.head.embedding

    def num_parameters(self, only_trainable: bool = False, exclude_embeddings: bool = False) -> int:
        own = (p.numel() for p in self.head.embedding.parameters() if p.requires_grad or not only_trainable)
        return super().num_parameters(only_trainable, exclude_embeddings) - exclude_embeddings * sum(own)

    def resize_token_embeddings(
        self, new_num_tokens: int | None = None, pad_to_multiple_of: int | None = None, mean_resizing: bool = True
    ) -> Any:
        rows = self.tokenizer.vocab_size
        if new_num_tokens not in (None, rows) or rows % (pad_to_multiple_of or 1):
            raise InputError(f"the model has its table's {rows:,} rows; pin another size, and move it with carry()")
        return self.head.embedding

    def save_pretrained(self, save_directory: str | os.PathLike[str], *arguments: Any, **kwargs: Any) -> None:
        if kwargs.get("is_main_process", True):
            Path(save_directory).mkdir(parents=True, exist_ok=True)
            folder.save_table(self.tokenizer, Path(save_directory))
        super().save_pretrained(save_directory, *arguments, **kwargs)

    @classmethod
    def from_pretrained(cls, source: Any, *, tokenizer: Tokenizer | None = None, **kwargs: Any) -> Self:  # type: ignore[override]
        """Load a model with the table in its folder. If `tokenizer` is given, it must be of that table."""
        hub = {name: kwargs[name] for name in _HUB_OPTIONS if name in kwargs}

        def found(name: str) -> str | None:
            return cached_file(source, name, _raise_exceptions_for_missing_entries=False, **hub) if source else None

        tokenizer = tokenizer or folder.open_table(found(folder.TABLE), found(folder.LOCK))
        wants_report, configured = kwargs.pop("output_loading_info", False), kwargs.pop("generation_config", None)
        loaded: Any = super().from_pretrained(source, tokenizer, output_loading_info=True, **kwargs)
        model, report = loaded
        model._complete_head(report, kwargs.get("release"))
        if configured is None and found(GENERATION_CONFIG_NAME):
            configured = GenerationConfig.from_pretrained(source, **hub)
        model.generation_config = copy.deepcopy(configured or model.generation_config)
        return loaded if wants_report else model  # type: ignore[no-any-return]

    def _new_head(self, width: int, release: ReleaseLike) -> Head:
        options = {name: getattr(self.config, name) for name in ("modifiers", "spelling", "roles")}
        return Head(Embedding(self.tokenizer, width, release=release, scale=self.config.embedding_scale, **options))

    @torch.no_grad()
    def _complete_head(self, report: dict[str, Any], release: ReleaseLike) -> None:
        """transformers leaves as empty memory whatever the checkpoint lacks, in modules that it does not know."""
        if "head.embedding.spelling_weight" in report["unexpected_keys"]:
            raise InputError("this model's rows draw on spelling features; load it without spelling=False")
        lacking = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
        if names := [key.removeprefix("head.") for key in lacking if key.startswith("head.")]:
            fresh = self._new_head(self.head.embedding.width, release).state_dict()
            for name, tensor in self.head.state_dict().items():
                if name in names:
                    tensor.copy_(fresh[name])

    def _adjust_missing_and_unexpected_keys(self, loading_info: Any) -> None:
        """Format 1 has no end words. Its phrases go on without them, and nothing is to be reported as missing."""
        if _END_WORDS in loading_info.missing_keys:
            loading_info.missing_keys.remove(_END_WORDS)
            self.head.embedding.end_words.zero_()
        super()._adjust_missing_and_unexpected_keys(loading_info)

    @contextmanager
    def _evaluating(self) -> Iterator[None]:
        training = self.training
        try:
            self.train(False)
            yield
        finally:
            self.train(training)


def _are_other_tokens(labels: Tensor | None, ids: Tensor | None) -> bool:
    """A label's modifiers are the input's, so another row would be scored with modifiers that are not its own."""
    if labels is None or ids is None or torch.compiler.is_compiling():
        return False
    return labels.shape != ids.shape or bool(((labels != ids) & (labels != _IGNORED)).any())


def _predicted(mask: Tensor | None, hidden: Tensor) -> Tensor:
    """Which tokens but the first are no padding, and follow none."""
    batch, length = hidden.shape[:2]
    if not isinstance(mask, Tensor) or mask.dim() != 2:
        return hidden.new_ones(batch, length - 1, dtype=torch.bool)
    present = mask[:, -length:] != 0
    return present[:, 1:] & present[:, :-1]


AutoModelForCausalLM.register(LexicodeConfig, LexicodeForCausalLM)
# Trainer looks here to learn that a position's logits predict the next label.
MODEL_FOR_CAUSAL_LM_MAPPING_NAMES[LexicodeConfig.model_type] = LexicodeForCausalLM.__name__
