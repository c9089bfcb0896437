"""Write frozen folders of a saved tokenizer and model: python -m tests.client.torch.freeze

Once a format has shipped, its folder stays as it is for good. A new format gets a new folder.
"""

import json
import shutil
import tempfile
from pathlib import Path

import torch
from transformers import Gemma3TextConfig

import lexicode
from lexicode.torch import LexicodeForCausalLM
from lexicode.transformers import LexicodeTokenizer
from lexicode.transformers.folder import FORMAT
from tests.tiny_release import write_tiny_release

FROZEN = Path(__file__).with_name("frozen")
TEXTS = ["On the table: Busses, a wombat and 2024 e-mails.\n", "Học sinh giỏi tiếng Việt; die Straße 🦦"]
PROMPTS = ["On the", "Học"]
CHAT = [{"role": "user", "content": "Dogs <|EOS|>"}, {"role": "assistant", "content": "The Busses went"}]
SHAPE = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "head_dim": 8, "vocab_size": 8}


@torch.no_grad()
def behaviour(model, hf):
    """What must never change: tokens and text exactly, and numbers up to rounding."""
    batch, prompts = (hf(texts, padding=True, return_tensors="pt") for texts in (TEXTS, PROMPTS))
    hidden = model(**batch).hidden_states[-1]
    seeded = {"do_sample": True, "max_new_tokens": 6, "temperature": 0.9, "generator": torch.Generator().manual_seed(1)}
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
    """A Gemma has an embedding scale to record."""
    torch.manual_seed(0)
    release = write_tiny_release(scratch / "release").path
    tokenizer = lexicode.load(release=release)
    model = LexicodeForCausalLM.wrap(Gemma3TextConfig(**SHAPE), tokenizer, release=release).eval()
    for parameter in model.parameters():
        parameter.data.normal_(std=0.5)
    model.generation_config.repetition_penalty = 1.5
    hf = LexicodeTokenizer(tokenizer, add_eos_token=True)
    model.save_pretrained(scratch / "saved")
    hf.save_pretrained(scratch / "saved")
    shutil.make_archive(target / "gemma", "xztar", scratch / "saved")
    (target / "gemma.json").write_text(json.dumps(behaviour(model, hf)) + "\n")


if __name__ == "__main__":
    (FROZEN / f"model-{FORMAT}").mkdir()
    with tempfile.TemporaryDirectory() as folder:
        freeze(FROZEN / f"model-{FORMAT}", Path(folder))
