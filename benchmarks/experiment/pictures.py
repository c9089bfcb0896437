"""The experiment's picture: the training loss of the baseline and of Lexicode, at equal cost."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.experiment.results import OURS, Runs

COLOURS = ("#555555", "#0072b2", "#d55e00", "#009e73")


def draw_curves(runs: Runs, path: Path) -> None:
    corpora = list(dict.fromkeys(setting.corpus for setting in runs.settings() if runs.of(setting, runs.cost)))
    lines = max(1, -(-len(corpora) // 2))
    figure = Figure(figsize=(9, 3.2 * lines), layout="constrained")
    for number, corpus in enumerate(corpora, 1):
        axes = figure.add_subplot(lines, min(2, len(corpora)), number, title=corpus)
        shown = [(corpus, runs.main_size, arm) for arm in (runs.baseline, OURS)]
        for setting, colour in zip((s for s in runs.settings() if s[:3] in shown), COLOURS, strict=False):
            if seeds := runs.of(setting, runs.cost):
                points = min(len(run["curve"]) for run in seeds)
                curves = np.array([run["curve"][:points] for run in seeds])
                spent = (np.arange(points) + 0.5) / points
                axes.plot(spent, curves.mean(0), color=colour, label=f"{setting.arm} {setting.release}")
                axes.fill_between(spent, curves.min(0), curves.max(0), color=colour, alpha=0.25, linewidth=0)
        axes.set(xlabel=f"share of the {runs.cost}", ylabel="training loss, bits per byte")
        axes.legend(frameon=False)
    figure.savefig(path, dpi=100)
