"""Tiny bodies of several kinds, and what the tests do with them."""

import copy

import torch
import transformers

from lexicode.torch import LexicodeForCausalLM
from lexicode.transformers import LexicodeTokenizer

SHAPE = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
}
TEXTS = ["The Busses went to London.", "Học sinh giỏi tiếng Việt"]
_SMALL = {"vocab_size": 8, "bos_token_id": 1, "eos_token_id": 2, "initializer_range": 0.5}
BODIES = {
    "llama": transformers.LlamaConfig(**SHAPE, **_SMALL),
    "qwen2": transformers.Qwen2Config(**SHAPE, **_SMALL),
    "gpt2": transformers.GPT2Config(n_embd=32, n_layer=1, n_head=2, **_SMALL),
    "gemma3": transformers.Gemma3TextConfig(**SHAPE, **_SMALL, head_dim=16, sliding_window=4),
    "mixtral": transformers.MixtralConfig(**SHAPE, **_SMALL, num_local_experts=4, router_aux_loss_coef=0.5),
    "mamba": transformers.MambaConfig(hidden_size=32, num_hidden_layers=2, state_size=4, **_SMALL),
}


def stock(name, **options):
    torch.manual_seed(0)
    return transformers.AutoModelForCausalLM.from_config(copy.deepcopy(BODIES[name]), **options).eval()


def wrapped(tokenizer, body=None, **options):
    torch.manual_seed(0)
    return LexicodeForCausalLM.wrap(body or BODIES["llama"], tokenizer, **options).eval()


def batch(tokenizer, texts=TEXTS, **options):
    return LexicodeTokenizer(tokenizer)(texts, padding=True, return_tensors="pt", **options)


def loss(model, **options):
    given = batch(model.tokenizer, **options)
    return model(**given, labels=given["input_ids"]).loss.item()
