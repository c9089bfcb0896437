"""The inflection of a form: a UniMorph bundle in canonical order, an ending rewrite, or BOUND."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

from lexicode.formats.records import BOUND, Feature
from lexicode_registry.catalogue.inventory import INVENTORY, UD_FEATURES, UD_IGNORED, UD_PARTS_OF_SPEECH
from lexicode_registry.catalogue.problems import Problem, quoted
from lexicode_registry.catalogue.spelling import MAX_SPELLING, composed, exact

__all__ = ["INVENTORY", "Inventory", "from_ud", "inflection", "is_bundle", "rewrite"]

MAX_INFLECTION = 2 * MAX_SPELLING + 2

_REWRITE = re.compile(r"-[^+]*\+.*")
# A layer holds the features of one argument, `ACC(1,SG)`, and may hold one further layer.
_LAYER = re.compile(r"([^();,\s]+)\(((?:[^()]|\([^()]*\))*)\)")
_POSSESSOR_LAYER = re.compile(r"PSS\(([1-5])(?:[,;]([SDP])[GUL])?(?:[,;]([MFIE])(?:ASC|EM|NCL|XCL))?\)")
_POSSESSOR = {"Sing": "S", "Dual": "D", "Plur": "P"}


def is_bundle(value: str) -> bool:
    return value not in ("", BOUND) and not value.startswith("-")


def rewrite(lemma: str, form: str) -> str:
    """What to strip from a lemma and what to append to give the form; empty if they are the same."""
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(lemma, form, strict=False)))
    return "" if lemma == form else f"-{lemma[shared:]}+{form[shared:]}"


def _ud_tags(features: Iterable[str]) -> list[str]:
    named = {name: value for name, _, value in (feature.partition("=") for feature in features)}
    person, number = named.pop("Person[psor]", ""), named.pop("Number[psor]", "")
    tags = [f"PSS{person}{_POSSESSOR.get(number, '')}"] if person else []
    for name, values in named.items():
        if name not in UD_IGNORED:
            try:
                choices = [UD_FEATURES[name][value] for value in values.split(",")]
            except KeyError:
                message = f"{quoted(f'{name}={values}')} has no UniMorph counterpart; correct or remove it"
                raise Problem("unknown-feature", message) from None
            tags += "/".join(filter(None, choices)).split(";")
    return tags


class Inventory:
    """The features that one registry knows."""

    def __init__(self, features: Iterable[Feature]) -> None:
        self.features = {feature.tag: feature for feature in features}
        self.inflection = lru_cache(maxsize=1 << 16)(self._inflection)

    def declare(self, feature: Feature) -> None:
        self.features.setdefault(feature.tag, feature)

    def _inflection(self, written: str) -> str:
        if _REWRITE.fullmatch(exact(written, MAX_INFLECTION)):
            return composed(written)
        if written.strip() in ("", BOUND):
            return written.strip()
        tags = self._tags(_POSSESSOR_LAYER.sub(r"PSS\1\2\3", written))
        if any(tag.startswith("V.") for tag in tags) and not any(self._is(tag, "part of speech") for tag in tags):
            tags.add("V")
        layers = [layer for layer in map(_LAYER.fullmatch, tags) if layer]
        # One layer says no more than flat features do: V;NOM(3,SG) is V;3;SG, and N;ACC(PL) is N;ACC;PL.
        if len(layers) == 1 and self._is(layers[0][1], "case") and ("V" not in tags or layers[0][1] == "NOM"):
            tags = tags - {layers[0][0]} | self._tags(layers[0][2]) | (set() if "V" in tags else {layers[0][1]})
        return ";".join(sorted(tags, key=self._order))

    def _tags(self, written: str) -> set[str]:
        layers = {
            f"{self._tag(head)}({','.join(sorted(self._tags(inner), key=self._order))})"
            for head, inner in _LAYER.findall(written)
        }
        items = re.findall(r"[^;|\s]+", _LAYER.sub(";", written))
        flat = [tag for item in items if "=" not in item for tag in item.split(",")]
        return layers | {self._tag(tag) for tag in flat + _ud_tags(item for item in items if "=" in item) if tag}

    def _tag(self, written: str) -> str:
        """One feature, several that hold together (`IN+ESS`), or a choice (`ACC/DAT`)."""
        for separator in "/+":
            if separator in written:
                return separator.join(sorted(set(map(self._tag, written.split(separator))), key=self._order))
        feature = self.features.get(written.strip("{}").upper())
        if feature is None:
            raise Problem("unknown-feature", f"{quoted(written)} is not a UniMorph feature; correct or remove it")
        return feature.alias_of or feature.tag

    def _order(self, tag: str) -> tuple[int, str]:
        return self.features[re.split(r"[/+(]", tag)[0]].position, tag

    def _is(self, tag: str, category: str) -> bool:
        return tag in self.features and self.features[tag].category == category


_STANDARD = Inventory(INVENTORY)


def inflection(written: str) -> str:
    """The canonical spelling of an inflection whose features are UniMorph's or UD's, in any order or letter case."""
    return _STANDARD.inflection(written)


def from_ud(part_of_speech: str, features: str) -> str:
    """The bundle for a token's UPOS and FEATS."""
    if part_of_speech not in UD_PARTS_OF_SPEECH:
        raise Problem("unknown-feature", f"{quoted(part_of_speech)} is not a UD part of speech; correct it")
    return inflection(f"{UD_PARTS_OF_SPEECH[part_of_speech]};{'' if features == '_' else features}")
