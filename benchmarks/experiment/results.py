"""The results file: one run a line."""

import json
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import click

BASELINE, OURS = "bpe-spelling", "lexicode-spelling"
_SHARED = ("text_digest", "size", "budget_bytes", "context_bytes")

Record = dict[str, Any]


def read_results(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()] if path.exists() else []


def append_result(path: Path, record: Record) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(record) + "\n")


class Setting(NamedTuple):
    """What the seeds and budgets of one line of a table have in common."""

    corpus: str
    model: str
    arm: str
    release: str

    @classmethod
    def of(cls, record: Record) -> "Setting":
        return cls(record["corpus"], record["model"], record["arm"], record.get("release", ""))


class Runs:
    """The runs that were scored on test text. Those of one setting may differ only in budget and seed."""

    def __init__(self, records: list[Record]) -> None:
        self.trials = [record for record in records if record["split"] == "development"]
        self._records = records = [record for record in records if record["split"] == "test"]
        if not records:
            raise click.ClickException("no run was scored on test text; run the experiment without --tuning")
        self.corpora = list(dict.fromkeys(record["corpus"] for record in records))
        runs = {(Setting.of(r), r["budget"], r["seed"]) for r in records}
        conditions = {(r["corpus"], *(r[field] for field in _SHARED)) for r in records}
        if len(runs) < len(records) or len(conditions) > len(self.corpora):
            raise click.ClickException("the runs were made with different settings; give each its own --results file")
        self.main_size = Counter(record["model"] for record in records).most_common(1)[0][0]
        self.baseline = BASELINE if any(record["arm"] == BASELINE for record in records) else "bpe"
        self.cost = "time" if any(record["budget"] == "time" for record in records) else "compute"

    def settings(self) -> list[Setting]:
        """The baseline first, and Lexicode's arms last."""

        def order(record: Record) -> tuple[object, ...]:
            corpus, _, arm, release = Setting.of(record)
            place = self.corpora.index(corpus)
            return place, arm != self.baseline, arm.startswith("lexicode"), release, arm, record["parameters"]

        return list(dict.fromkeys(map(Setting.of, sorted(self._records, key=order))))

    def of(self, setting: Setting, budget: str) -> list[Record]:
        return [record for record in self._records if (Setting.of(record), record["budget"]) == (setting, budget)]

    def baseline_of(self, setting: Setting) -> list[Record]:
        """The baseline's budgets are one run, so each seed counts once."""
        wanted = setting._replace(arm=self.baseline, release="")
        return list({record["seed"]: record for record in self._records if Setting.of(record) == wanted}.values())
