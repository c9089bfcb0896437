import math
import random
from pathlib import Path

import pytest
import torch
from click.testing import CliRunner
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from benchmarks.experiment import measures, report
from benchmarks.experiment.__main__ import main
from benchmarks.experiment.arms import ARMS
from benchmarks.experiment.baselines import Plain, trained_bpe
from benchmarks.experiment.corpus import Corpus
from benchmarks.experiment.factored import FactoredEnds
from benchmarks.experiment.model import SIZES, Model
from benchmarks.experiment.results import Runs, read_results
from benchmarks.experiment.spelled import Spelled

REPO = Path(__file__).parents[2]
BYTES = Plain(256, lambda text: list(text.encode()), lambda ids: bytes(ids).decode())


@pytest.fixture
def experiment(tmp_path, monkeypatch, tiny_release):
    monkeypatch.setenv("LEXICODE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    # In a text that only repeats itself, whole lines would become tokens, and need no modifiers.
    words = (REPO / "examples/tiny-llama/stories.txt").read_text().split(" ") * 8
    Path("stories.txt").write_text(" ".join(random.Random(0).sample(words, len(words))))
    small = f"stories.txt stories.txt --release {tiny_release.path} --model small --rows 512 --text-bytes 8000"
    more = "--held-out-bytes 1000 --context-bytes 128 --results results.jsonl --device cpu"
    return lambda arguments: CliRunner().invoke(main, f"{small} {more} {arguments}", catch_exceptions=False)


def test_every_arm_learns_with_equal_parameters_and_compute_and_is_reported(experiment):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    stock = Tokenizer(models.BPE({letter: number for number, letter in enumerate(alphabet)}, []))
    stock.pre_tokenizer, stock.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
    stock.save("tokenizer.json")
    arms = [
        "bpe-spelling",
        "bpe",
        "bpe-spelling-multiword",
        "smollm2:source=tokenizer.json",
        *(arm for arm in ARMS if arm.startswith("lexicode")),
    ]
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
    assert runs[4]["total_probability"] == pytest.approx(1, abs=1e-4)

    experiment(arguments)
    assert read_results(Path("results.jsonl")) == runs
    shown = CliRunner().invoke(report.main, "results.jsonl --pictures pictures", catch_exceptions=False).stdout
    assert f"{baseline['bits_per_byte']:.3f}" in shown
    assert len(list(Path("pictures").glob("*.png"))) == 1


def test_at_equal_text_arms_read_as_many_bytes(experiment):
    experiment("--tuning --budget text --arm bpe:multiword=0.1 --arm lexicode-attach:fitted=false")
    assert [run["trained_bytes"] for run in read_results(Path("results.jsonl"))] == pytest.approx([8000] * 3, rel=0.07)


def test_at_equal_time_an_arm_takes_as_many_steps_as_fit_in_the_baselines(experiment, monkeypatch):
    clock, forward = [0.0], Model.forward

    def costly(model, *tokens):
        clock[0] += 0.5 if isinstance(model.ends, FactoredEnds) else 1
        return forward(model, *tokens)

    monkeypatch.setattr(Model, "forward", costly)
    monkeypatch.setattr("time.process_time", lambda: clock[0])
    experiment("--budget time --arm lexicode-spelling:batch=4 --beside stories.txt de 1000")
    baseline, ours = read_results(Path("results.jsonl"))
    assert (ours["budget"], ours["batch"], ours["encoder"], ours["steps"]) == ("time", 4, 2, 2 * baseline["steps"])
    assert ours["cpu_seconds"] == ours["baseline_cpu_seconds"] == baseline["cpu_seconds"]


def test_the_baseline_learns_tokens_across_lines_and_shares_between_spellings(tmp_path, tiny_release):
    text = "The dog saw the cat.\n\n" * 50
    bpe = trained_bpe(Corpus("text", ["en"], text, "", "", ""), 300, 0.0, tmp_path)
    assert bpe.spellings[bpe.encode("cat.\n\nThe").ids[-2]] == b".\n\n"
    ends = Spelled(bpe, tiny_release, ["en"], related=True).ends(64)
    used = []
    for spelling in (b"The", b" the", b" dog"):
        vector = ends.embed(torch.tensor([bpe.spellings.index(spelling)]), None)
        used.append(torch.autograd.grad(vector.sum(), ends.weight)[0].any(1))
    assert (used[0] & used[1]).sum() >= 7 > (used[1] & used[2]).sum() >= 1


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


@pytest.mark.parametrize(
    ("name", "shown"),
    [("experiment", ["headline_time", "arms_time", "tuning"])],
)
def test_the_pages_tables_are_those_of_the_published_runs(name, shown):
    page = (REPO / "docs/figures/experiment.md").read_text("utf-8")
    tables = report.tables(Runs(read_results(REPO / f"benchmarks/results/{name}.jsonl")))
    assert all(tables[table] in page for table in shown)
