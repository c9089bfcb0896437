"""What must get a row whatever its frequency."""

from typing import NamedTuple

import numpy as np

from lexicode.compiler.lexicon import Lexicon
from lexicode.errors import InputError, ProfileError
from lexicode.formats.ids import CHARACTERS, is_written_id, parse_id
from lexicode.formats.profile import Profile
from lexicode.formats.sections import CAPITAL, ENDINGS, NEUTRAL, PREFIXES, SMALL
from lexicode.support.arrays import Numbers
from lexicode.support.texts import ABSENT, Texts
from lexicode.words.listing import GROUP

_ASCII = "\t\n\r" + "".join(chr(point) for point in range(32, 127) if not "A" <= chr(point) <= "Z")
_SURROGATES = range(0xD800, 0xE000)


class Wanted(NamedTuple):
    margins: Numbers  # the spellings of the rows that follow the controls
    spellings: Numbers
    ids: dict[int, str | int]  # with the way that the profile names each


def wanted(lexicon: Lexicon, profile: Profile, own_words: Numbers) -> Wanted:
    """Margins, ASCII, a project's own words, and the profile's `include`."""
    spellings = [*lexicon.characters(np.array([*map(ord, _ASCII)])), *own_words]
    texts = _included_texts(lexicon, profile)
    words = dict(zip(texts, lexicon.find(list(texts.values())).tolist(), strict=True))
    ids = {}
    for entry in profile.include:
        if entry in texts:
            spelling = words[entry] if words[entry] != ABSENT else _piece_with_text(lexicon, texts[entry])
            if spelling == ABSENT:
                raise not_listed(entry)
            spellings.append(in_own_case(lexicon, spelling, texts[entry]))
        elif (spelling := _piece_with_id(lexicon, _id_of(entry))) != ABSENT:
            spellings.append(spelling)
        else:
            ids[_id_of(entry)] = entry
    return Wanted(_margins(lexicon), np.array(spellings), ids)


def _margins(lexicon: Lexicon) -> Numbers:
    texts = [*PREFIXES, *ENDINGS] if lexicon.rules.margins else []
    lexicon.characters(np.array([ord(text) for text in texts if len(text) == 1], int))
    places = Texts.of(texts).places_in(lexicon.texts(lexicon.pieces))
    return np.asarray(lexicon.pieces[places[places != ABSENT]])


def in_own_case(lexicon: Lexicon, word: int, text: str) -> int:
    """A reading that spells `text`. No case modifier makes `YouTube` of `youtube`, so it becomes a variant."""
    if not lexicon.rules.whole_units or lexicon.spellings["language"][word] == NEUTRAL:
        return word
    [listed] = lexicon.texts(np.array([word])).strings()
    traits = lexicon.unicode.traits(text)
    inner_capital = any(trait & CAPITAL and text[at] not in " -" for at, trait in enumerate(traits[1:]))
    if text[1:] != listed[1:] and inner_capital and any(trait & SMALL for trait in traits):
        return lexicon.add_variant(word, text)
    return word


def _included_texts(lexicon: Lexicon, profile: Profile) -> dict[str | int, str]:
    """The entries of `include` that are not ids, each with its text as a release would list it."""
    return {
        entry: lexicon.unicode.compose(entry.strip() or entry)
        for entry in profile.include
        if isinstance(entry, str) and not is_written_id(entry)
    }


def not_listed(entry: str | int) -> ProfileError:
    return ProfileError(
        f"cannot include {entry!r:.60}: no language of the profile has it; add it with `lexicode fit`, or propose it"
    )


def _id_of(entry: str | int) -> int:
    try:
        return parse_id(str(entry))
    except InputError as error:
        raise ProfileError(f"cannot include {error}") from error


def _piece_with_text(lexicon: Lexicon, text: str) -> int:
    if any(ord(character) in _SURROGATES for character in text):
        return ABSENT
    piece = lexicon.piece(lexicon.unicode.lower(Texts.of([text])).strings()[0])
    return _piece_with_id(lexicon, ord(text)) if piece == ABSENT and len(text) == 1 else piece


def _piece_with_id(lexicon: Lexicon, unit_id: int) -> int:
    if unit_id in CHARACTERS and unit_id not in _SURROGATES:
        return int(lexicon.characters(np.array([unit_id]))[0])
    unit = lexicon.by_id.find(np.array([unit_id]))
    if unit[0] == ABSENT or lexicon.units["kind"][unit[0]] != GROUP:
        return ABSENT
    return lexicon.piece(lexicon.headwords(unit).strings()[0])
