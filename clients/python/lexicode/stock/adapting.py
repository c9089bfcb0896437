"""`adapt`: teach a pretrained model a language's words."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from tokenizers import Tokenizer

from lexicode.dictionaries.opening import of_release
from lexicode.errors import InputError
from lexicode.formats import licenses, records
from lexicode.formats.extension import Extension
from lexicode.formats.records import CODE, NO_LANGUAGE
from lexicode.stock import english, material, samples, splitting, unit_map, vocabulary, wordpieces
from lexicode.stock.base import Base, check_written, quietly
from lexicode.stock.bpe import Bpe, Json
from lexicode.stock.material import Material
from lexicode.stock.origin import ENGLISH, Origin, Spellings, open_origin
from lexicode.stock.output import Destination, Figure, Report, write_card
from lexicode.stock.samples import MeasuredText
from lexicode.stock.usage import Usage, Uses, commonest, mixed
from lexicode.support.extras import require
from lexicode.support.files import PathLike
from lexicode.support.progress import Bar, reporting

if TYPE_CHECKING:
    from lexicode.stock.teaching import Taught
    from lexicode.stock.weights import Weights

MAX_ADDED = 250_000
AUTO = "auto"
SPLITS = (AUTO, splitting.BASE, splitting.MARKS, *splitting.WIDER)

_PROTECTED_SPELLINGS = 40_000
_CODE_WEIGHT, _PASSAGE_USES = 0.1, 1e-4
# Without `add`: the most tokens, and how many counted spellings each needs behind it.
_USUAL_TOKENS, _USUAL_WORD_PIECES, _SPELLINGS_A_TOKEN, _FEWEST_TOKENS = 8000, 60_000, 2, 300
# Each new token costs a base some of what it knows of a language, so it gets only enough to shorten it to this share.
_ENOUGH = 0.77


class _Request(NamedTuple):
    """What is to be taught, and to which model."""

    base: Base
    origin: Origin
    spellings: Spellings
    taught: dict[str, float]
    add: int | None
    text: Iterable[str] | None

    def usage(self, tag: str) -> Usage:
        return Usage.of(self.spellings, Extension(), tag, _PROTECTED_SPELLINGS)

    def record(self, texts: Sequence[str], split: str, gathered: Material) -> unit_map.UnitMap:
        if len(texts) == self.base.first_new:
            raise InputError(f"{self.base.name} already has a token for each of these words; there is nothing to add")
        tokenizer = self.base.tokenizer
        roles = dict.fromkeys(tokenizer.added_tokens_decoder)
        roles |= {
            n: name
            for name in ("UNK", "PAD", "BOS", "EOS")
            if (n := getattr(tokenizer, f"{name.lower()}_token_id")) in roles
        }
        entries = unit_map.entries(texts, self.origin, self.spellings, dict.fromkeys([*self.taught, ENGLISH]), roles)
        return unit_map.UnitMap.of(
            self.origin, self.taught, self.base.name, self.base.first_new, split, gathered.text, entries
        )


class _Adapted(NamedTuple):
    spec: Json  # of tokenizer.json
    record: unit_map.UnitMap
    shown: list[MeasuredText]
    notes: list[str]
    taught: "Taught | None" = None


def adapt(
    model: PathLike,
    output: PathLike | None = None,
    *,
    languages: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    add: int | None = None,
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

    The model is a causal one with a BPE, or an English encoder with WordPiece. The languages are those of `lock`
    unless they are given. Without `add`, the number is chosen, and a note says why. `text` is documents whose counts
    refine the release's; a tenth of their lines is held out, and gives the report's figures. With `run=False` the model
    is never loaded whole, and the new rows are not fitted. A dry run writes nothing.

    Examples:
        A tiny model with random weights stands in for a pretrained one, such as `"HuggingFaceTB/SmolLM2-135M"`.

        >>> from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM
        >>> from lexicode.stock import export
        >>> base = export("tiny", languages=["yo"], size=512).folder
        >>> shape = LlamaConfig(vocab_size=512, hidden_size=64, intermediate_size=64, num_hidden_layers=1)
        >>> LlamaForCausalLM(shape).save_pretrained(base)
        >>> report = adapt(base, "tiny-km", languages=["km"], add=300, run=False)
        >>> [len(AutoTokenizer.from_pretrained(folder).encode("និង")) for folder in (base, report.folder)]
        [9, 1]
    """
    if add is not None and (type(add) is not int or not 1 <= add <= MAX_ADDED):
        raise InputError(f"cannot add {add!r:.40} tokens; use a whole number from 1 to {MAX_ADDED:,}")
    if split not in SPLITS:
        raise InputError(f"there is no splitting rule {split!r:.40}; use one of {', '.join(SPLITS)}")
    if output is None and not dry_run:
        raise InputError("name the folder to write with -o, or use --dry-run")
    destination = None if output is None else Destination(output, [model, lock, release], force)
    source = open_origin(lock, release, languages, weights)
    taught, notes = _taught(source, named=languages is not None)

    with quietly(), reporting("Opening the model") as bar:
        request, checkpoint = _Request(Base(model), source, Spellings(source.release), taught, add, text), None
        if not tokenizer_only and not dry_run:
            require("torch", "stock")
            from lexicode.stock.weights import Weights

            bar.describe("Fetching and opening the weights")
            checkpoint = Weights(request.base)
        made = (_adapt_encoder if request.base.is_word_piece else _adapt_causal)(request, split, checkpoint, run, bar)
        of_model = [*made.notes, *(made.taught.notes if made.taught else ())]
        notes += of_model
        if len(made.shown) == 1:
            notes.append("figures for the language need real sentences; give twenty lines or more with --text")
        if destination is None or dry_run:
            return Report(None, made.record, _figures(request.base, made), notes)
        with destination.writing() as folder:
            bar.describe("Writing")
            request.base.write_tokenizer(made.spec, folder)
            made.record.write(folder)
            licenses.write_beside_model(folder, source.release.read(records.Source))
            if checkpoint and made.taught:
                bar.update(0, checkpoint.shard_count)
                request.base.copy_settings(folder)
                checkpoint.write(made.taught.rows, folder, bar.advance, made.taught.own_head)
            write_card(folder, made.record, of_model)
            new = [entry.text for entry in made.record.tokens[-200:]]
            check_written(folder, made.spec, [*new, *english.HELD_OUT])
    return Report(destination.folder, made.record, _figures(request.base, made), notes)


def _figures(base: Base, made: _Adapted) -> list[Figure]:
    plain = {"truncation": None, "padding": None}
    tokenizers = [
        Tokenizer.from_str(json.dumps(spec | plain)) for spec in (json.loads(base.backend.to_str()), made.spec)
    ]
    bits: Sequence[tuple[float | None, float | None]] = [(None, None)] * len(made.shown)
    if made.taught and made.taught.bits:
        bits = made.taught.bits
    figures = []
    for (name, texts), pair in zip(made.shown, bits, strict=True):
        before, after = (sum(map(len, each.encode_batch(texts, add_special_tokens=False))) for each in tokenizers)
        figures.append(Figure(name, before, after, *pair))
    return figures


def _taught(source: Origin, named: bool) -> tuple[dict[str, float], list[str]]:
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


def _adapt_encoder(request: _Request, split: str, checkpoint: "Weights | None", run: bool, bar: Bar) -> _Adapted:
    base, most = request.base, request.add or _USUAL_WORD_PIECES
    if split != AUTO:
        raise InputError(f"{base.name} has a WordPiece tokenizer, which keeps its rule; leave out --split")
    words = of_release(request.origin.release)
    if lacking := {*request.taught, ENGLISH} - {*words.languages}:
        raise InputError(f"an encoder learns from translations, and the release lacks {min(lacking)}; name another")
    gathered = material.gather(request.origin, request.spellings, request.taught, most, request.text, bar.describe)
    bar.describe("Translating the words")
    protected = {text.strip(): uses for text, uses in _english(request, gathered.required).items()}
    spec, meanings = wordpieces.extend(base.backend, gathered.usages, words, protected, gathered.required, most)
    prefix, tokens = spec["model"]["continuing_subword_prefix"], {n: t for t, n in spec["model"]["vocab"].items()}
    texts = [tokens.get(number, "") for number in range(max(tokens) + 1)]
    texts = [
        normalize("NFC", text[len(prefix) :] if text.startswith(prefix) else text and f" {text}") for text in texts
    ]
    notes = [
        f"{sum(map(bool, meanings)):,} of the {len(meanings):,} new tokens start from English words; others say nothing"
    ]
    notes += [f"the release's words gave {len(meanings):,} tokens, of {most:,} at most; --add sets another limit"] * (
        not request.add
    )
    made = _Adapted(spec, request.record(texts, splitting.BASE, gathered), samples.to_measure(gathered), notes)
    if not checkpoint:
        return made
    from lexicode.stock import embedding, teaching

    bar.describe("Making the new rows")
    silent = embedding.silent_row(base, request.usage(ENGLISH)) if run else None
    return made._replace(taught=teaching.Taught(embedding.translated_rows(base, checkpoint.rows(), meanings, silent)))


def _adapt_causal(request: _Request, split: str, checkpoint: "Weights | None", run: bool, bar: Bar) -> _Adapted:
    base, add = request.base, request.add or _USUAL_TOKENS
    gathered = material.gather(
        request.origin, request.spellings, request.taught, add, request.text, bar.describe, own_marks=True
    )
    # How a model reads numbers and plain punctuation is no matter of language.
    uses = {text: n for text, n in gathered.uses.items() if not text.isascii() or any(map(str.isalpha, text))}
    split, resplit = _with_rule(base, uses, split)
    protected = {} if ENGLISH in request.taught else _english(request, gathered.required)
    bar.describe("Merging")
    bar.update(0, add)
    familiar = gathered.is_familiar_to(base.bpe)
    cautious = familiar and request.add is None
    bpe = vocabulary.build(resplit, uses, add, protected, most_digits=1, cautious=cautious, progress=bar.update)
    notes = _on_llama_cpp(bpe, base.first_new)
    if request.add is None:
        bpe, reason = _enough(base.bpe, bpe, gathered, familiar)
        add = len(bpe.tokens) - base.first_new
        notes.append(f"{add:,} tokens are added, {reason}; --add sets another number")
    notes += gathered.shortfalls(bpe, len(bpe.tokens) - base.first_new, add)
    bar.describe("Finding each token's unit")
    made = _Adapted(bpe.spec, request.record(bpe.texts, split, gathered), samples.to_measure(gathered), notes)
    if not checkpoint:
        return made
    from lexicode.stock import teaching

    teacher = teaching.Teacher(
        base, checkpoint, bpe, gathered, teaching.translations(base, made.record.tokens, request.spellings)
    )
    if not run:
        return made._replace(taught=teaching.Taught(teacher.first_rows()))
    return made._replace(
        taught=teacher.run(request.usage(ENGLISH), of_release(request.origin.release), made.shown, familiar, bar)
    )


def _enough(base: Bpe, bpe: Bpe, gathered: Material, familiar: bool) -> tuple[Bpe, str]:
    """The first of the new tokens, as many as suit the base and the lexicon, and why."""
    first_new, merged = len(base.tokens), len(bpe.model["merges"]) - len(base.model["merges"])
    # New characters come before all merges, and the project's own words must get their tokens.
    required = bpe.encode([" ", *(f" {word}" for word in gathered.required)])
    least = max(len(bpe.tokens) - max(merged, 0), *(max(ids) + 1 for ids in required))

    most = len(bpe.tokens)
    reason = "the usual number" if most == first_new + _USUAL_TOKENS else "which is all that the words give"
    counted = sum(usage.counted for usage in gathered.usages.values())
    counted += len(gathered.text.uses) if gathered.text else 0
    if (backed := first_new + max(counted // _SPELLINGS_A_TOKEN, _FEWEST_TOKENS)) < most:
        most, reason = backed, f"as only {counted:,} spellings have a known frequency"

    if familiar:
        lengths = bpe.lengths(gathered.running_words, first_new)
        needless = int((lengths <= _ENOUGH * base.counts(gathered.running_words).sum()).sum()) - 1
        if (enough := max(len(bpe.tokens) - needless, first_new + _FEWEST_TOKENS)) < most:
            most, reason = enough, "as the base reads the language well, and more would cost it some of that"
    return bpe.first(max(most, least)), reason


def _with_rule(base: Base, uses: Uses, asked: str) -> tuple[str, Bpe]:
    if asked == AUTO:
        return splitting.choose(base.bpe, uses)
    if not base.bpe.byte_level and asked != splitting.BASE:
        raise InputError(f"{base.name} has a BPE with byte fallback, which cuts no words; leave out --split")
    return asked, splitting.with_rule(base.bpe, asked)


def _on_llama_cpp(bpe: Bpe, first_new: int) -> list[str]:
    """What will differ or fail there, which is better known before training."""
    nearest = splitting.nearest_in_llama_cpp(bpe)
    if not bpe.byte_level:
        return []
    if not (rule := nearest or splitting.llama_cpp_name(bpe)):
        return ["llama.cpp has no splitting rule like this one; to run the model there, use --split superbpe"]
    notes = [
        f"llama.cpp will use its rule {rule}, which gives the same tokens in these languages and in English, but may"
        f" cut other scripts or blank lines otherwise; --split {rule} makes transformers do so too"
    ] * bool(nearest)
    if bpe.model.get("ignore_merges") and rule not in splitting.LOOK_UP_CHUNKS:
        notes.append(
            f"under the rule {rule}, llama.cpp cuts up the few old tokens that no merge makes, such as ' Việt'"
        )
    if rule in splitting.CUT_AT_MARKS and any(map(splitting.has_marks, bpe.texts[first_new:])):
        notes.append(f"under the rule {rule}, llama.cpp cuts new tokens at their marks; --split qwen35 avoids that")
    if rule == splitting.NEWEST:
        notes.append("only a recent llama.cpp has the rule k2-horizon; for an older one, use --split deepseek-v3")
    return notes


def _english(request: _Request, required: Sequence[str]) -> Uses:
    """What must keep its tokens. The project's own words are wanted even if English has them."""
    words, code = (commonest(request.usage(tag).written(), _PROTECTED_SPELLINGS) for tag in (ENGLISH, CODE))
    protected = mixed([(words, 1), (code, _CODE_WEIGHT), (dict.fromkeys(english.FITTED, _PASSAGE_USES), 1)])
    own = {word.lower() for word in required}
    return {text: uses for text, uses in protected.items() if text.strip().lower() not in own}
