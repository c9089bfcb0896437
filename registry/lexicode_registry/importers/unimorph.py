"""UniMorph: a lemma, a form and its features on each line, and in version 4 perhaps a segmentation."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lexicode.words.features import OWN, inflection
from lexicode.words.problems import Problem, quoted
from lexicode_registry.catalogue import facts
from lexicode_registry.importers.resource import MALFORMED, LeftOut, Resource, entry
from lexicode_registry.importers.words import NO_VALUE, is_no_form, word_or_affix

NEEDS = "lines of a lemma, a form and features such as N;PL, separated by tabs"
# The format has no place for a homograph's number, so an export gives it as a last feature.
HOMOGRAPH = f";{OWN}HOMOGRAPH"

_NUMBERED = re.compile(rf"^(.*?)(?:{HOMOGRAPH}([0-9]{{1,2}}))?$")
_OWN_FEATURE = re.compile(rf"{OWN}[\w.-]+")


def read(resource: Resource) -> Iterator[facts.Statement]:
    language = resource.sole_language()
    for number, line in resource.lines():
        if not line.startswith("# "):
            yield entry(number, _row, line.split("\t"), language, resource)


def _row(cells: list[str], language: str, resource: Resource) -> tuple[facts.Fact, ...]:
    if len(cells) not in (3, 4):
        raise Problem(MALFORMED, "the line is not a lemma, a form and features, separated by tabs")
    lemma, form = cells[0].strip(), cells[1].strip()
    bundle, homograph, unknown = _bundle(cells[2])
    if not form or is_no_form(form, lemma):
        raise LeftOut(NO_VALUE)
    for feature in unknown:
        resource.remark(f"a feature that UniMorph's schema lacks is kept as the language's own, {feature}")
    key = word_or_affix(language, lemma, homograph)
    return facts.StatedUnit(key), facts.StatedForm(key, bundle, form)


@lru_cache(maxsize=1 << 14)
def _bundle(written: str) -> tuple[str, int, list[str]]:
    """The bundle, the lemma's homograph number, and the features that were not known."""
    features, number = _NUMBERED.findall(written)[0]
    bundle = inflection(features, keep_unknown=True) if re.search("[A-Z;]", features) else ""
    if not _OWN_FEATURE.sub("", bundle).strip(";/+") and OWN not in features:
        raise Problem(MALFORMED, f"{quoted(written)} has no UniMorph feature; give a bundle such as N;PL")
    return bundle, int(number or 1), [own for own in _OWN_FEATURE.findall(bundle) if own not in features]
