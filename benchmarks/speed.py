"""First-pass speed beside other tokenizers, on text files that you name. See docs/figures/speed.md for the method."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from matplotlib.figure import Figure
from rich.console import Console
from rich.table import Table
from speed_engines import PEERS, PROFILES
from speed_peers import prepare

import lexicode
from lexicode.pins import cache

DOCUMENT, SHORT = 4000, 120
ONE_THREAD = {"RAYON_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false", "OMP_NUM_THREADS": "1"}
TITLES = {
    "encode": "encode, MB per CPU second",
    "decode": "decode, MB per CPU second",
    "start_ms": "import, open and first encode, ms",
    "private_mb": "private memory added, MB",
}

Results = dict[str, dict[str, dict[str, float]]]


def fresh_runs(folder: Path, documents: Path, runs: int) -> dict[str, dict[str, float]]:
    """Each engine's best figures. The engines take turns, so that a machine's slow spells fall on all alike."""
    found: dict[str, list[dict[str, float]]] = {engine: [] for engine in (*PROFILES, *PEERS)}
    for engine in list(found) * runs:
        command = [sys.executable, Path(__file__).with_name("speed_engines.py"), engine, folder, documents]
        found[engine].append(json.loads(subprocess.check_output(command, env=os.environ | ONE_THREAD)))
    return {
        engine: {name: (max if "code" in name else min)(run[name] for run in its_runs) for name in TITLES}
        for engine, its_runs in found.items()
    }


def best_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return min(once() for _ in range(15))


def own_figures(text: str, documents: list[str]) -> dict[str, float]:
    tok = lexicode.load()
    batch = [best_seconds(lambda n=n: tok.encode_batch(documents, n)) for n in (1, 2)]
    whole = [best_seconds(lambda n=n: tok.encode(text, threads=n)) for n in (1, 2)]
    return {
        "batch on two threads over one": batch[0] / batch[1],
        "one string on two threads over one": whole[0] / whole[1],
        "opening the table, ms": 1000 * best_seconds(lambda: lexicode.Tokenizer(tok.path)),
        "table, MB": tok.path.stat().st_size / 1e6,
    }


def show(results: Results) -> None:
    for figure, title in TITLES.items():
        table = Table("", *map(click.format_filename, results), title=title)
        for engine in next(iter(results.values())):
            table.add_row(engine, *(f"{engines[engine][figure]:,.0f}" for engines in results.values()))
        Console(markup=False).print(table)


def draw(results: Results, path: Path) -> None:
    engines = ["lexicode", *PEERS][::-1]
    figure = Figure(figsize=(2.1 * len(results) + 1, 2.4), layout="constrained")
    for axes, (name, found) in zip(
        figure.subplots(1, len(results), sharey=True, squeeze=False)[0], results.items(), strict=True
    ):
        colours = ["#0b6e6e" if engine == "lexicode" else "#a9b4b8" for engine in engines]
        axes.bar_label(axes.barh(engines, [found[engine]["encode"] for engine in engines], color=colours), fmt=" %.0f")
        axes.set(title=name, xticks=[], xmargin=0.25)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.supxlabel("First pass on one thread, MB per CPU second", fontsize=10)
    figure.savefig(path, dpi=110)


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--runs", default=3, type=click.IntRange(1), help="Fresh processes for each figure; the best counts.")
@click.option("--output", type=click.Path(path_type=Path), help="Write the figures here as JSON.")
@click.option("--chart", type=click.Path(path_type=Path), help="Draw the encoding speeds here.")
def main(files: tuple[Path, ...], runs: int, output: Path | None, chart: Path | None) -> None:
    try:
        texts = {path.stem: path.read_bytes().decode() for path in files}
    except UnicodeDecodeError as error:
        raise click.ClickException(f"a file is not UTF-8 at byte {error.start}; convert it first") from error
    if not all(text.strip() for text in texts.values()):
        raise click.ClickException("a file is empty; name files of a few megabytes")
    corpora = {name: [text[at : at + DOCUMENT] for at in range(0, len(text), DOCUMENT)] for name, text in texts.items()}
    first = next(iter(texts))
    corpora["short strings"] = [line[:SHORT] for line in texts[first].split("\n") if line]
    prepare(folder := cache.folder() / "peers")
    for profile in PROFILES.values():
        lexicode.load(**profile)
    results: Results = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, documents in corpora.items():
            (path := Path(scratch) / "documents.json").write_text(json.dumps(documents))
            results[name] = fresh_runs(folder, path, runs)
    own: dict[str, Any] = own_figures(texts[first], corpora[first])
    show(results)
    for name, value in own.items():
        click.echo(f"{name}: {value:.2f}")
    if output:
        output.write_text(json.dumps({"engines": results, "lexicode": own}, indent=1) + "\n")
    if chart:
        draw(results, chart)


if __name__ == "__main__":
    main()
