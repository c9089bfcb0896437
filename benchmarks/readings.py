"""How often a table gives a word its right lemma and part of speech, by a treebank, beside simplemma."""

import lzma
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import click
import simplemma

import lexicode
from lexicode.cli.running import run

_PARTS = {"NOUN": "N", "VERB": "V", "ADJ": "ADJ"}
# Treebanks mark the parts of compounds, and some write no `ё`.
_PLAINLY = str.maketrans("ё", "е", "#_")
_COLUMNS = ("words", "lemma", "simplemma", "recall", "simplemma", "precision", "simplemma", "part of speech")


class Word(NamedTuple):
    text: str
    lemma: str
    part: str


def plain(lemma: str) -> str:
    return lemma.lower().translate(_PLAINLY)


def sentences(path: Path) -> Iterator[list[Word]]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
        for block in file.read().strip().split("\n\n"):
            rows = (line.split("\t") for line in block.split("\n"))
            yield [Word(row[1], plain(row[2]), row[3]) for row in rows if row[0].isdigit()]


def tokens(tok: lexicode.Tokenizer, language: str, words: list[Word]) -> Iterator[lexicode.Token | None]:
    """Each word's token in its sentence or, if it is part of a phrase there, alone. None if it is cut into pieces."""
    found = {(t.end - len(t.text.strip()), t.end): t for t in tok.explain(" ".join(w.text for w in words), language)}
    for start, word in zip(accumulate((len(word.text) + 1 for word in words), initial=0), words, strict=False):
        token = found.get((start, start + len(word.text))) or tok.lookup(f" {word.text}", language)
        yield token if token and token.kind == "lemma" else None


def grouping(words: list[Word], unit: Callable[[str], object]) -> tuple[float, float]:
    """Recall and precision of "these two spellings have one lemma", which does not depend on how lemmas are spelled."""
    lemmas, by_lemma, by_unit = defaultdict(set), defaultdict(set), defaultdict(set)
    for word in words:
        lemmas[word.text.lower()].add(word.lemma)
        by_lemma[word.lemma].add(word.text.lower())
    for text in lemmas:
        by_unit[unit(text)].add(text)
    recall, precision = [], []
    for text, own in lemmas.items():
        true, found = set().union(*(by_lemma[lemma] for lemma in own)) - {text}, by_unit[unit(text)] - {text}
        recall += [len(true & found) / len(true)] if true else []
        precision += [len(true & found) / len(found)] if found else []
    return mean(recall or [0]), mean(precision or [0])


def scores(tok: lexicode.Tokenizer, language: str, treebank: Path) -> list[str]:
    pairs = [
        (word, token)
        for words in sentences(treebank)
        for word, token in zip(words, tokens(tok, language, words), strict=True)
        if word.part in _PARTS and " " not in word.text
    ]
    words = [word for word, _ in pairs]

    @cache
    def unit(text: str) -> object:
        return token.unit_id if (token := tok.lookup(f" {text}", language)) else text

    @cache
    def peer(text: str) -> str:
        return plain(simplemma.lemmatize(text, language))

    # Both give a word that they do not know as its own lemma.
    ours = [
        mean(plain(token.label if token else word.text) == word.lemma for word, token in pairs),
        *grouping(words, unit),
    ]
    try:
        theirs = [f"{x:.3f}" for x in (mean(peer(word.text) == word.lemma for word in words), *grouping(words, peer))]
    except ValueError:  # simplemma lacks the language
        theirs = [""] * len(ours)
    bundles = [(word.part, token.modifiers.get("inflection", "none")) for word, token in pairs if token]
    parts = [b.split(";")[0] == _PARTS[part] or (part == "ADJ" and "PTCP" in b) for part, b in bundles if b != "none"]
    both = (cell for own, other in zip(ours, theirs, strict=True) for cell in (f"{own:.3f}", other))
    return [f"{len(words):,}", *both, f"{mean(parts or [0]):.3f}"]


@click.command()
@click.argument("treebanks", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--release", default="latest", show_default=True, help="A bundled version, or a release's folder.")
@click.option("--size", default=64_000, show_default=True, help="The rows of each language's table.")
def main(treebanks: tuple[Path, ...], release: str, size: int) -> None:
    """Score a release on CoNLL-U files that are named for their language, as `fi.conllu.xz`."""
    click.echo(f"| language | {' | '.join(_COLUMNS)} |\n| --- |{' ---: |' * len(_COLUMNS)}")
    for path in treebanks:
        language = path.name.partition(".")[0]
        tok = lexicode.load(release=release, languages=[language], size=size)
        click.echo(f"| {language} | {' | '.join(scores(tok, language, path))} |")


if __name__ == "__main__":
    run(main)
