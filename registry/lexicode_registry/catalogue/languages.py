"""Language tags, and what ICU knows of a language, so that a new one needs only its tag."""

from functools import lru_cache

import icu
import regex

from lexicode.formats.records import CODE, NO_LANGUAGE, Language
from lexicode_registry.catalogue.problems import Problem, quoted

MAX_TAG = 35

_SHAPE = regex.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*")
_ENGLISH = icu.Locale.getEnglish()


def _likely_script(locale: icu.Locale) -> str:
    widened = icu.Locale(locale.getName())
    widened.addLikelySubtags()
    return str(widened.getScript())


@lru_cache(maxsize=4096)
def canonical_tag(tag: str) -> str:
    """The canonical BCP 47 tag: `sin`, `SI` and `si-Sinh` are all `si`."""
    problem = Problem("bad-language", f"{quoted(tag)} is not a language tag; use BCP 47, such as si, deu or pt-BR")
    tag = tag.strip().replace("_", "-")
    if len(tag) > MAX_TAG or not _SHAPE.fullmatch(tag):
        raise problem
    if tag.lower() == NO_LANGUAGE:
        return NO_LANGUAGE
    try:
        locale = icu.Locale.createCanonical(icu.LocaleBuilder().setLanguageTag(tag).build().getName())
        language = locale.getLanguage()
        if locale.getScript() == _likely_script(icu.Locale(language)):
            locale = icu.LocaleBuilder().setLocale(locale).setScript("").build()
    except icu.ICUError:
        raise problem from None
    if len(language) < 3 and language not in icu.Locale.getISOLanguages():
        raise problem
    return str(locale.toLanguageTag())


def tag_of(name_or_tag: str) -> str:
    """Read a language as people write it in a table: by its English name, or by its tag."""
    return _tags_by_name().get(name_or_tag.strip().casefold()) or canonical_tag(name_or_tag)


@lru_cache(maxsize=1)
def _tags_by_name() -> dict[str, str]:
    names = {icu.Locale(code).getDisplayName(_ENGLISH).casefold(): code for code in icu.Locale.getISOLanguages()}
    # Names as short as `Ewe` or `Ga` would hide a tag.
    return {name: canonical_tag(code) for name, code in names.items() if len(name) > 3}


def describe(tag: str) -> Language:
    tag = canonical_tag(tag)
    if tag in (NO_LANGUAGE, CODE):
        return Language(tag, "Program code" if tag == CODE else "No language", "", "ltr", "default")
    locale = icu.Locale.forLanguageTag(tag)
    script = _likely_script(locale)
    scripts = [icu.Script(code) for code in icu.Script.getCode(f"{locale.getLanguage()}_{script}")] if script else []
    names = [{"Hans": "Hani", "Hant": "Hani"}.get(found.getShortName(), found.getShortName()) for found in scripts]
    return Language(
        tag,
        locale.getDisplayName(_ENGLISH),
        " ".join(sorted(names)),
        "rtl" if any(found.isRightToLeft() for found in scripts) else "ltr",
        "default" if str(icu.UnicodeString("i").toUpper(locale)) == "I" else "turkic",
    )


@lru_cache(maxsize=4096)
def _own_letters(tag: str) -> regex.Pattern[str]:
    try:
        return regex.compile("|".join(rf"\p{{Script={script}}}" for script in describe(tag).scripts.split()))
    except regex.error:
        return regex.compile("")


def in_own_script(tag: str, text: str) -> bool:
    """Whether any of the text is in a script of the language. True if its scripts are unknown."""
    return bool(_own_letters(tag).search(text))


def with_script_of(tag: str, text: str) -> str:
    """The tag for a spelling that may be a transcription: `ru` for `вода`, and `ru-Latn` for `voda`."""
    letter = next(filter(str.isalpha, text), None)
    if letter is None or in_own_script(tag, text):
        return tag
    script = icu.Script.getScript(letter).getShortName()
    if script in ("Zyyy", "Zinh", "Zzzz"):
        return tag
    return canonical_tag(icu.LocaleBuilder().setLanguageTag(tag).setScript(script).build().toLanguageTag())
