"""What the readers of several formats must each decide about a word."""

import re
from functools import lru_cache

from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.markup import PLACEHOLDERS
from lexicode_registry.catalogue.vetting import vetted_text

NO_VALUE = "a placeholder for no value"

# Remarks that are typed where a form would stand.
_NO_FORM = re.compile(r"(?i)n/?\.?a\.?|none|nil|no \w+|(un)?countable|invariable|unknown|not attested|same|tbd")
# Princeton WordNet says where an adjective may stand: asleep(p), former(a), galore(ip).
_ADJECTIVE_POSITION = re.compile(r"\((a|p|ip)\)$")


@lru_cache(maxsize=256)  # a lemma's forms come in a run
def word_or_affix(language: str, text: str, homograph: int = 1) -> facts.Key:
    """`-ize`, `pre-` and `=ka` are morphemes."""
    text = text.strip()
    if text[:1] in ("-", "=") or text[-1:] in ("-", "="):
        return facts.Key("morpheme", language, text, homograph)
    return facts.word(language, text)._replace(homograph=homograph)


def is_no_form(form: str, lemma: str) -> bool:
    """Whether a paradigm's cell says that it is empty. Italian `none` is the plural of `nona`."""
    is_remark = _NO_FORM.fullmatch(form) is not None and form[:2].casefold() != lemma[:2].casefold()
    return form in PLACEHOLDERS or (is_remark and not (form == "na" or lemma.endswith(form)))


def from_wordnet(written: str) -> str:
    return _ADJECTIVE_POSITION.sub("", written.strip()).replace("_", " ").strip()


def label(key: facts.Key) -> str:
    """A concept's label is permanent too, so it is its first member's clean spelling."""
    return vetted_text(key.text, key.language, key.kind) or key.text
