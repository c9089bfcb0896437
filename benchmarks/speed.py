"""First-pass speed beside other tokenizers, on text files that you name. See docs/figures/speed.md for the method."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles

import click
from matplotlib.figure import Figure
from rich.console import Console
from rich.table import Table
from speed_engines import PEERS, PROFILES
from speed_peers import prepare

import lexicode
from lexicode.pins import cache

DOCUMENT, SHORT, REPEATS = 4000, 120, 15
ONE_THREAD = {"RAYON_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false", "OMP_NUM_THREADS": "1"}
TITLES = {
    "encode": "encode, MB per CPU second",
    "decode": "decode, MB per CPU second",
    "start_ms": "import, open and first encode, ms",
    "private_mb": "private memory added, MB",
    "faults": "page faults while encoding",
}
RIVALS = {"encode": ("the fastest peer", PEERS), "decode": ("tiktoken", ("tiktoken",))}
QUICK = ["lexicode", "lexicode avx2", "fastokens", "gigatoken", "tiktoken"]

Spread = dict[str, float]
Results = dict[str, dict[str, dict[str, Spread]]]  # by text, engine and figure


def spread(values: list[float]) -> Spread:
    lower, _, upper = quantiles(values, method="inclusive") if values[1:] else 3 * values
    return {"median": median(values), "lower quartile": lower, "upper quartile": upper}


def shown(figure: Spread, digits: int = 0) -> str:
    return "{:,.{n}f} ({:,.{n}f}–{:,.{n}f})".format(*figure.values(), n=digits)


def fresh_runs(folder: Path, documents: Path, runs: int, engines: list[str]) -> dict[str, dict[str, Spread]]:
    """The engines take turns, in alternating order. A ratio is taken within a turn, so that slow spells cancel."""
    found: dict[str, list[dict[str, float]]] = {engine: [] for engine in engines}
    for turn in range(runs):
        for engine in engines[:: (-1) ** turn]:
            command = [sys.executable, Path(__file__).with_name("speed_engines.py"), engine, folder, documents]
            found[engine].append(json.loads(subprocess.check_output(command, env=os.environ | ONE_THREAD)))
    figures = {engine: {name: spread([run[name] for run in found[engine]]) for name in TITLES} for engine in found}
    for name, (label, rivals) in RIVALS.items():
        best = max(found.keys() & rivals, key=lambda rival: figures[rival][name]["median"])
        for engine in found.keys() & PROFILES.keys():
            pairs = zip(found[engine], found[best], strict=True)
            figures[engine][f"{name} over {label}"] = spread([ours[name] / theirs[name] for ours, theirs in pairs])
    return figures


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def own_figures(text: str, documents: list[str]) -> dict[str, Spread]:
    tok = lexicode.load(**PROFILES["lexicode"])

    def gain_of_two_threads(work: Callable[[int], object]) -> Spread:
        work(2)
        return spread([seconds(lambda: work(1)) / seconds(lambda: work(2)) for _ in range(REPEATS)])

    return {
        "batch on two threads over one": gain_of_two_threads(lambda threads: tok.encode_batch(documents, threads)),
        "one string on two threads over one": gain_of_two_threads(lambda threads: tok.encode(text, threads=threads)),
        "opening the table, ms": spread([1000 * seconds(lambda: lexicode.Tokenizer(tok.path)) for _ in range(REPEATS)]),
        "table, MB": spread([tok.path.stat().st_size / 1e6]),
    }


def show(results: Results) -> None:
    engines = list(next(iter(results.values())))
    for figure, title in TITLES.items():
        table = Table("", *map(click.format_filename, results), title=title)
        for engine in engines:
            table.add_row(engine, *(shown(found[engine][figure]) for found in results.values()))
        for engine in filter(PROFILES.__contains__, engines if figure in RIVALS else ()):
            rival = RIVALS[figure][0]
            ratios = (shown(found[engine][f"{figure} over {rival}"], 2) for found in results.values())
            table.add_row(f"{engine} over {rival}", *ratios)
        Console(markup=False).print(table)


def draw(results: Results, path: Path) -> None:
    engines = [engine for engine in next(iter(results.values())) if engine in ("lexicode", *PEERS)][::-1]
    figure = Figure(figsize=(2.1 * len(results) + 1, 2.4), layout="constrained")
    for axes, (name, found) in zip(
        figure.subplots(1, len(results), sharey=True, squeeze=False)[0], results.items(), strict=True
    ):
        colours = ["#0b6e6e" if engine == "lexicode" else "#a9b4b8" for engine in engines]
        axes.bar_label(
            axes.barh(engines, [found[engine]["encode"]["median"] for engine in engines], color=colours), fmt=" %.0f"
        )
        axes.set(title=name, xticks=[], xmargin=0.25)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.supxlabel("First pass on one thread, median MB per CPU second", fontsize=10)
    figure.savefig(path, dpi=110)


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--runs", default=15, type=click.IntRange(1), help="Fresh processes for each figure.")
@click.option("--quick", is_flag=True, help="Only the default table, also with AVX2, and the three fastest peers.")
@click.option("--output", type=click.Path(path_type=Path), help="Write the figures here as JSON.")
@click.option("--chart", type=click.Path(path_type=Path), help="Draw the encoding speeds here.")
def main(files: tuple[Path, ...], runs: int, quick: bool, output: Path | None, chart: Path | None) -> None:
    try:
        texts = {path.stem: path.read_bytes().decode() for path in files}
    except UnicodeDecodeError as error:
        raise click.ClickException(f"a file is not UTF-8 at byte {error.start}; convert it first") from error
    if not all(text.strip() for text in texts.values()):
        raise click.ClickException("a file is empty; name files of a few megabytes")
    corpora = {name: [text[at : at + DOCUMENT] for at in range(0, len(text), DOCUMENT)] for name, text in texts.items()}
    first = next(iter(texts))
    corpora["short strings"] = [line[:SHORT] for line in texts[first].split("\n") if line]
    engines = QUICK if quick else [*PROFILES, *PEERS]
    prepare(folder := cache.folder() / "peers", engines)
    for engine in PROFILES.keys() & engines:
        lexicode.load(**PROFILES[engine])
    results: Results = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, documents in corpora.items():
            (path := Path(scratch) / "documents.json").write_text(json.dumps(documents))
            results[name] = fresh_runs(folder, path, runs, engines)
    own = own_figures(texts[first], corpora[first])
    show(results)
    for name, value in own.items():
        click.echo(f"{name}: {shown(value, 2)}")
    if output:
        output.write_text(json.dumps({"engines": results, "lexicode": own}, indent=1) + "\n")
    if chart:
        draw(results, chart)


if __name__ == "__main__":
    main()
