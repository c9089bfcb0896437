import json
import os
import shutil
import subprocess

import pytest
from transformers import AutoModelForCausalLM, AutoTokenizer

from lexicode import stock
from lexicode.errors import InputError
from lexicode.stock import english
from tests.client.stock.bases import ODD, SINHALA, VIETNAMESE

pytestmark = pytest.mark.skipif(
    not shutil.which("llama-tokenize") and "CI" not in os.environ, reason="run scripts/system.sh llama"
)
OTHERS = "सड़क पर 1,234 लोग। Türkiye'de ภาษาไทย 한국어 مرحبا، Привет!"


def run(program, model, *arguments):
    return subprocess.run([program, "-m", model, *arguments], capture_output=True, check=True, timeout=120).stdout


@pytest.mark.parametrize("kind", ["smol", "llama", "qwen2", "qwen3", "mistral"])
def test_llama_cpp_gives_the_same_tokens_and_the_same_text(kind, adapted, tmp_path):
    # Not every build has the rule that Llama 3 gets by default.
    rules = {"smol": "superbpe", "llama": "deepseek-v3", "qwen2": "qwen35", "qwen3": "qwen35", "mistral": "base"}
    report = adapted(kind, split=rules[kind])
    folder, file = report.folder, tmp_path / "model.gguf"
    stock.to_gguf(folder, file)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    # llama.cpp has no normalizer, so it is given what Qwen's would make of the text.
    text = "\n".join([SINHALA, VIETNAMESE, OTHERS, *ODD, *english.ALL])
    text = tokenizer.decode(tokenizer.encode(text), skip_special_tokens=True)
    (tmp_path / "text").write_bytes(text.encode())
    tokens = run("llama-tokenize", file, "-f", tmp_path / "text", "--ids", "--no-escape", "--log-disable")
    assert json.loads(tokens) == tokenizer.encode(text)

    model = AutoModelForCausalLM.from_pretrained(folder, dtype="float32")
    prompt = tokenizer(opening := f"{SINHALA} The city council voted on", return_tensors="pt")
    expected = tokenizer.decode(model.generate(**prompt, max_new_tokens=6, do_sample=False)[0, -8:])
    assert run("llama-simple", file, "-n", "6", opening).decode().strip().endswith(expected.strip())


def test_a_rule_that_llama_cpp_lacks_is_refused(adapted, tmp_path):
    with pytest.raises(InputError, match="--split superbpe"):
        stock.to_gguf(adapted("llama", split="marks", tokenizer_only=True).folder, tmp_path / "model.gguf")


def test_another_architecture_is_sent_to_the_converter_with_its_rule(adapted, tmp_path):
    with pytest.raises(InputError, match=r"a phi model .* return 'superbpe'"):
        stock.to_gguf(adapted("phi").folder, tmp_path / "model.gguf")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["smol", "qwen2", "tekken"])
def test_the_nearest_rule_gives_the_same_tokens_in_the_languages_and_in_english(kind, adapted, tmp_path):
    report, file = adapted(kind), tmp_path / "model.gguf"
    assert any("llama.cpp will use its rule" in note for note in report.notes)
    stock.to_gguf(report.folder, file)
    (tmp_path / "text").write_bytes((text := " ".join([SINHALA, VIETNAMESE, *english.HELD_OUT])).encode())
    tokens = run("llama-tokenize", file, "-f", tmp_path / "text", "--ids", "--no-escape", "--log-disable")
    assert json.loads(tokens) == AutoTokenizer.from_pretrained(report.folder).encode(text)


def test_tekken_keeps_its_rule_and_its_limit_is_told_before_training(adapted):
    assert adapted("tekken").vocabulary.split == "base"
    notes = adapted("tekken", split="base", tokenizer_only=True).notes
    assert any("under the rule tekken, llama.cpp cuts new tokens at their marks" in note for note in notes)
