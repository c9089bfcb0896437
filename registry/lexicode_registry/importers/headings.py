"""What the headings of a word list mean."""

import re

from lexicode.inputs.sheets import heading_name
from lexicode.inputs.wordlists import LANGUAGE_HEADINGS, WORD_HEADINGS
from lexicode.words.features import inflection
from lexicode.words.problems import Problem
from lexicode_registry.importers.terms import FEATURES

_NAMES = {
    "word": ", ".join(WORD_HEADINGS),
    "language": ", ".join(LANGUAGE_HEADINGS),
    "kind": "kind",
    "homograph": "homograph, homograph number, homonym",
    "pos": "pos, part of speech, word class, lexical category",
    "form": "form, forms, word form, wordform, inflected form, inflected forms",
    "features": "features, feats, tags, inflection, unimorph, morphology",
    "variant": "variant, variants, alternative, alternatives, other spellings, alternative spelling",
    "gloss": "gloss, meaning, definition, translation, english, english gloss",
    "usage": "usage, usage label, label, register",
    "citation": "citation, reference, source",
    "zipf": "zipf, zipf frequency",
    "frequency": "frequency, freq",
    "concept": "concept, concept id",
}
_FIELDS = {name: field for field, names in _NAMES.items() for name in names.split(", ")}


def meaning(heading: str) -> str:
    """A field's name; or `=` and a bundle, for a column of forms such as `Past participle` or `N;PL`; or nothing."""
    name = heading_name(heading)
    if name in _FIELDS:
        return _FIELDS[name]
    terms = [term for term in name.replace(" person", "-person").split() if term not in ("form", "tense", "case")]
    if terms and all(FEATURES.get(term) for term in terms):
        return "=" + ";".join(FEATURES[term] for term in terms)
    try:
        bundle = inflection(heading) if len(heading) < 100 and re.search(r"\w[;=]\w", heading) else ""
    except Problem:
        return ""
    return bundle and f"={bundle}"


def meanings(cells: list[str]) -> list[str]:
    """The meaning of each cell if the row is the headings of a word list, and otherwise nothing."""
    found = [meaning(cell) for cell in cells]
    if "word" not in found and "form" in found:
        found[found.index("form")] = "word"
    # Where several columns could hold the headword, the name that comes first among them decides.
    words = [place for place, field in enumerate(found) if field == "word"]
    words.sort(
        key=lambda place: WORD_HEADINGS.index(name) if (name := heading_name(cells[place])) in WORD_HEADINGS else 0
    )
    if len(words) > 1 and cells[words[1]].strip().casefold() in ("lemma", "headword") and "form" not in found:
        # Beside a lemma, `word` is the word as it was written.
        found[words.pop(0)] = "form"
    for place in words[1:]:
        found[place] = ""
    return found if words else []
