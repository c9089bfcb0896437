"""Tiny base models, one for each kind of tokenizer, that have seen only a little English."""

import io

import sentencepiece
import torch
import transformers
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from lexicode.stock import english
from lexicode.stock.splitting import RULES

SINHALA = "ශ්\u200dරී ලංකාව සහ විද්\u200dයාව පොතක් සහ බල්ලා."
VIETNAMESE = "Học sinh giỏi tiếng Việt và xe máy."
ODD = [
    "  two  spaces\t\r\n",
    "a🦦 \ufffd ﬁ Ġ",
    "ශ්\u200dරී ruo\u0323\u0302ng",
    "Ready ? it 's",
    "l'été 1234567 (学生)\n\n    x",
]
TEMPLATE = (
    "{% for m in messages %}<|user|>{{ m.content }}<|end|>{% endfor %}{% if add_generation_prompt %}<|bot|>{% endif %}"
)
SHAPE = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "max_position_embeddings": 256,
}


def byte_level(rule):
    """As in Llama 3 and Qwen, the special tokens come after the model's own, and the model does not list them."""
    tokenizer = Tokenizer(models.BPE(ignore_merges=rule == "llama-bpe"))
    first = pre_tokenizers.Digits(True) if rule == "smollm" else pre_tokenizers.Split(Regex(*RULES[rule]), "isolated")
    to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=rule == "smollm")
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Sequence([first, to_bytes]), decoders.ByteLevel()
    trainer = trainers.BpeTrainer(vocab_size=600, initial_alphabet=to_bytes.alphabet(), show_progress=False)
    tokenizer.train_from_iterator(english.ALL, trainer)
    tokenizer.add_special_tokens(["<|begin|>", "<|end|>", "<|user|>", "<|bot|>"])
    if rule == "llama-bpe":
        start = [("<|begin|>", tokenizer.token_to_id("<|begin|>"))]
        tokenizer.post_processor = processors.TemplateProcessing(single="<|begin|> $A", special_tokens=start)
    names = {"bos_token": "<|begin|>", "eos_token": "<|end|>", "pad_token": "<|end|>", "unk_token": "<|end|>"}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, chat_template=TEMPLATE, **names)


def byte_fallback(folder):
    written = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(english.ALL),
        model_writer=written,
        model_type="bpe",
        vocab_size=600,
        byte_fallback=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        minloglevel=2,
    )
    (folder / "tokenizer.model").write_bytes(written.getvalue())
    model = sentencepiece.SentencePieceProcessor(model_proto=written.getvalue())
    vocab = {model.id_to_piece(number): number for number in range(len(model))}
    halves = ((token[:at], token[at:]) for token in list(vocab)[259:] for at in range(1, len(token)))
    merges = [pair for pair in halves if set(pair) <= vocab.keys()]
    return transformers.LlamaTokenizer(vocab, merges, add_bos_token=True, pad_token="</s>", chat_template=TEMPLATE)


def write_base(kind, folder):
    """`smol` is tied. `llama` is untied, in bfloat16 and in shards. The Qwens have spare rows."""
    rules = {"smol": "smollm", "llama": "llama-bpe", "qwen2": "qwen2", "qwen3": "qwen2", "phi": "smollm"}
    rules["tekken"] = "tekken"
    tokenizer = byte_level(rules[kind]) if kind in rules else byte_fallback(folder)
    scaling = {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 32}
    own = {
        "smol": {"tie_word_embeddings": True},
        "llama": {"rope_parameters": {"rope_type": "llama3", "rope_theta": 500.0, **scaling}},
        "qwen3": {"head_dim": 32},
    }
    config = transformers.AutoConfig.for_model(
        {"smol": "llama", "tekken": "mistral"}.get(kind, kind),
        vocab_size=len(tokenizer) + 20 * kind.startswith("qwen"),
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        **SHAPE | own.get(kind, {}),
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config)
    text = torch.tensor([i for passage in english.ALL for i in [tokenizer.bos_token_id, *tokenizer.encode(passage)]])
    rows, optimizer = text[: len(text) // 32 * 32].view(-1, 32), torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(30):
        batch = rows[torch.randint(len(rows), (8,))]
        optimizer.zero_grad()
        model(batch, labels=batch).loss.backward()
        optimizer.step()
    model.generation_config.update(do_sample=True, temperature=0.7)
    if kind == "llama":
        model.to(torch.bfloat16).save_pretrained(folder, max_shard_size="45KB")
    else:
        model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
