"""Which script a spelling is in, and whether that is its language's."""

from functools import lru_cache

import regex

from lexicode.words.tags import describe, known_scripts, with_script


@lru_cache(maxsize=4096)
def _letters_of(scripts: str) -> regex.Pattern[str] | None:
    try:
        return regex.compile("|".join(rf"\p{{Script={script}}}" for script in scripts.split())) if scripts else None
    except regex.error:
        return None


def in_own_script(tag: str, text: str) -> bool:
    """Whether any of the text is in a script of the language. True if its scripts are unknown."""
    letters = _letters_of(describe(tag).scripts)
    return letters is None or letters.search(text) is not None


@lru_cache(maxsize=1 << 14)
def script_of(letter: str) -> str:
    """Its ISO 15924 code; empty for a letter that scripts share, such as the ʻokina."""
    scripts = (script for script in known_scripts() if not script.startswith("Z"))
    return next((script for script in scripts if (letters := _letters_of(script)) and letters.match(letter)), "")


def with_script_of(tag: str, text: str) -> str:
    """The tag for a spelling that may be a transcription: `ru` for `вода`, and `ru-Latn` for `voda`."""
    if in_own_script(tag, text):
        return tag
    script = next(filter(None, map(script_of, filter(str.isalpha, text))), "")
    return with_script(tag, script) if script else tag
