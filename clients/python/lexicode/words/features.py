"""The inflection of a form: a UniMorph bundle in canonical order, an ending rewrite, or BOUND.

A feature that UniMorph lacks is marked as a language's own, `LGSPEC_MUTATION_SM`, and needs no declaration. Importers
add that mark. What a person types must have it, so that a slip such as `N;PLL` is refused.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, product, takewhile

from lexicode.formats.records import BOUND, Feature
from lexicode.words.inventory import INVENTORY, UD_ARGUMENTS, UD_FEATURES, UD_IGNORED, UD_PARTS_OF_SPEECH
from lexicode.words.problems import Problem, quoted

__all__ = [
    "INVENTORY",
    "Inventory",
    "bundles",
    "cells",
    "fills",
    "from_ud",
    "inflection",
    "is_bundle",
    "own_feature",
    "rewrite",
    "to_ud",
]

MAX_INFLECTION = 402  # a rewrite of one spelling of the registry's greatest length into another
MAX_BUNDLES = 64
OWN = "LGSPEC_"

_REWRITE = re.compile(r"-[^+]*\+.*")
# A layer holds the features of one argument, `ACC(1,SG)`, and may hold one further layer.
_LAYER = re.compile(r"([^();,\s]+)\(((?:[^()]|\([^()]*\))*)\)")
_POSSESSOR_LAYER = re.compile(r"PSS\(([1-5])(?:[,;]([SDP])[GUL])?(?:[,;]([MFIE])(?:ASC|EM|NCL|XCL))?\)")
_POSSESSOR = {"Sing": "S", "Dual": "D", "Plur": "P"}
_OWN_FEATURE = re.compile(rf"{OWN}\w[\w.-]*")
_UD_LAYER = re.compile(r"(\w+)\[(\w+)\]")
# A cell has one feature of each of these. Where a source lists two, the form fills two cells.
_EXCLUSIVE = ("person", "number", "gender", "case", "mood", "tense", "voice", "definiteness")


def is_bundle(value: str) -> bool:
    return value not in ("", BOUND) and not value.startswith("-")


def cells(bundle: str) -> list[str]:
    """The cells that a bundle names: one, unless it has a choice.

    Examples:
        >>> cells("N;NOM/ACC;PL")
        ['N;NOM;PL', 'N;ACC;PL']
    """
    if not is_bundle(bundle):
        return [bundle]
    choices = ([tag] if "(" in tag else tag.split("/") for tag in bundle.split(";"))
    return [";".join(cell) for cell in islice(product(*choices), MAX_BUNDLES)]


def fills(bundle: str, wanted: str) -> bool:
    """Whether a form with this bundle has all the wanted features, both being canonical.

    Examples:
        >>> fills("N;NOM/ACC;PL", "ACC;PL"), fills("N;PL", "DAT;PL")
        (True, False)
    """
    return is_bundle(bundle) and any(
        set(own.split(";")) >= set(sought.split(";")) for own in cells(bundle) for sought in cells(wanted)
    )


def rewrite(lemma: str, form: str) -> str:
    """What to strip from a lemma and what to append to give the form; empty if they are the same."""
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(lemma, form, strict=False)))
    return "" if lemma == form else f"-{lemma[shared:]}+{form[shared:]}"


def own_feature(name: str) -> str:
    """The tag of a feature that UniMorph lacks: `LGSPEC_MUTATION_SM` for `Mutation=SM`."""
    return OWN + "_".join(re.findall(r"\w[\w.-]*", name.upper().removeprefix(OWN)))


class Inventory:
    """The features that one registry knows. With `keeps_unknown`, any other is taken for a language's own."""

    def __init__(self, features: Iterable[Feature], keeps_unknown: bool = False) -> None:
        self.keeps_unknown = keeps_unknown
        self.features = {feature.tag: feature for feature in features}
        self.inflection = lru_cache(maxsize=1 << 16)(self._inflection)

    def declare(self, feature: Feature) -> None:
        self.features.setdefault(feature.tag, feature)

    def _inflection(self, written: str) -> str:
        if len(written) > MAX_INFLECTION:
            raise Problem("too-long", f"{quoted(written)} is longer than {MAX_INFLECTION} characters; shorten it")
        if re.search("[\0\ud800-\udfff]", written):
            raise Problem("bad-character", f"{quoted(written)} holds NUL, or bytes that are not text; remove them")
        if _REWRITE.fullmatch(written):
            return unicodedata.normalize("NFC", written)
        if written.strip() in ("", BOUND):
            return written.strip()
        tags = self._tags(_POSSESSOR_LAYER.sub(r"PSS\1\2\3", written))
        if any(tag.startswith("V.") for tag in tags) and not any(self._is(tag, "part of speech") for tag in tags):
            tags.add("V")
        return ";".join(sorted(self._flattened(tags), key=self._order))

    def _flattened(self, tags: set[str]) -> set[str]:
        """One layer may say no more than flat features do: V;NOM(3,SG) is V;3;SG, and N;ACC(PL) is N;ACC;PL.

        It stays where the word has such features of its own, as in N;PL;NOM(2,SG), which is not N;SG;NOM(2,PL).
        """
        layers = [layer for layer in map(_LAYER.fullmatch, tags) if layer]
        if len(layers) != 1 or not self._is(layers[0][1], "case") or ("V" in tags and layers[0][1] != "NOM"):
            return tags
        outer, inner = tags - {layers[0][0]}, self._tags(layers[0][2]) | (set() if "V" in tags else {layers[0][1]})
        return tags if {*map(self.category, outer)} & {*map(self.category, inner)} - {""} else outer | inner

    def _tags(self, written: str) -> set[str]:
        layers = {
            f"{self._tag(head)}({','.join(sorted(self._tags(inner), key=self._order))})"
            for head, inner in _LAYER.findall(written)
        }
        items = re.findall(r"[^;|\s]+", _LAYER.sub(";", written))
        flat = [tag for item in items if "=" not in item for tag in item.split(",")]
        return layers | {self._tag(tag) for tag in flat + self._ud_tags(item for item in items if "=" in item) if tag}

    def _ud_tags(self, features: Iterable[str]) -> list[str]:
        named = {name: value for name, _, value in (feature.partition("=") for feature in features)}
        tags, arguments = [], defaultdict[str, list[str]](list)
        if named.get("Person[psor]") in ("1", "2", "3", "4") and named.get("Number[psor]", "Sing") in _POSSESSOR:
            tags.append(f"PSS{named.pop('Person[psor]')}{_POSSESSOR.get(named.pop('Number[psor]', ''), '')}")
        for name, values in named.items():
            layered = _UD_LAYER.fullmatch(name)
            if layered and layered[2] in UD_ARGUMENTS:
                arguments[UD_ARGUMENTS[layered[2]]].append(self._ud_tag(layered[1], values))
            elif name not in UD_IGNORED:
                tags += self._ud_tag(name, values).split(";")
        return tags + [tag for case, inner in arguments.items() for tag in self._tags(f"{case}({','.join(inner)})")]

    def _ud_tag(self, name: str, values: str) -> str:
        known = UD_FEATURES.get(name, {})
        if not self.keeps_unknown and not set(values.split(",")) <= known.keys():
            raise self._unknown(f"{name}={values}")
        return "/".join(filter(None, (known.get(value, own_feature(f"{name}={value}")) for value in values.split(","))))

    def _tag(self, written: str) -> str:
        """One feature, several that hold together (`IN+ESS`), or a choice (`ACC/DAT`)."""
        if _LAYER.fullmatch(written):
            return written
        for separator in "/+":
            if separator in written:
                return separator.join(sorted(set(map(self._tag, written.split(separator))), key=self._order))
        name = written.strip("{}").upper()
        if feature := self.features.get(name):
            return feature.alias_of or feature.tag
        own = own_feature(name) if self.keeps_unknown and not {"(", ")"} & set(name) else name
        if not _OWN_FEATURE.fullmatch(own):
            raise self._unknown(written)
        return own

    def _unknown(self, written: str) -> Problem:
        own = f", or write {own_feature(written)} if it is the language's own" if own_feature(written) != OWN else ""
        return Problem("unknown-feature", f"{quoted(written)} is not a UniMorph feature; correct it{own}")

    def _feature(self, tag: str) -> Feature | None:
        """The first that a choice, a sum or a layer names. None for a language's own."""
        return self.features.get(re.split(r"[/+(]", tag)[0])

    def _order(self, tag: str) -> tuple[bool, int, str]:
        feature = self._feature(tag)
        return feature is None, feature.position if feature else 0, tag

    def category(self, tag: str) -> str:
        feature = self._feature(tag)
        return feature.category if feature else ""

    def _is(self, tag: str, category: str) -> bool:
        return tag in self.features and self.features[tag].category == category


_STANDARD = Inventory(INVENTORY)
_OPEN = Inventory(INVENTORY, keeps_unknown=True)


def inflection(written: str, *, keep_unknown: bool = False) -> str:
    """The canonical spelling of an inflection whose features are UniMorph's or UD's, in any order or letter case."""
    return (_OPEN if keep_unknown else _STANDARD).inflection(written)


def from_ud(part_of_speech: str, features: str) -> str:
    """The bundle for a token's UPOS and FEATS."""
    if part_of_speech not in UD_PARTS_OF_SPEECH:
        raise Problem("unknown-feature", f"{quoted(part_of_speech)} is not a UD part of speech; correct it")
    return _OPEN.inflection(f"{UD_PARTS_OF_SPEECH[part_of_speech]};{'' if features == '_' else features}")


@lru_cache(maxsize=1 << 14)
def to_ud(bundle: str) -> tuple[str, str]:
    """The UPOS and the FEATS that a bundle surely has. What Universal Dependencies names otherwise is left out.

    Examples:
        >>> to_ud("N;NOM/ACC;PL")
        ('NOUN', 'Case=Acc,Nom|Number=Plur')
    """
    tags = {tag for cell in cells(bundle) for tag in cell.split(";") if tag}
    part_of_speech = next((name for name, tag in UD_PARTS_OF_SPEECH.items() if tag and tag in tags), "")
    features = []
    for name, values in sorted(UD_FEATURES.items()):
        first_names = {tag: value for value, tag in reversed(values.items()) if tag in tags}
        if first_names and name != "PartForm":  # which only says the tense again
            features.append(f"{name}={','.join(sorted(first_names.values()))}")
    return part_of_speech, "|".join(features)


def bundles(terms: Iterable[str]) -> list[str]:
    """The cells that a list of features names: one, or with `1`, `3` and `SG` two, since no form is of two persons.

    A term may be several features that go together, such as `PST;IPFV`.
    """
    choices: dict[str, list[str]] = {}
    for term in dict.fromkeys(filter(None, terms)):
        first = term.partition(";")[0]
        # Clusivity and obviation are listed with the persons, but go with one.
        category = "" if first in ("INCL", "EXCL", "PRX", "OBV") else _STANDARD.category(first)
        alike = choices.setdefault(category if category in _EXCLUSIVE else term, [])
        # `PST` beside `PST;IPFV` is one tense, said twice.
        same = [place for place, other in enumerate(alike) if other.partition(";")[0] == first]
        if same and category in ("tense", "mood"):
            alike[same[0]] += f";{term}"
        else:
            alike.append(term)
    combinations = islice(product(*choices.values()), MAX_BUNDLES)
    return list(dict.fromkeys(inflection(";".join(cell)) for cell in combinations))
