"""An adapted model in the tools that people use."""

import json
import subprocess
import sys

import datasets
import lm_eval
import peft
import pytest
import torch
import trl
from lm_eval.tasks import TaskManager
from transformers import AutoModelForCausalLM, AutoTokenizer, Trainer, TrainingArguments, pipeline

from tests.client.stock.bases import SINHALA, VIETNAMESE

QUIET = {"max_steps": 2, "use_cpu": True, "report_to": "none", "save_strategy": "no", "disable_tqdm": True}


def test_it_loads_without_lexicode(adapted):
    program = f"""
import sys
sys.modules["lexicode"] = None
from transformers import AutoModelForCausalLM, AutoTokenizer
tokenizer, model = AutoTokenizer.from_pretrained(sys.argv[1]), AutoModelForCausalLM.from_pretrained(sys.argv[1])
print(model(**tokenizer({" පොතක්"!r}, return_tensors="pt")).logits.shape[1:] == (1, len(tokenizer)))
"""
    assert subprocess.check_output([sys.executable, "-c", program, adapted().folder], text=True) == "True\n"


@pytest.mark.parametrize("kind", ["smol", "llama", "mistral"])
def test_pipeline_and_generate_go_on_in_the_language(kind, adapted):
    report = adapted(kind)
    writer = pipeline("text-generation", str(report.folder), device="cpu")
    prompt = writer.tokenizer(SINHALA[:-1], return_tensors="pt")
    tokens = writer.model.generate(**prompt, max_new_tokens=4, do_sample=False)[0]
    torch.manual_seed(0)
    sampled = writer.model.generate(**prompt, max_new_tokens=1, num_return_sequences=30, temperature=1.0)[:, -1]
    assert (sampled >= report.vocabulary.first_new).sum() > 5
    (written,) = writer(SINHALA[:-1], max_new_tokens=4, do_sample=False)
    assert written["generated_text"].endswith(writer.tokenizer.decode(tokens[-4:]))


def test_trainer_lowers_the_loss(adapted, tmp_path):
    tokenizer, model = (
        AutoTokenizer.from_pretrained(adapted().folder),
        AutoModelForCausalLM.from_pretrained(adapted().folder),
    )
    rows = [{"input_ids": tokenizer.encode(SINHALA), "labels": tokenizer.encode(SINHALA)}] * 4
    trainer = Trainer(
        model, TrainingArguments(tmp_path, learning_rate=0.01, **QUIET), train_dataset=rows, eval_dataset=rows
    )
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < before


@pytest.mark.parametrize("kind", ["smol", "mistral"])
def test_sft_trainer_trains_lora_and_the_new_rows_alone(kind, adapted, tmp_path):
    report = adapted(kind)
    first_new, model = report.vocabulary.first_new, AutoModelForCausalLM.from_pretrained(report.folder)
    before = {name: weight.clone() for name, weight in model.state_dict().items()}
    new = list(range(first_new, len(report.vocabulary.tokens)))
    rows = new if model.config.tie_word_embeddings else {"embed_tokens": new, "lm_head": new}
    trainer = trl.SFTTrainer(
        model,
        trl.SFTConfig(tmp_path, learning_rate=0.01, bf16=False, **QUIET),
        train_dataset=datasets.Dataset.from_dict({"text": [SINHALA, VIETNAMESE] * 4}),
        peft_config=peft.LoraConfig(r=2, target_modules="all-linear", trainable_token_indices=rows),
    )
    trainer.model.get_output_embeddings().bias = None  # TRL asks for it, and PEFT's wrapper has none
    trainer.train()
    trainer.model.merge_and_unload().save_pretrained(tmp_path / "tuned")
    after = AutoModelForCausalLM.from_pretrained(tmp_path / "tuned").state_dict()
    for name in ("model.embed_tokens.weight", "lm_head.weight"):
        assert torch.equal(after[name][:first_new], before[name][:first_new])
        assert not torch.equal(after[name][first_new:], before[name][first_new:])
    assert not torch.equal(*(weights["model.layers.0.mlp.up_proj.weight"] for weights in (before, after)))


def test_lm_eval_scores_it_above_the_base_on_a_local_task(base, adapted, tmp_path):
    (tmp_path / "lines.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in (SINHALA, VIETNAMESE)))
    task = {
        "task": "lines",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(tmp_path / "lines.jsonl")}, "cache_dir": str(tmp_path / "cache")},
        "test_split": "test",
        "output_type": "loglikelihood_rolling",
        "doc_to_text": "",
        "doc_to_target": "text",
        "metric_list": [{"metric": "bits_per_byte"}],
    }
    (tmp_path / "lines.yaml").write_text(json.dumps(task))

    def bits_per_byte(folder):
        tasks = TaskManager(include_path=str(tmp_path), include_defaults=False)
        scored = lm_eval.simple_evaluate("hf", {"pretrained": str(folder)}, ["lines"], device="cpu", task_manager=tasks)
        return scored["results"]["lines"]["bits_per_byte,none"]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)
        assert bits_per_byte(adapted().folder) < 0.5 * bits_per_byte(base())
