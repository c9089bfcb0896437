"""`lexicode-units.json`: each token's unit and modifiers, and the release that a stock tokenizer was made from."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lexicode.errors import FormatError, InputError
from lexicode.formats.ids import CONTROL_NAMES, CONTROLS
from lexicode.formats.records import NO_LANGUAGE
from lexicode.pins import loading
from lexicode.stock.material import OwnText
from lexicode.stock.origin import ListedSpelling, Origin, Spellings
from lexicode.support.files import PathLike, checked_path
from lexicode.words.casing import case_modifier, standard_casing
from lexicode.words.order import precedence

FORMAT = 1
NAME = "lexicode-units.json"


class MappedToken(NamedTuple):
    """A token. Part of a character is written as `\\xe0`. What the release does not list has no unit."""

    id: int
    text: str
    unit_id: int | None
    language: str | None
    modifiers: dict[str, str]


class UnitMap(NamedTuple):
    release: str
    release_digest: str
    extension_digest: str | None
    languages: dict[str, float]
    base: str | None  # the adapted model's name
    first_new: int
    split: str
    text_words: int  # how many words of the user's own text were counted
    tokens: list[MappedToken]

    @classmethod
    def of(
        cls,
        source: Origin,
        languages: dict[str, float],
        base: str | None,
        first_new: int,
        split: str,
        text: OwnText | None,
        tokens: list[MappedToken],
    ) -> "UnitMap":
        release, extension = source.release, source.lock and source.lock.extension
        digest, words = extension.digest if extension else None, text.words if text else 0
        return cls(release.version, release.digest, digest, languages, base, first_new, split, words, tokens)

    def write(self, folder: Path) -> None:
        """One token a line, so that the file can be read and compared as text."""
        about: dict[str, Any] = {"format": FORMAT} | self._asdict() | {"tokens": []}
        lines = ",\n".join(json.dumps(entry._asdict(), ensure_ascii=False) for entry in self.tokens)
        opening = json.dumps(about, ensure_ascii=False).removesuffix("]}")
        (folder / NAME).write_text(f"{opening}\n{lines}\n]}}\n", "utf-8")


def read_vocabulary(folder: PathLike) -> UnitMap:
    """What `adapt` or `export` recorded in a folder.

    Examples:
        >>> from lexicode.stock import export
        >>> listed = read_vocabulary(export("own", languages=["yo"], size=600).folder)
        >>> [(token.language, token.modifiers) for token in listed.tokens if token.text == " àti"]
        [('yo', {'space': 'leading'})]
    """
    path = checked_path(folder)
    path = path if path.is_file() else path / NAME
    try:
        fields: dict[str, Any] = json.loads(path.read_bytes())
        if (found := fields.pop("format")) != FORMAT:
            raise FormatError(f"{path} is format {found}, not {FORMAT}; upgrade lexicode")
        fields["tokens"] = [MappedToken(**entry) for entry in fields["tokens"]]
        return UnitMap(**fields)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; name a folder that adapt or export wrote") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise FormatError(f"{path} is damaged ({error}); restore it, or make the folder again") from error


class _WordMatch(NamedTuple):
    reading: ListedSpelling
    language: str
    case: str


def entries(
    texts: Sequence[str], source: Origin, spellings: Spellings, tags: Iterable[str], controls: Mapping[int, str | None]
) -> list[MappedToken]:
    """A token is read as a word of one of the languages if it can be, else as a character or a group.

    `texts` has what each id decodes to, and `controls` the added tokens, with their roles.
    """
    bare = [text[1:] if text[:1] == " " and text.strip() else text for text in texts]
    words = _words(set(bare), spellings, tags)
    groups = {text: unit for unit, text in spellings.groups.items()}
    private = _private_units(source, set(bare) - words.keys())

    def entry(number: int) -> MappedToken:
        text, word = texts[number], bare[number]
        if number in controls:
            control = controls.get(number)
            unit = CONTROLS[CONTROL_NAMES.index(control)] if control in CONTROL_NAMES else None
            return MappedToken(number, text, unit, None, {})
        modifiers = {"space": "leading" if word != text else ""}
        language: str | None
        if found := words.get(word):
            reading = found.reading
            unit, language = reading.unit, found.language
            modifiers |= {"inflection": reading.inflection, "variant": str(reading.variant or ""), "case": found.case}
        elif word in private:
            unit, language, named = private[word]
            modifiers |= named
        elif len(word) == 1:
            unit, language = ord(word), None
        else:
            unit, language = groups.get(word) or groups.get(word.lower()), None
            modifiers["case"] = "" if word in groups else case_modifier(word.lower(), word, NO_LANGUAGE) or ""
            unit = unit if word in groups or modifiers["case"] else None
        named = {name: value for name, value in modifiers.items() if value and unit is not None}
        return MappedToken(number, text, unit, language, named)

    return [entry(number) for number, text in enumerate(texts) if text]


def _words(texts: set[str], spellings: Spellings, tags: Iterable[str]) -> dict[str, _WordMatch]:
    """Within a language the release's first reading wins; between languages the commoner, then the earlier."""
    wanted, fold = defaultdict(list), standard_casing().fold
    for text in texts:
        wanted[fold(text)].append(text)
    best: dict[str, _WordMatch] = {}
    for tag in tags:
        matching = [reading for reading in spellings.readings(tag) if fold(reading.text) in wanted]
        own: dict[str, _WordMatch] = {}
        for reading in sorted(
            matching,
            key=lambda reading: precedence(reading.rank, -reading.zipf, bool(reading.inflection), reading.unit),
        ):
            for text in wanted[fold(reading.text)]:
                case = case_modifier(reading.text, text, tag)
                # `US` is not `us` in capitals, but `Bus` may well be `bus` at the start of a sentence.
                if case is not None and (text not in own or (not case and own[text].case in ("lower", "upper"))):
                    own[text] = _WordMatch(reading, tag, case)
        best |= {
            text: found
            for text, found in own.items()
            if text not in best or found.reading.zipf > best[text].reading.zipf
        }
    return best


def _private_units(source: Origin, texts: set[str]) -> dict[str, tuple[int, str | None, dict[str, str]]]:
    """The extension's own words have the ids that the project's table gives them."""
    own = {word.text.lower() for word in source.extension.words}
    if not source.lock or not (texts := {text for text in texts if text.lower() in own}):
        return {}
    table = loading.locked(source.lock)
    tokens = {text: table.lookup(text) for text in texts}
    return {
        text: (token.unit_id, token.language, {"case": token.modifiers.get("case", "").replace("listed", "")})
        for text, token in tokens.items()
        if token
    }
