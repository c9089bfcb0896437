"""`export`: a profile as a stock byte-level BPE, for training a model from nothing."""

import base64
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from lexicode.errors import ProfileError
from lexicode.fitting.merging import SymbolRun
from lexicode.formats import licenses, records
from lexicode.formats.profile import Profile
from lexicode.formats.records import CODE, NO_LANGUAGE
from lexicode.stock import material, splitting, unit_map, vocabulary
from lexicode.stock.bpe import Bpe, as_bytes
from lexicode.stock.origin import Spellings, open_origin
from lexicode.stock.output import Destination, Report, write_card
from lexicode.stock.usage import Uses, mixed, scaled
from lexicode.support.files import PathLike
from lexicode.support.progress import reporting

_CONTROLS = ("PAD", "BOS", "EOS", "SEP", "MASK")
_TABLE_ONLY = ("share", "split", "attach", "markers")
_NUMBERS_SHARE = 0.03
# These come last, so that the space before a word stays with the word.
_BLANK_MERGES = (
    *[(" " * left, " " * right) for left, right in ((1, 1), (2, 2), (4, 4), (2, 1), (4, 3), (8, 3), (8, 7), (8, 8))],
    *[("\r", "\n"), ("\n", "\n"), ("\t", "\t")],
    *[("\n", " " * width) for width in (3, 7, 11, 15)],
)


def export(
    output: PathLike,
    *,
    languages: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    size: int | None = None,
    text: Iterable[str] | None = None,
    lock: PathLike | None = None,
    release: PathLike | None = None,
    force: bool = False,
) -> Report:
    """Write a tokenizer of `size` ids into the folder `output`, for transformers and for tiktoken.

    The profile is that of `lock`, but for what is given here. `text` is documents whose counts refine the release's.

    Examples:
        >>> from tokenizers import Tokenizer
        >>> report = export("own", languages=["yo"], size=600)
        >>> Tokenizer.from_file("own/tokenizer.json").get_vocab_size()
        600
    """
    destination = Destination(output, [lock, release], force)
    source = open_origin(lock, release, languages, weights, size)
    controls = {_control_text(name): name for name in (*_CONTROLS, *source.extension.controls)}
    base = _bytes_alone()
    add = source.profile.size - len(base.tokens) - len(_BLANK_MERGES) - len(controls)
    if add < 1:
        raise ProfileError(
            f"the bytes and the control tokens need a size of at least {source.profile.size - add + 1:,}"
        )

    with reporting("Reading the release", add) as bar:
        spellings = Spellings(source.release)
        learned = material.gather(source, spellings, source.weights, add, text, bar.describe)
        uses = mixed([(learned.uses, 1), (_numbers(), _NUMBERS_SHARE)])
        bar.describe("Merging")
        merged = vocabulary.build(base, uses, add, most_digits=source.profile.digits, progress=bar.update)
        tokenizer = Tokenizer.from_str(json.dumps(_with_blanks(merged).spec))
        tokenizer.add_special_tokens(list(controls))
        bpe = Bpe.of(tokenizer)
        bar.describe("Finding each token's unit")
        names = {number: controls[token] for number, token in bpe.added.items()}
        entries = unit_map.entries(bpe.texts, source, spellings, source.weights, names)

    named = {tag: weight for tag, weight in source.weights.items() if tag not in (NO_LANGUAGE, CODE)}
    record = unit_map.UnitMap.of(source, named, None, 0, splitting.PHRASES, learned.text, entries)
    with destination.writing() as folder:
        _write_for_transformers(tokenizer, folder)
        _write_for_tiktoken(bpe, folder, f"lexicode-{source.release.version}-{len(bpe.tokens)}")
        record.write(folder)
        write_card(folder, record, [])
        licenses.write_beside_model(folder, source.release.read(records.Source))
    notes = learned.shortfalls(bpe, len(bpe.tokens), source.profile.size)
    if unused := [name for name in _TABLE_ONLY if getattr(source.profile, name) != getattr(Profile(), name)]:
        notes.append(f"a stock tokenizer has no modifiers, so it leaves out the profile's {' and '.join(unused)}")
    return Report(destination.folder, record, [], notes)


def _control_text(name: str) -> str:
    """A special token is found in any text that spells it, so a bare name gets brackets."""
    return name if name[0] + name[-1] in ("<>", "[]") else f"<|{name.lower() if name in _CONTROLS else name}|>"


def _bytes_alone() -> Bpe:
    tokenizer = Tokenizer(models.BPE({as_bytes(bytes([byte])): byte for byte in range(256)}, []))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    return splitting.with_rule(Bpe.of(tokenizer), splitting.PHRASES)


def _numbers() -> Uses:
    """Small numbers are commoner than large ones, and recent years and round thousands are common too."""
    small = scaled({str(number): 1 / (number + 3) for number in range(1000)}, 0.65)
    years = scaled({str(year): 1 / (abs(year - 2015) + 15) for year in range(1700, 2051)}, 0.3)
    return mixed([(small, 1), (years, 1), ({"000": 0.04, "00": 0.01}, 1)])


def _with_blanks(bpe: Bpe) -> Bpe:
    numbers = {spelling.decode(): number for number, spelling in enumerate(bpe.spellings[:128])}
    merges: list[SymbolRun] = []
    for left, right in _BLANK_MERGES:
        numbers[left + right] = len(bpe.tokens) + len(merges)
        merges.append((numbers[left], numbers[right]))
    return bpe.extended(merges=merges)


def _write_for_transformers(tokenizer: Tokenizer, folder: Path) -> None:
    configuration = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "clean_up_tokenization_spaces": False,
        **splitting.REFUSED_BY_GPT2,
        "model_input_names": ["input_ids", "attention_mask"],
        **{f"{name.lower()}_token": _control_text(name) for name in _CONTROLS},
    }
    (folder / "tokenizer.json").write_text(tokenizer.to_str(pretty=True), "utf-8")
    (folder / "tokenizer_config.json").write_text(json.dumps(configuration, indent=2) + "\n", "utf-8")


def _write_for_tiktoken(bpe: Bpe, folder: Path, name: str) -> None:
    ranks = ((spelling, rank) for rank, spelling in enumerate(bpe.spellings) if rank not in bpe.added)
    (folder / "ranks.tiktoken").write_bytes(b"".join(b"%s %d\n" % (base64.b64encode(each), n) for each, n in ranks))
    (pattern,) = splitting.RULES[splitting.PHRASES]
    arguments = {"name": name, "pat_str": pattern, "special_tokens": {text: n for n, text in bpe.added.items()}}
    (folder / "tiktoken.json").write_text(json.dumps(arguments, indent=2) + "\n", "utf-8")
