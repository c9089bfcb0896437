"""What a saved model records of itself."""

from typing import Any

from transformers import AutoConfig, PreTrainedConfig

from lexicode.errors import FormatError

# Format 2 added this number, `roles`, `embedding_scale`, `vocab_size`, and among the weights the end words of phrases.
FORMAT = 2


class LexicodeConfig(PreTrainedConfig):
    """The configuration of a causal model's body, the digest of its table, and the options of its embedding.

    An `embedding_scale` of None is the body's own.
    """

    model_type = "lexicode"
    sub_configs = {"text_config": AutoConfig}  # noqa: RUF012
    keys_to_ignore_at_inference = ["cache", "aux_loss", "router_logits"]  # noqa: RUF012

    def __init__(
        self,
        text_config: PreTrainedConfig | dict[str, Any] | None = None,
        table_digest: str = "",
        modifiers: str = "fixed",
        spelling: bool = True,
        *,
        roles: bool = True,
        embedding_scale: float | None = 1.0,
        vocab_size: int | None = None,
        lexicode_format: int = FORMAT,
        **kwargs: Any,
    ) -> None:
        if lexicode_format > FORMAT:
            raise FormatError(f"this model was saved in format {lexicode_format}, not {FORMAT}; upgrade lexicode")
        self.text_config = AutoConfig.for_model(**text_config) if isinstance(text_config, dict) else text_config
        self.table_digest = table_digest
        self.modifiers = modifiers
        self.spelling = spelling
        self.roles = roles
        self.embedding_scale = embedding_scale
        self.vocab_size = vocab_size
        self.lexicode_format = FORMAT
        # The base class sets these on the body's configuration too, to None unless it is told otherwise. A live body
        # without an attention implementation makes no causal mask. In a dictionary, "" is this configuration alone.
        for name in ("attn_implementation", "experts_implementation"):
            if kwargs.get(name) is None:
                kwargs[name] = {"": None}
        kwargs.setdefault("dtype", getattr(self.text_config, "dtype", None))
        super().__init__(**kwargs)
