import json
import shutil
import subprocess

import pytest
from transformers import AutoModelForCausalLM, AutoTokenizer

from lexicode import stock
from lexicode.errors import InputError
from lexicode.stock import english
from tests.client.stock.bases import ODD, SINHALA, VIETNAMESE

needs_llama_cpp = pytest.mark.skipif(not shutil.which("llama-tokenize"), reason="run scripts/system.sh llama")
OTHERS = "सड़क पर 1,234 लोग। Türkiye'de ภาษาไทย 한국어 مرحبا، Привет!"


def run(program, model, *arguments):
    return subprocess.run([program, "-m", model, *arguments], capture_output=True, check=True, timeout=120).stdout


@needs_llama_cpp
@pytest.mark.parametrize("kind", ["smol", "llama", "qwen2", "qwen3", "mistral"])
def test_llama_cpp_gives_the_same_tokens_and_the_same_text(kind, adapted, tmp_path):
    # Not every build has the rule that Llama 3 gets by default.
    report = adapted(kind, split="deepseek-v3") if kind == "llama" else adapted(kind)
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


def test_other_architectures_go_to_the_converter_which_is_told_the_rule(adapted, tmp_path):
    with pytest.raises(InputError, match=r"a phi model .* --llama-cpp"):
        stock.to_gguf(adapted("phi").folder, tmp_path / "model.gguf")
    assert not list(tmp_path.iterdir())
    (tmp_path / "convert_hf_to_gguf.py").write_text(
        "import sys\n"
        "class TextModel: pass\n"
        "def main(): open(sys.argv[3], 'w').write(TextModel().get_vocab_base_pre(None))\n"
    )
    stock.to_gguf(adapted("phi").folder, tmp_path / "model.gguf", llama_cpp=tmp_path)
    assert (tmp_path / "model.gguf").read_text() == "superbpe"
