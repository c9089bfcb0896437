"""A byte-level BPE trained on a release's own word lists: what the same data gives without units and modifiers."""

from collections.abc import Iterator
from pathlib import Path

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

from lexicode.compiler.languages import ONE, Languages
from lexicode.formats.extension import Extension
from lexicode.formats.ids import CHARACTERS
from lexicode.formats.profile import Profile
from lexicode.formats.records import BOUND, NO_LANGUAGE, Form, Language, Piece, Unit
from lexicode.formats.release import Release
from lexicode.words.variants import UNSPACED_SCRIPTS

WORDS_A_LANGUAGE = 1_000_000
# Words this frequent are merged whole whatever their count, so more copies would only cost time.
MOST_COPIES = 3000
UNSPACED = UNSPACED_SCRIPTS | {"Hans", "Hant", "Jpan"}
# Words with their marks, split at a capital; up to three digits; marks with their line ends; blanks.
SPLIT = r" ?[\p{Lu}\p{Lt}]*[\p{Ll}\p{Lo}\p{Lm}\p{M}\x{200C}\x{200D}]+| ?[\p{L}\p{M}]+| ?\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"  # noqa: E501


def spellings(release: Release, tag: str, groups: dict[int, str], spaced: bool) -> Iterator[tuple[str, float]]:
    """Each spelling as running text would have it, with its uses in a billion words."""
    bands = {unit.text: unit.zipf for unit in release.read(Unit, tag) if unit.kind == "lemma"}
    for form in release.read(Form, tag):
        if form.inflection != BOUND and " " not in form.text:
            bands[form.text] = max(form.zipf, bands.get(form.text, 0))
    for text, band in bands.items():
        title = text[:1].upper() + text[1:]
        shares = ((f" {text}", 0.84), (f" {title}", 0.08), (text, 0.05), (title, 0.03)) if spaced else ((text, 1.0),)
        yield from ((written, share * 10 ** (band / 10)) for written, share in shares if band)
    # Of the languages outside the release it has only pieces, which open a word about as often as they go on with one.
    for piece in release.read(Piece, tag):
        text = chr(piece.unit) if piece.unit in CHARACTERS else groups[piece.unit]
        if tag == NO_LANGUAGE or not text.isalpha():
            yield from ((written, 10 ** (piece.zipf / 10) / 2) for written in (text, f" {text}"))


def training_text(release: Release) -> Iterator[str]:
    languages = Languages(release, Profile(), Extension())
    groups = {unit.id: unit.text for unit in release.read(Unit, NO_LANGUAGE)}
    unspaced = {language.tag for language in release.read(Language) if UNSPACED & set(language.scripts.split())}
    owed = 0.0
    for tag, weight in zip(languages.tags, languages.weights, strict=True):
        batch = []
        for text, uses in spellings(release, tag, groups, tag not in unspaced):
            copies, owed = divmod(owed + uses * weight / ONE * WORDS_A_LANGUAGE / 1e9, 1)
            batch.append(f"{text}\0" * min(int(copies), MOST_COPIES))
        yield from ("".join(batch[at : at + 100]) for at in range(0, len(batch), 100))


def train(release: Release, size: int, path: Path) -> None:
    tokenizer = Tokenizer(models.BPE())
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    steps = [pre_tokenizers.Split(Regex(SPLIT), "isolated"), as_bytes]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.CharDelimiterSplit("\0"), *steps])
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=as_bytes.alphabet(), show_progress=False)
    tokenizer.train_from_iterator(training_text(release), trainer)
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Sequence(steps), decoders.ByteLevel()
    tokenizer.save(str(path))
