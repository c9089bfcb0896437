"""Train a tiny Llama on the shards in corpus/, and save it in model/."""

import torch
from transformers import LlamaConfig, Trainer, TrainingArguments, set_seed

import lexicode
from lexicode.corpus import Corpus
from lexicode.torch import LexicodeForCausalLM
from lexicode.transformers import LexicodeTokenizer

CONTEXT = 32


class Windows(torch.utils.data.Dataset[dict[str, torch.Tensor]]):
    """The corpus's tokens in runs of CONTEXT, read from the mapped shards when they are asked for."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    def __len__(self) -> int:
        return self.corpus.tokens // CONTEXT

    def __getitem__(self, index: int) -> dict[str, torch.Tensor]:
        window = self.corpus.window(index * CONTEXT, (index + 1) * CONTEXT)
        ids, modifiers = (torch.tensor(column, dtype=torch.int64) for column in window)
        return {"input_ids": ids, "modifier_ids": modifiers, "labels": ids}


def main() -> None:
    set_seed(1)
    tokenizer = lexicode.load("lexicode.lock")
    corpus = Corpus("corpus", tokenizer)
    body = LlamaConfig(hidden_size=64, intermediate_size=128, num_hidden_layers=2, num_attention_heads=2)
    model = LexicodeForCausalLM.wrap(body, tokenizer, roles=False)
    model.head.start_from(*map(torch.tensor, corpus.window(0, min(corpus.tokens, 1_000_000))))
    arguments = TrainingArguments(
        "checkpoints", max_steps=150, learning_rate=0.005, logging_steps=50, save_strategy="no", use_cpu=True
    )
    trainer = Trainer(model, arguments, train_dataset=Windows(corpus))
    trainer.train()
    trainer.save_model("model")
    LexicodeTokenizer(tokenizer).save_pretrained("model")


if __name__ == "__main__":
    main()
