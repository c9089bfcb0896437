"""A saved tokenizer and model must open, with no cache or release, and behave the same for good."""

import json
import tarfile

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from lexicode.transformers.folder import FORMAT
from tests.client.torch.freeze import FROZEN, behaviour


def test_the_current_format_is_frozen():
    assert (FROZEN / f"model-{FORMAT}").is_dir()


@pytest.mark.parametrize("archive", sorted(FROZEN.glob("*/*.tar.xz")), ids=lambda path: str(path.relative_to(FROZEN)))
def test_a_saved_folder_gives_its_tokens_outputs_and_text(archive, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXICODE_CACHE", str(tmp_path / "cache"))
    with tarfile.open(archive) as file:
        file.extractall(tmp_path / "saved", filter="data")
    model, report = AutoModelForCausalLM.from_pretrained(tmp_path / "saved", output_loading_info=True)
    assert not any(report.values())
    hf = AutoTokenizer.from_pretrained(tmp_path / "saved")
    expected = json.loads(archive.with_name(archive.name.replace(".tar.xz", ".json")).read_text())
    found = behaviour(model, hf)
    assert found["exact"] == expected["exact"]
    for name, numbers in expected["numbers"].items():
        torch.testing.assert_close(torch.tensor(found["numbers"][name]), torch.tensor(numbers), atol=1e-4, rtol=1e-4)
    assert not (tmp_path / "cache").exists()
