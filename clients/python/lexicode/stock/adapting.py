"""`adapt`: teach a pretrained model a language's words."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from lexicode.errors import InputError
from lexicode.formats import licenses, records
from lexicode.formats.extension import Extension
from lexicode.formats.records import CODE, NO_LANGUAGE
from lexicode.stock import english, material, samples, splitting, units, vocabulary
from lexicode.stock.base import Base, check_written, quietly
from lexicode.stock.bpe import Bpe
from lexicode.stock.destination import Destination
from lexicode.stock.lexicon import Lexicon
from lexicode.stock.material import Material
from lexicode.stock.report import Figure, Report
from lexicode.stock.source import ENGLISH, Source, open_source
from lexicode.stock.usage import Usage, Uses, commonest, mixed
from lexicode.support.extras import require
from lexicode.support.files import PathLike
from lexicode.support.progress import Bar, reporting

MAX_ADDED = 250_000
AUTO = "auto"
SPLITS = (AUTO, splitting.BASE, splitting.MARKS, *splitting.WIDER)

_PROTECTED_SPELLINGS = 40_000
_CODE_WEIGHT, _PASSAGE_USES = 0.1, 1e-4
_ON_LLAMA_CPP = {
    splitting.MARKS: "llama.cpp has no rule that keeps this base's English; to run it there, use --split superbpe",
    splitting.NEWEST: "only a recent llama.cpp has the rule k2-horizon; for an older one, use --split deepseek-v3",
}


class _Learned(NamedTuple):
    bpe: Bpe
    material: Material
    record: units.Vocabulary
    notes: list[str]


def adapt(
    model: PathLike,
    output: PathLike | None = None,
    *,
    languages: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    add: int = 8000,
    text: Iterable[str] | None = None,
    lock: PathLike | None = None,
    release: PathLike | None = None,
    split: str = AUTO,
    tokenizer_only: bool = False,
    run: bool = True,
    dry_run: bool = False,
    force: bool = False,
) -> Report:
    """Write `model`, a folder or a name on the hub, into the folder `output` with `add` more tokens.

    The languages are those of `lock` unless they are given. `text` is documents whose counts refine the release's.
    With `run=False` the model is never loaded whole, and the new rows are not calibrated. A dry run writes nothing.
    """
    if type(add) is not int or not 1 <= add <= MAX_ADDED:
        raise InputError(f"cannot add {add!r:.40} tokens; use a whole number from 1 to {MAX_ADDED:,}")
    if split not in SPLITS:
        raise InputError(f"there is no splitting rule {split!r:.40}; use one of {', '.join(SPLITS)}")
    if output is None and not dry_run:
        raise InputError("name the folder to write with -o, or use --dry-run")
    destination = None if output is None else Destination(output, [model, lock, release], force)
    source = open_source(lock, release, languages, weights)
    taught, notes = _taught(source, named=languages is not None)
    lexicon = Lexicon(source.release)

    with quietly(), reporting("Opening the model") as bar:
        base, checkpoint = Base(model), None
        if not tokenizer_only and not dry_run:
            require("torch", "stock")
            from lexicode.stock import teaching
            from lexicode.stock import weights as checkpoints

            bar.describe("Fetching and opening the weights")
            checkpoint = checkpoints.Weights(base)
        learned = _learn(base, source, lexicon, taught, add, text, split, bar)
        shown = samples.to_measure(learned.material)
        figures = [Figure(name, _length(base.bpe, texts), _length(learned.bpe, texts)) for name, texts in shown]
        if destination is None or dry_run:
            return Report(None, learned.record, figures, [*notes, *learned.notes])

        if checkpoint:
            rows = teaching.first_rows(base, checkpoint, learned.bpe, learned.record.tokens, lexicon)
            if run:
                plain = Usage.of(lexicon, Extension(), ENGLISH, _PROTECTED_SPELLINGS)
                rows, bits = teaching.calibrate(
                    base, checkpoint, learned.bpe, rows, learned.material, plain, shown, bar
                )
                figures = [Figure(*figure[:3], *pair) for figure, pair in zip(figures, bits, strict=True)]
        with destination.writing() as folder:
            bar.describe("Writing")
            base.write_tokenizer(learned.bpe, folder)
            learned.record.write(folder)
            licenses.write_beside_model(folder, source.release.read(records.Source))
            if checkpoint:
                bar.update(0, checkpoint.shard_count)
                base.copy_settings(folder)
                checkpoint.write(rows, folder, bar.advance)
            check_written(folder, learned.bpe, [text for sample in shown for text in sample.texts[:20]])
    return Report(destination.folder, learned.record, figures, [*notes, *learned.notes])


def _taught(source: Source, named: bool) -> tuple[dict[str, float], list[str]]:
    """The languages to teach, with notes on what of the lock is left out."""
    if source.profile.languages is None:
        raise InputError("name the languages to teach, as in --languages si, or pin some")
    taught = {tag: weight for tag, weight in source.weights.items() if tag not in (NO_LANGUAGE, CODE)}
    notes = []
    if not named and len(taught) > 1 and ENGLISH in taught:
        del taught[ENGLISH]
        notes.append("the lock's English keeps the base's tokens; name it in --languages to add English words")
    if source.extension.controls:
        notes.append("the lock's control tokens are not added; the base's special tokens stay as they are")
    return taught, notes


def _learn(
    base: Base,
    source: Source,
    lexicon: Lexicon,
    taught: dict[str, float],
    add: int,
    text: Iterable[str] | None,
    split: str,
    bar: Bar,
) -> _Learned:
    gathered = material.gather(source, lexicon, taught, add, text, bar.describe)
    # How a model reads numbers and plain punctuation is no matter of language.
    uses = {text: n for text, n in gathered.uses.items() if not text.isascii() or any(map(str.isalpha, text))}
    split, resplit, notes = _with_rule(base, uses, split)
    protected = {} if ENGLISH in taught else _english(lexicon, gathered.required)
    bar.describe("Merging")
    bar.update(0, add)
    bpe = vocabulary.build(resplit, uses, add, protected, most_digits=1, progress=bar.update)
    first_new = len(base.bpe.tokens)
    if len(bpe.tokens) == first_new:
        raise InputError(f"{base.name} already has a token for each of these words; there is nothing to add")
    bar.describe("Finding each token's unit")
    roles = {getattr(base.tokenizer, f"{name.lower()}_token_id"): name for name in ("UNK", "PAD", "BOS", "EOS")}
    entries = units.entries(bpe, source, lexicon, dict.fromkeys([*taught, ENGLISH]), roles)
    record = units.Vocabulary.of(source, taught, base.name, first_new, split, gathered.text, entries)
    return _Learned(bpe, gathered, record, [*notes, *gathered.shortfalls(bpe, len(bpe.tokens) - first_new, add)])


def _with_rule(base: Base, uses: Uses, asked: str) -> tuple[str, Bpe, list[str]]:
    if asked == AUTO:
        name, bpe = splitting.choose(base.bpe, uses)
    elif base.bpe.byte_level or asked == splitting.BASE:
        name, bpe = asked, splitting.with_rule(base.bpe, asked)
    else:
        raise InputError(f"{base.name} has a BPE with byte fallback, which cuts no words; leave out --split")
    if name != splitting.BASE and (imposed := base.imposed_class()):
        cause = f"transformers always loads this model type's tokenizer as {imposed}, with its own splitting rule"
        if asked != AUTO:
            raise InputError(f"{cause}; leave out --split")
        return splitting.BASE, base.bpe, [f"{cause}, so words are still cut at spaces and vowel signs"]
    return name, bpe, [_ON_LLAMA_CPP[name]] if asked == AUTO and name in _ON_LLAMA_CPP else []


def _english(lexicon: Lexicon, required: Sequence[str]) -> Uses:
    """What must keep its tokens. The project's own words are wanted even if English has them."""
    words, code = (
        commonest(Usage.of(lexicon, Extension(), tag, _PROTECTED_SPELLINGS).written(), _PROTECTED_SPELLINGS)
        for tag in (ENGLISH, CODE)
    )
    protected = mixed([(words, 1), (code, _CODE_WEIGHT), (dict.fromkeys(english.ALL, _PASSAGE_USES), 1)])
    own = {word.lower() for word in required}
    return {text: uses for text, uses in protected.items() if text.strip().lower() not in own}


def _length(bpe: Bpe, texts: Sequence[str]) -> int:
    return sum(map(len, bpe.encode(texts)))
