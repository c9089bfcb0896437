import math
from pathlib import Path

import pytest
import torch
from click.testing import CliRunner
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from benchmarks.experiment import measures, report
from benchmarks.experiment.__main__ import main
from benchmarks.experiment.arms import ARMS
from benchmarks.experiment.baselines import Plain
from benchmarks.experiment.model import SIZES, Model
from benchmarks.experiment.results import Runs, read_results

REPO = Path(__file__).parents[2]
BYTES = Plain(256, lambda text: list(text.encode()), lambda ids: bytes(ids).decode())


@pytest.fixture
def experiment(tmp_path, monkeypatch, tiny_release):
    monkeypatch.setenv("LEXICODE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    Path("stories.txt").write_text((REPO / "examples/tiny-llama/stories.txt").read_text() * 8)
    small = f"stories.txt stories.txt --release {tiny_release.path} --model small --rows 512 --text-bytes 8000"
    more = "--held-out-bytes 1000 --context-bytes 128 --results results.jsonl --device cpu"
    return lambda arguments: CliRunner().invoke(main, f"{small} {more} {arguments}", catch_exceptions=False)


def test_every_arm_learns_with_equal_parameters_and_compute_and_is_reported(experiment):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    stock = Tokenizer(models.BPE({letter: number for number, letter in enumerate(alphabet)}, []))
    stock.pre_tokenizer, stock.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
    stock.save("tokenizer.json")
    arms = ["bpe", "smollm2:source=tokenizer.json", *(arm for arm in ARMS if arm.startswith("lexicode"))]
    arguments = "--outside stories.txt --budget compute " + " ".join(f"--arm {arm}" for arm in arms)
    assert experiment(arguments).exit_code == 0
    baseline, *others = runs = read_results(Path("results.jsonl"))
    assert len(runs) == len(arms)
    for run in others:
        assert run["parameters"] == pytest.approx(baseline["parameters"], rel=0.01), run["arm"]
        assert run["flops"] == pytest.approx(baseline["flops"], rel=0.15), run["arm"]
        assert run["curve"][-1] < run["curve"][0]
        assert run["int8"] == pytest.approx(run["bits_per_byte"], rel=0.01)
        assert (run["modifier_bits_per_byte"] > 0) == run["arm"].startswith("lexicode")
    assert runs[2]["total_probability"] == pytest.approx(1, abs=1e-4)

    experiment(arguments)
    assert read_results(Path("results.jsonl")) == runs
    shown = CliRunner().invoke(report.main, "results.jsonl --pictures pictures", catch_exceptions=False).stdout
    assert f"{baseline['bits_per_byte']:.3f}" in shown
    assert len(list(Path("pictures").glob("*.png"))) == 2


def test_at_equal_text_arms_read_as_many_bytes(experiment):
    experiment("--tuning --budget text --arm bpe:multiword=0.1 --arm lexicode-attach:fitted=false")
    assert [run["trained_bytes"] for run in read_results(Path("results.jsonl"))] == pytest.approx([8000] * 2, rel=0.07)


@pytest.mark.parametrize("arguments", ["--arm nothing", "--arm bpe:nothing=1", "--language xx --arm lexicode-fixed"])
def test_a_mistaken_arm_is_one_line(experiment, arguments):
    result = experiment(arguments)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)


@pytest.mark.parametrize("window", [1, 4, 5, 50])
def test_a_uniform_guess_at_bytes_costs_eight_bits_a_byte(window):
    model = Model(BYTES, SIZES["tiny"], 256)
    model.ends.weight.data.zero_()
    assert measures.bits_per_byte(model, BYTES.encode("học sinh"), window, "cpu") == (8, 0)


def test_four_bits_leave_fifteen_levels_and_the_model_alone():
    model = Model(BYTES, SIZES["tiny"], 256)
    assert max(len(line.unique()) for line in measures.quantized(model, 4).ends.weight) <= 15
    assert len(model.ends.weight[0].unique()) == 32


def test_renyi_efficiency_follows_its_definition():
    expected = math.log2(0.75**2.5 + 0.25**2.5) / (1 - 2.5)
    assert measures.renyi_efficiency(torch.tensor([7, 7, 7, 9])) == pytest.approx(expected, abs=1e-4)


def test_the_pages_tables_are_those_of_the_published_runs():
    page = (REPO / "docs/figures/experiment.md").read_text("utf-8")
    tables = report.tables(Runs(read_results(REPO / "benchmarks/results/experiment.jsonl")))
    assert all(table in page for table in tables.values())
