"""A tag is part of its words' identities, so the one under which a registry holds a language wins over the canonical.

Earlier registries took their tags from ICU, which wrote `grc-Grek` for `grc`, and filed `tl` under `fil`.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress

from lexicode.words.problems import Problem
from lexicode.words.tags import canonical_tag, tidy_tag

# Languages of their own in BCP 47, and those under which ICU files them.
_FOLDED = {"ayr": "ay", "dik": "din", "kmr": "ku", "knc": "kr", "quy": "qu", "tl": "fil", "tw": "ak"}


def own_tag(written: str, held: Collection[str]) -> str:
    """The held tag of this very language, else its canonical tag."""
    if written in held:
        return written
    tag = canonical_tag(written)
    found = next((exact for exact in (tidy_tag(written), tag) if exact in held), None)
    return found or min((other for other in held if identity(other) == tag), default=tag)


def held_tag(written: str, held: Collection[str]) -> str:
    """Also the held tag of the language under which this one used to be filed, until it is added as its own."""
    tag = own_tag(written, held)
    if tag not in held and (former := own_tag(_folded(tag), held)) in held:
        return former
    return tag


def refiling(written: str, tag: str) -> str:
    """What to tell whoever wrote one tag and got another language's. Empty if it is the same language."""
    if identity(written) == identity(tag):
        return ""
    return (
        f"the language {canonical_tag(written)} is filed under {tag}, which this registry has; "
        "to keep them apart, first add it as a language by a proposal"
    )


def doubles(added: Iterable[str], held: Collection[str]) -> list[tuple[str, str]]:
    """Each added tag whose words may lie under a held tag already, with that tag."""
    return [(tag, other) for tag in sorted(added) if (other := held_tag(tag, held)) != tag and other in held]


def _folded(tag: str) -> str:
    language, dash, rest = tag.partition("-")
    return _FOLDED.get(language, language) + dash + rest


def identity(held: str) -> str:
    """What the tags of one language share."""
    with suppress(Problem):
        return canonical_tag(held)
    return held
