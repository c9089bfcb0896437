"""Write frozen folders of a saved tokenizer and model: python -m tests.client.torch.freeze NAME

Once a format has shipped, its folder stays as it is for good. A new format gets a new name.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import torch
from transformers import GPT2Config, LlamaConfig

import lexicode
from lexicode.torch import LexicodeForCausalLM
from lexicode.transformers import LexicodeTokenizer
from tests.tiny_release import write_tiny_release

FROZEN = Path(__file__).with_name("frozen")
TEXTS = ["On the table: Busses, a wombat and 2024 e-mails.\n", "Học sinh giỏi tiếng Việt; die Straße 🦦"]
PROMPTS = ["On the", "Học"]
CHAT = [{"role": "user", "content": "Dogs <|EOS|>"}, {"role": "assistant", "content": "The Busses went"}]
LLAMA = LlamaConfig(hidden_size=16, intermediate_size=16, num_hidden_layers=1, num_attention_heads=2)
GPT2 = GPT2Config(n_embd=16, n_layer=1, n_head=2, n_positions=64)
MODELS = {
    "spelling": (LLAMA, {}, {}),
    "plain": (GPT2, {"share": "concept", "markers": True, "attach": True}, {"modifiers": "learned", "spelling": False}),
}


@torch.no_grad()
def behaviour(model, hf):
    """What must never change: tokens and text exactly, and numbers up to rounding."""
    batch, prompts = (hf(texts, padding=True, return_tensors="pt") for texts in (TEXTS, PROMPTS))
    hidden = model(**batch).hidden_states[-1]
    seeded = {"max_new_tokens": 6, "temperature": 0.9, "generator": torch.Generator().manual_seed(1)}
    exact = {
        "batch": {name: column.tolist() for name, column in batch.items()},
        "chat": dict(hf.apply_chat_template(CHAT)),
        "greedy": model.generate(**prompts, max_new_tokens=6, temperature=0).texts,
        "unhealed": model.generate(**prompts, max_new_tokens=6, temperature=0, heal=False).texts,
        "sampled": model.generate(**prompts, **seeded).texts,
        "narrowed": model.generate(**prompts, **seeded, top_k=20, top_p=0.9).texts,
    }
    numbers = {
        "loss": model(**batch, labels=batch["input_ids"]).loss.item(),
        "hidden": hidden[0].tolist(),
        "nats": model.head(hidden[0, :-1], batch["input_ids"][0, 1:], batch["modifier_ids"][0, 1:]).tolist(),
    }
    return {"exact": exact, "numbers": numbers}


def freeze(target, scratch):
    release = write_tiny_release(scratch / "release").path
    for name, (body, profile, options) in MODELS.items():
        torch.manual_seed(0)
        tokenizer = lexicode.load(release=release, **profile)
        model = LexicodeForCausalLM.wrap(body, tokenizer, release=release, **options).eval()
        for parameter in model.parameters():
            parameter.data.normal_(std=0.5)
        hf = LexicodeTokenizer(tokenizer, add_eos=name == "plain")
        model.save_pretrained(scratch / name)
        hf.save_pretrained(scratch / name)
        shutil.make_archive(target / name, "xztar", scratch / name)
        (target / f"{name}.json").write_text(json.dumps(behaviour(model, hf)) + "\n")


if __name__ == "__main__":
    (FROZEN / sys.argv[1]).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder:
        freeze(FROZEN / sys.argv[1], Path(folder))
