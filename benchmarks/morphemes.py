"""Scores a release's English analyses against segmentation gold: `python benchmarks/morphemes.py GOLD.tsv`.

The gold is in the format of the SIGMORPHON 2022 shared task: a word, a tab, and its morphemes separated by ` @@`.
"""

import argparse
import lzma
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from lexicode.formats.records import Link, Unit
from lexicode.formats.release import Release


def analyses(release: Release) -> dict[str, list[str]]:
    """Each English lemma's morphemes, under their own names. A lemma with no analysis is one morpheme."""
    units = {unit.id: unit for unit in release.read(Unit, "en")}
    parts = defaultdict(list)
    for link in sorted(release.read(Link, "en")):
        if link.relation == "component" and link.target in units:
            parts[link.unit].append(units[link.target].text.strip("-"))
    return {unit.text: parts.get(unit.id, [unit.text]) for unit in units.values() if unit.kind == "lemma"}


def score(pairs: Iterable[tuple[list[str], list[str]]]) -> str:
    right = found = expected = exact = words = 0
    for ours, gold in pairs:
        right += (Counter(ours) & Counter(gold)).total()
        found, expected, exact, words = found + len(ours), expected + len(gold), exact + (ours == gold), words + 1
    if not words:
        return "no words"
    rates = right / found, right / expected, 2 * right / (found + expected), exact / words
    return "{:,} words: precision {:.2f}, recall {:.2f}, F1 {:.2f}, whole word right {:.2f}".format(words, *rates)


def report(ours: dict[str, list[str]], gold_path: Path) -> None:
    with (lzma.open if gold_path.suffix == ".xz" else open)(gold_path, "rt", encoding="utf-8") as file:
        gold = {row[0]: row[1].split(" @@") for line in file if len(row := line.rstrip("\n").split("\t")) > 1}
    pairs = [(ours[word], parts) for word, parts in gold.items() if word in ours]
    analysed = [(found, parts) for found, parts in pairs if len(found) > 1]
    print(f"{len(gold):,} words in the gold")
    print("lemmas of the release:", score(pairs))
    print("the same, left whole: ", score(([word], parts) for word, parts in gold.items() if word in ours))
    print("those with an analysis:", score(analysed))
    print(f"of those, the gold splits {sum(len(parts) > 1 for _, parts in analysed):,} too")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, help="a .tsv or .tsv.xz file")
    parser.add_argument("--release", type=Path, help="a release's folder or archive; the bundled one by default")
    arguments = parser.parse_args()
    report(analyses(Release(arguments.release) if arguments.release else Release.bundled()), arguments.gold)
