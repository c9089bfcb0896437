"""Sequence lengths beside other tokenizers. Rewrites the figures in docs/figures/results.md.

PARALLEL holds the same sentences, one a line, in files named TAG.txt, compressed or not.
"""

import argparse
import os
import re
import tempfile
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from pathlib import Path
from statistics import mean

import lexicode
from benchmarks import word_list_bpe
from lexicode.evaluation import contenders
from lexicode.evaluation.scores import ContenderScore, evaluate
from lexicode.formats.release import Release
from lexicode.inputs.documents import InputOptions, read_texts

PAGE = Path(__file__).parents[1] / "docs/figures/results.md"
OTHER_LINES = 200
CODE_CHARACTERS = 1_000_000
OURS, ATTACH, BPE = "Lexicode", "with `attach`", "word-list BPE"

Scores = dict[str, dict[str, ContenderScore]]


def read(parallel: Path, languages: Sequence[str]) -> dict[str, list[str]]:
    texts = {}
    for path in sorted(parallel.glob("*.txt*")):
        tag = path.name.partition(".")[0]
        texts[tag] = list(islice(read_texts([path], InputOptions("line")), None if tag in languages else OTHER_LINES))
    library = sorted(Path(os.__file__).parent.glob("*.py"))
    texts["code"] = ["".join(path.read_text("utf-8") for path in library)[:CODE_CHARACTERS]]
    return texts


def measure(texts: dict[str, list[str]], field: list[contenders.Contender]) -> Scores:
    scores: Scores = {name: {} for name in texts}
    for score in evaluate(texts, field, "en"):
        scores.get(score.file, {})[score.tokenizer] = score
    return scores


def table(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---", *["--:"] * (len(rows[0]) - 1)], *rows[1:]))


def sets_of(texts: Collection[str], languages: Sequence[str]) -> dict[str, list[str]]:
    """The texts that each line of a table is the mean of."""
    seeded, others = [tag for tag in languages if tag in texts], sorted({*texts} - {*languages, "code"})
    sets = {tag: [tag] for tag in seeded} | {f"**mean of the {len(seeded)}**": seeded}
    return sets | ({f"mean of {len(others)} others": others} if others else {}) | {"Python code": ["code"]}


def report_tokens(texts: dict[str, list[str]], field: list[contenders.Contender], languages: Sequence[str]) -> str:
    tokens = {each.name: {tag: sum(len(each.cut(x).rows) for x in texts[tag]) for tag in texts} for each in field}
    o200k = tokens.pop("o200k")
    rows = [
        [label, *(f"{mean(own[tag] / o200k[tag] for tag in tags):.2f}" for own in tokens.values())]
        for label, tags in sets_of(texts, languages).items()
    ]
    others = [tag for tag in texts if tag not in (*languages, "code")]
    longer = [sum(tokens[OURS][tag] > peer[tag] for tag in others) for peer in (o200k, tokens["XLM-R"])]
    losses = f"Of the {len(others)} others, Lexicode is longer than o200k in {longer[0]} and than XLM-R in {longer[1]}."
    return "\n\n".join(["Tokens over o200k's. Lower is better.", table([["text", *tokens], *rows]), losses])


def report(scores: Scores, languages: Sequence[str]) -> str:
    names = list(scores["code"])
    seeded, sets = [tag for tag in languages if tag in scores], sets_of(scores, languages)

    def length(files: list[str], name: str) -> float:
        return mean(scores[file][name].tokens / scores[file]["o200k"].tokens for file in files)

    def average(files: list[str], name: str, field: str) -> float:
        return float(mean(getattr(scores[file][name], field) for file in files))

    def bits(files: list[str], name: str) -> float:
        return average(files, name, "bits_per_byte")

    def losses(measured: Callable[[list[str], str], float], peer: str) -> str:
        lost = [label.strip("*") for label, files in sets.items() if measured(files, peer) < measured(files, OURS)]
        return "everywhere" if len(lost) == len(sets) else ", ".join(lost) or "nowhere"

    lengths = [[label, *(f"{length(f, n):.2f} ({bits(f, n):.2f})" for n in names)] for label, f in sets.items()]
    clustered = [tag for tag in ("si", "hi", "ta", "th") if tag in seeded]
    measures = {
        "parity with English": (seeded, "parity", ".2f"),
        "Rényi efficiency of rows": (seeded, "renyi_rows", ".3f"),
        "Rényi efficiency of tokens": (seeded, "renyi_tokens", ".3f"),
        "fallback": (seeded, "fallback", ".1%"),
        f"cuts inside clusters, {' '.join(clustered)}": (clustered, "cuts_inside_clusters", ".2%"),
        "round trips": (seeded, "round_trips", ".1%"),
    }
    more = [
        [label, *(format(average(f, n, field), s) for n in names)] for label, (f, field, s) in measures.items() if f
    ]
    sizes = ["rows", *(f"{scores['code'][name].rows:,}" for name in names)]

    def better(peer: str) -> str:
        signs = {"parity": -1, "renyi_rows": 1, "renyi_tokens": 1, "cuts_inside_clusters": -1}
        won = (
            label
            for label, (files, field, _) in measures.items()
            if files and signs.get(field, 0) * (average(files, peer, field) - average(files, OURS, field)) > 0
        )
        return "; ".join(won) or "nothing"

    peers = [name for name in names if name not in (OURS, ATTACH)]
    lost = [f"| {peer} | {losses(length, peer)} | {losses(bits, peer)} | {better(peer)} |" for peer in peers]
    return "\n\n".join(
        [
            "Tokens over o200k's, and in brackets unigram bits per byte. Lower is better for both.",
            table([["text", *names], *lengths]),
            f"Means over the {len(seeded)} languages:",
            table([["measure", *names], sizes, *more]),
            "Where the default table loses:",
            "\n".join(["| to | is shorter in | has fewer bits per byte in | has better |", "|---|---|---|---|", *lost]),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parallel", type=Path)
    parser.add_argument("--cl100k", default="cl100k_base", help="a .tiktoken file; downloaded if not given")
    parser.add_argument("--o200k", default="o200k_base", help="a .tiktoken file; downloaded if not given")
    parser.add_argument("--xlm-r", required=True, help="XLM-R's sentencepiece.bpe.model or tokenizer.json")
    parser.add_argument("--release", default="2.1.0", help="a bundled version")
    parser.add_argument("--tokens-only", action="store_true", help="no other measure, and no BPE to train")
    arguments = parser.parse_args()

    release, first_twenty = Release.bundled(arguments.release), lexicode.load(release="1.0.0").languages
    default, attached = (lexicode.load(release=release.version, attach=attach) for attach in (False, True))
    texts, peers = read(arguments.parallel, first_twenty), {"XLM-R": arguments.xlm_r, "o200k": arguments.o200k}
    if not arguments.tokens_only:
        trained = Path(tempfile.gettempdir()) / f"word-list-bpe-{release.digest[:16]}.json"
        if not trained.exists():
            word_list_bpe.train(release, default.vocab_size, trained)
        peers = {BPE: str(trained), **peers, "cl100k": arguments.cl100k}
    field = [contenders.TableContender(OURS, default), contenders.TableContender(ATTACH, attached)]
    field += [contenders.open_peer(source, name) for name, source in peers.items()]
    if arguments.tokens_only:
        figures = report_tokens(texts, field, first_twenty)
    else:
        figures = report(measure(texts, field), first_twenty)
    print(figures)
    block = f"lengths of {re.escape(release.version)}"
    between = re.compile(f"(?<=<!-- {block} -->\n).*(?=<!-- end of {block} -->)", re.DOTALL)
    PAGE.write_text(between.sub(lambda _: f"{figures}\n", PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
