"""Where the bodies of transformers' causal models differ in what they ask of the model around them."""

import sys
from typing import Any

from torch import Tensor, nn
from transformers import MODEL_FOR_MASKED_LM_MAPPING, PreTrainedConfig

from lexicode.errors import InputError


def check_causal(body: Any) -> None:
    """A body that attends to later tokens would learn to copy them, and report a loss near zero."""
    config = body.config.get_text_config()
    flags = [module.is_causal for module in body.modules() if hasattr(module, "is_causal")]
    if flags:
        causal = any(flags)
    else:
        causal = type(config) not in MODEL_FOR_MASKED_LM_MAPPING or getattr(config, "is_decoder", False)
    if not causal or getattr(config, "is_causal", None) is False or body.config.is_encoder_decoder:
        raise InputError(
            f"this {config.model_type} model attends to later tokens; wrap a decoder, such as one with is_decoder=True"
        )


def embedding_scale(embedding: nn.Module) -> float:
    """Gemma and others scale the vectors inside the embedding module, which is about to be replaced."""
    return float(getattr(embedding, "scalar_embed_scale", None) or getattr(embedding, "embed_scale", 1))


def mask_for(config: PreTrainedConfig, mask: Tensor | None, new_tokens: int) -> Tensor | None:
    """Attention wants the mask of the cached tokens too. A recurrent body multiplies the new tokens by it."""
    if mask is None or hasattr(config.get_text_config(), "num_attention_heads"):
        return mask
    return mask[:, -new_tokens:]


def balancing_loss(body: Any, router_logits: tuple[Tensor, ...], mask: Tensor | None) -> tuple[Tensor, float]:
    """The loss that spreads tokens over the experts, as the body's own causal model computes it, and its weight."""
    config = body.config.get_text_config()
    function = getattr(sys.modules[type(body).__module__], "load_balancing_loss_func", None)
    weight = getattr(config, "router_aux_loss_coef", getattr(config, "aux_loss_coef", None))
    if function is None or weight is None or not hasattr(config, "num_experts_per_tok"):
        raise InputError(
            f"the balancing loss of {config.model_type} is not known; turn output_router_logits off,"
            " or call model.body and add the loss yourself"
        )
    return function(router_logits, router_logits[0].shape[-1], config.num_experts_per_tok, mask), weight
