"""The one check that a spelling passes before it gets a permanent id. It needs no database.

What is certain is cleaned, what leaves the spelling in doubt is refused, and what is only unusual passes as suspect.
"""

import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from lexicode.formats.records import CODE
from lexicode.words.problems import Problem, quoted
from lexicode_registry.catalogue import markup
from lexicode_registry.catalogue.orthography import TWO_ALPHABETS, Orthography, matching_key, orthography
from lexicode_registry.catalogue.scripts import in_own_script, script_of
from lexicode_registry.catalogue.spelling import MAX_SPELLING, composed, exact, prose, spelling

__all__ = ["OTHER_SCRIPT", "WORD_KINDS", "Vetted", "as_written", "matching_key", "note", "vet", "vetted_text"]

WORD_KINDS = ("lemma", "phrase", "sentence", "morpheme")
OTHER_SCRIPT = "is not in a script of"
_LONGEST_PLAIN = MAX_SPELLING // 3

# Letters with their marks, of which none is doubled, invisible or phonetic.
_PLAIN = regex.compile(r"(?V1)(?!\p{M})(?:[\p{L}--[\p{DI}ˈˌːˑ]]++|([\p{M}--\p{DI}])(?!\1))++")
_INVISIBLE = regex.compile(
    # An override of direction leaves the order of letters in doubt, so it stays, and is refused.
    # Joiners spell only in scripts that join or stack, and selectors only after an ideograph or a symbol.
    r"[\u00ad\u034f\u061c\u200b\u200e\u200f\u2027\u202a-\u202c\u2060-\u2069\u3164\uffa0\ufeff]"
    r"|(?<=[\p{Latin}\p{Cyrillic}\p{Greek}\p{Han}\p{Hangul}\p{Thai}]\p{M}*)[\u200c\u200d]+"
    r"|(?<=\p{Sinhala})\u200c+|(?<=\u200c)\u200c+|(?<=\u200d)\u200d+|(?<=\p{LC})[\ufe00-\ufe0f]"
)
_LOOSE_JOINERS = regex.compile(r"(?<!\S)[\u200c\u200d]+|[\u200c\u200d]+(?!\S)")
_DOUBLED_MARK = regex.compile(r"(\p{Mn})\1+")
_PHONETIC_STRESS = regex.compile("[ˈˌ]")
_SUBSTANCE = regex.compile(r"(?V1)[\p{L}\p{M}\p{Co}\p{Nl}[\p{S}--\p{ASCII}]]")
_LETTER = regex.compile(r"\p{L}")
# The bytes of a letter's UTF-8, as Windows-1252 shows them: é is Ã©, д is Ð´, and ’ is â€™.
_LATER_BYTE = f"[{bytes(range(0x80, 0xC0)).decode('cp1252', 'ignore')}]"
_GARBLED = regex.compile(rf"[ÃÐÑ](?![’”»]){_LATER_BYTE}|\p{{Ll}}[ÂÄÅ]{_LATER_BYTE}|(?:â€|à[¤-¹]|á[º»]){_LATER_BYTE}")
# Letters whose neighbours decide: those, and the jamo that compose into syllables.
_CONTEXTUAL = rf"{_LATER_BYTE}|[\u1100-\u11ff]"
_FIGURE = "has a figure among its letters"
_DOUBTS = (
    (TWO_ALPHABETS, "mixes the letters of two alphabets"),
    (regex.compile(r"\p{Co}"), "has a character of a private font"),
    (regex.compile(r"\p{Extended_Pictographic}"), "has a pictograph"),
    (regex.compile(r"\p{Ll}\d+\p{Ll}|^\d+\.? \p{L}"), _FIGURE),
    (regex.compile(r"\p{L}[*@$%¦¬§¶©®™°]|[@$%§¶©°•]\p{L}|^['‘].*['’]$|[ˈˌ]|^[:/]|\s[-–—:]\s"), "has an unusual sign"),
)


class Vetted(NamedTuple):
    text: str
    homograph: int = 0  # the number that was written on it, if any
    cleaned: tuple[str, ...] = ()  # what was taken out, such as "a footnote mark"
    doubt: str = ""  # why it looks suspect, such as "mixes the letters of two alphabets"

    def notices(self, written: str) -> Iterator[tuple[str, str]]:
        """What to tell whoever wrote it, as codes and messages."""
        if self.cleaned:
            yield "cleaned", f"{quoted(written)} is filed as {quoted(self.text)}; it had {' and '.join(self.cleaned)}"
        if self.doubt:
            yield "suspect", f"{quoted(self.text)} {self.doubt}; check it"


def vet(text: str, language: str, kind: str = "lemma", keep_figures: bool = False) -> Vetted:
    """The spelling to file for a unit of this kind, or for one of its forms. Raises `Problem` if there is none.

    A final figure, as in `web3`, is in doubt unless `keep_figures` or a following `[sic]` says that it belongs.
    """
    said = _vetted(text, language, kind, keep_figures)
    if keep_figures and said.doubt == _FIGURE:
        said = said._replace(doubt="")
    if not said.doubt and kind in WORD_KINDS and (foreign := orthography(language).foreign_letters(said.text)):
        return said._replace(doubt=f"has {', '.join(foreign)}, which the alphabet of {language} lacks")
    return said


def note(text: str) -> str:
    """A gloss or another note, as it is filed."""
    if _GARBLED.search(text := prose(text)):
        raise _garbled(text)
    if "\ufffd" in text:
        raise Problem("bad-character", f"{quoted(text)} has lost a letter to U+FFFD; mend the file's encoding")
    return text


def _garbled(text: str) -> Problem:
    return Problem("bad-character", f"{quoted(text)} is UTF-8 that was read as Latin-1; mend the file's encoding")


def _vetted(text: str, language: str, kind: str, keep_figures: bool) -> Vetted:
    if kind not in WORD_KINDS or language == CODE:
        return Vetted(spelling(kind, text, language))
    if not text.isascii() and len(text) <= _LONGEST_PLAIN and all(map(_harmless(language), text)):
        return Vetted(text)
    habits = orthography(language)
    if len(text) <= _LONGEST_PLAIN and _is_plain(text, habits):
        return Vetted(text) if in_own_script(language, text) else Vetted(text, doubt=_doubt(text, language, habits))
    if marked := markup.AS_WRITTEN.fullmatch(text.strip()[: 2 * MAX_SPELLING + 1]):
        said = _vet_in_full(marked["word"], language, kind)
        return said._replace(cleaned=(*said.cleaned, "the mark [sic]"))
    said = _vet_in_full(text, language, kind)
    if not keep_figures and (meant := as_written(said.text, language, kind)) != said.text:
        raise Problem(
            "markup",
            f"{quoted(text.strip())} ends in what may be a homograph number; give the word without it and the number "
            f"as its homograph, or write {quoted(meant)} if the figure belongs to the word",
        )
    return said


def as_written(text: str, language: str, kind: str) -> str:
    """A clean spelling as it must be written to pass again: `web3 [sic]` for `web3`."""
    habits = orthography(language)
    is_tonal = habits.phonetic or "tone_numbers" in habits.signs
    is_numbered = markup.SPACED_NUMBER.fullmatch(text) or (not is_tonal and markup.FINAL_NUMBER.fullmatch(text))
    return f"{text} [sic]" if is_numbered and kind != "sentence" and language != CODE else text


def vetted_text(text: str, language: str, kind: str = "lemma") -> str | None:
    """For those who only sift a list: the clean spelling, or None if it is refused or suspect. Loan words pass."""
    try:
        vetted = _vetted(text, language, kind, False)
    except Problem:
        return None
    return None if vetted.doubt else vetted.text


@lru_cache(maxsize=4096)
def _harmless(language: str) -> Callable[[str], bool]:
    """Tells the letters that no rule touches, wherever they stand. Most words have no others."""
    habits = orthography(language)

    @cache
    def is_harmless(letter: str) -> bool:
        if script_of(letter) not in habits.scripts or not letter.isalpha() or regex.match(_CONTEXTUAL, letter):
            return False
        return _is_plain(letter.lower() + 2 * letter, habits)

    return is_harmless


def _is_plain(text: str, habits: Orthography) -> bool:
    if text.isascii():
        return text.isalpha() and text not in markup.PLACEHOLDERS and text not in markup.LIKELY_PLACEHOLDERS
    return (
        _PLAIN.fullmatch(text) is not None
        and unicodedata.is_normalized("NFC", text)
        and habits.unmarked(habits.recoded(text)) == text
        and not TWO_ALPHABETS.search(text)
        and "palochka" not in habits.signs
        and not _GARBLED.search(text)
    )


@lru_cache(maxsize=1 << 12)
def _vet_in_full(written: str, language: str, kind: str) -> Vetted:
    habits = orthography(language)
    text = composed(" ".join(exact(written, 2 * MAX_SPELLING).split()))
    if _GARBLED.search(text):
        raise _garbled(text)
    homograph, cleaned = 0, list[str]()
    # Markup may be nested, as in **bank**[1].
    while text not in markup.PLACEHOLDERS and (step := next(_cleanings(text, kind, habits), None)):
        text, homograph = composed(" ".join(step.text.split())), homograph or step.homograph
        cleaned += step.cleaned
    if text in markup.PLACEHOLDERS:
        raise Problem("placeholder", f"{quoted(text)} stands for no value; give a word, or leave it out")
    text = spelling(kind, text, language)
    if not _SUBSTANCE.search(text):
        raise Problem("no-word", f"{quoted(text)} has no letter; give a word")
    for sign in _signs(kind, habits) if _LETTER.search(text) else ():
        if sign.pattern.search(text):
            raise Problem("markup", f"{quoted(written.strip())} {sign.reason}")
    return Vetted(text, homograph, tuple(dict.fromkeys(cleaned)), _doubt(text, language, habits))


def _cleanings(text: str, kind: str, habits: Orthography) -> Iterator[Vetted]:
    """Each way in which the text can be made one step cleaner."""
    visible = _INVISIBLE.sub("", text)
    respellings = (
        ("another encoding", habits.recoded(text)),
        ("an invisible character", visible if kind == "morpheme" else _LOOSE_JOINERS.sub("", visible)),
        ("a doubled mark", _DOUBLED_MARK.sub(r"\1", text)),
        ("a look-alike letter", habits.in_one_alphabet(text)),
        ("a mark of stress or length", habits.unmarked(_PHONETIC_STRESS.sub("", text) if habits.settled else text)),
    )
    yield from (Vetted(respelled, cleaned=(name,)) for name, respelled in respellings if respelled != text)
    for name, pattern in _removals(kind, habits):
        if found := pattern.fullmatch(text):
            number = found.groupdict().get("number")
            yield Vetted(found["word"], unicodedata.digit(number) if number else 0, (name,))


def _removals(kind: str, habits: Orthography) -> Iterator[markup.Removal]:
    yield from markup.REMOVALS
    if kind != "sentence":
        yield markup.PUNCTUATION
        if habits.settled:
            yield markup.FINAL_COLON
    if habits.settled and "tone_numbers" not in habits.signs:
        yield markup.RAISED_NUMBER


def _signs(kind: str, habits: Orthography) -> Iterator[markup.Sign]:
    yield from (sign for sign in markup.SIGNS if kind != "sentence" or sign.in_sentences)
    if kind in ("lemma", "phrase"):
        yield markup.LOOSE_END
    if habits.settled:
        yield from (markup.LENGTH_MARK, markup.NO_CLICK)
        if "middle_dot" not in habits.signs:
            yield markup.SYLLABLE_DOTS


def _doubt(text: str, language: str, habits: Orthography) -> str:
    if text in markup.LIKELY_PLACEHOLDERS:
        return "may stand for no value"
    if not _LETTER.search(text):
        return "" if any(unicodedata.category(character)[0] == "M" for character in text) else "has no letter"
    if habits.phonetic:
        return ""
    if not in_own_script(language, text):
        return f"{OTHER_SCRIPT} {language}"
    tonal = "tone_numbers" in habits.signs
    return next((doubt for pattern, doubt in _DOUBTS if pattern.search(text) and not (tonal and "figure" in doubt)), "")
