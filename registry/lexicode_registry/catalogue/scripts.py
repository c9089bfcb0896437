"""Which scripts a spelling is in, and what to say when its language is filed under another tag than was written.

The tag under which a registry already holds a language wins. Some registries hold `grc-Grek` for `grc`, or file `tl`,
`tw`, `kmr`, `ayr`, `dik`, `quy` and `knc` under `fil`, `ak`, `ku`, `ay`, `din`, `qu` and `kr`. They go on doing so,
with a note, until a proposal adds the language. If a release brings the other tag, both stay.
"""

from collections.abc import Collection, Iterable
from functools import lru_cache

import regex

from lexicode.words.tags import describe, filing_tag, identity, known_scripts, tag_of, with_script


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


def refiling(written: str, tag: str) -> str:
    """What to tell whoever wrote one tag and got another. Empty if both mean the same."""
    if written == tag or (meant := identity(tag_of(written))) == identity(tag):
        return ""
    return f"the language {meant} is filed under {tag}; to keep them apart, first add it as a language by a proposal"


def doubles(added: Iterable[str], held: Collection[str]) -> list[tuple[str, str]]:
    """Each added tag whose words may lie under a held tag already, with that tag."""
    return [(tag, other) for tag in sorted(added) if (other := filing_tag(tag, held)) != tag and other in held]
