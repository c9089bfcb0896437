"""Says which words that were asked for, or accepted, did not become one token."""

import warnings

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import OmissionWarning
from lexicode.formats.extension import Extension
from lexicode.formats.ids import is_written_id

_SHOWN = 5
_CAUSES = {
    "outranked": "is read as another word, which is ranked before it",
    "room": "got no row, as the table is too small for all accepted words",
    "cell": "has an inflection or variant for which the table has no room",
    "shape": "can never be one token",
}


def warn_of_omissions(tokenizer: Tokenizer, extension: Extension | None) -> None:
    """One warning that names the first few. `lexicode why` explains each."""
    noted = tokenizer.metadata.get("omissions", {"count": 0, "first": []})
    found = {
        text: f"{text!r:.60} of the {language} word {headword!r:.60} {_CAUSES[cause]}"
        for text, headword, language, cause in noted["first"]
    }
    for text, language in _named(tokenizer, extension):
        if not _is_given(tokenizer, text, language):
            found.setdefault(text, f"{text!r:.60} gets no token of its own")
    if found:
        more = max(len(found) - _SHOWN, 0) + noted["count"] - len(noted["first"])
        listed = ", ".join([*found.values()][:_SHOWN]) + f", and {more:,} more" * (more > 0)
        warnings.warn(OmissionWarning(f"{listed}; `lexicode why WORD` gives the remedy"), stacklevel=1)


def _named(tokenizer: Tokenizer, extension: Extension | None) -> list[tuple[str, str | None]]:
    included = [entry for entry in tokenizer.profile.include if isinstance(entry, str) and not is_written_id(entry)]
    own = [word for word in (extension.words if extension else ()) if not word.zipf]
    return [
        *((entry.strip() or entry, None) for entry in included),
        *((word.text, word.language if word.language in tokenizer.languages else None) for word in own),
    ]


def _is_given(tokenizer: Tokenizer, text: str, language: str | None) -> bool:
    """As one token or, where the profile asks for that, as its morphemes."""
    if token := tokenizer.lookup(text, language):
        return token.kind != "fragment"
    kinds = {token.kind for token in tokenizer.explain(text, language)}
    return tokenizer.profile.split == "morphemes" and "morpheme" in kinds and not kinds & {"group", "character"}
