"""An English encoder learns words from their translations."""

import json
import string

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, AutoTokenizer, BertTokenizer

from lexicode import stock
from lexicode.errors import InputError
from lexicode.stock import english
from tests.client.stock.bases import SHAPE


@pytest.fixture(scope="module", params=[AutoModel, AutoModelForMaskedLM])
def encoder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "dog", "cat", "book", "cafe"]
    letters = string.ascii_lowercase + string.digits + string.punctuation
    tokens = [*words, *letters, *(f"##{letter}" for letter in letters)]
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    request.param.from_config(AutoConfig.for_model("bert", vocab_size=len(tokens), **SHAPE)).save_pretrained(folder)
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_mean_tokens": True}))
    (folder / "modules.json").write_text("[]")
    return folder


def vector(folder, text):
    inputs = AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    return AutoModel.from_pretrained(folder)(**inputs).last_hidden_state[0].mean(0)


def test_a_word_means_its_translation_and_english_is_unchanged(encoder, tiny_release, tmp_path):
    folder = stock.adapt(encoder, tmp_path / "si", languages=["si"], release=tiny_release.path).folder
    old, new = AutoTokenizer.from_pretrained(encoder), AutoTokenizer.from_pretrained(folder)
    assert len(new.tokenize("බල්ලා")) == 1 and "්" in new.tokenize("බල්ලා")[0]
    for text in (*english.HELD_OUT, "Café"):
        assert new.encode(text) == old.encode(text)
    found = vector(folder, "the බල්ලා")
    assert 1.5 * torch.dist(found, vector(encoder, "the dog")) < torch.dist(found, vector(encoder, "the cat"))
    assert (folder / "1_Pooling/config.json").exists() and (folder / "modules.json").exists()


def test_a_splitting_rule_is_refused(encoder, tiny_release):
    with pytest.raises(InputError, match="leave out --split"):
        stock.adapt(encoder, languages=["si"], release=tiny_release.path, split="marks", dry_run=True)


def test_gguf_sends_an_encoder_to_the_converter(encoder, tmp_path):
    with pytest.raises(InputError, match="holds an encoder"):
        stock.to_gguf(encoder, tmp_path / "model.gguf")
