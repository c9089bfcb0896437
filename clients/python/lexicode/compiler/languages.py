"""Which languages a table has, and how much each counts."""

import numpy as np

from lexicode.compiler.rules import RULES, Shares
from lexicode.errors import InputError, ProfileError
from lexicode.formats.extension import Extension
from lexicode.formats.profile import Profile
from lexicode.formats.records import CODE, NO_LANGUAGE, Form, Language, Unit
from lexicode.formats.release import Release, member_name
from lexicode.words.tags import resolve_language

MAX_LANGUAGES = 250
ONE = 64  # weights are in 64ths

# `und` stands for all the languages that the release lacks, and `zxx` for program code.
_NAMED_LANGUAGES = {NO_LANGUAGE: 1 / 32, CODE: 1 / 8}
# Frequency bands added to the first languages' readings, and to code's, when nothing else decides a homograph.
_PREFERENCE = (16, 13, 12, 11)
_OTHERS_PREFERENCE, _CODE_PREFERENCE = 10, 0
_BEGUN = 10_000
# A fitted corpus counts this many times as much as all of the release's languages together.
_FITTED_FACTOR = 16


class Languages:
    """`tags[0]` is `und` and the last is `zxx`; the rest are in the profile's order."""

    def __init__(self, release: Release, profile: Profile, extension: Extension, encoder: int | None = None) -> None:
        described = {language.tag: language for language in release.read(Language)}
        special = (NO_LANGUAGE, CODE)
        held = [tag for tag in release.folders if member_name(Unit, tag) in release.members and tag not in special]
        own = sorted({word.language for word in extension.words} - {*held, *special})

        def canonical(tag: str) -> str:
            try:
                return resolve_language(tag, (*held, *own, *special), f"release {release.version}")
            except InputError as error:
                raise ProfileError(str(error)) from None

        if profile.languages is None:
            named = [*sorted(held, key=lambda tag: (tag != "en", tag)), *own]
        else:
            named = [tag for tag in dict.fromkeys([*map(canonical, profile.languages), *own]) if tag not in special]
        if len(named) > MAX_LANGUAGES:
            raise ProfileError(
                f"a table holds at most {MAX_LANGUAGES} languages, not {len(named)}; name them in `languages`"
            )
        self.tags = [NO_LANGUAGE, *named, CODE]
        self.code = len(self.tags) - 1
        self.turkic = [tag in described and described[tag].casing == "turkic" for tag in self.tags]

        shares = RULES[encoder or release.encoder].shares
        weights = dict.fromkeys(named, 1.0) | (
            _NAMED_LANGUAGES if profile.languages else _of_all(release, held, shares)
        )
        self.boosts = [1] * len(self.tags)
        if profile.languages is None and named and named[0] not in map(canonical, profile.weights):
            weights[named[0]] = self.boosts[1] = shares.first
        for tag, weight in profile.weights.items():
            if canonical(tag) not in weights:
                raise ProfileError(
                    f"{tag!r} has a weight but is not among the languages; add it there, or drop the weight"
                )
            weights[canonical(tag)] = weight
        self.weights = [int(weights[tag] * ONE) for tag in self.tags]
        self.own_weight = min(sum(self.weights) * _FITTED_FACTOR, 1000 * ONE) if extension.pieces else ONE
        preferences = (_PREFERENCE + (_OTHERS_PREFERENCE,) * len(named))[: len(named)]
        self.preference = np.array([0, *preferences, _CODE_PREFERENCE])


def _of_all(release: Release, held: list[str], shares: Shares) -> dict[str, float]:
    others = [tag for tag in held if tag not in shares.leading]
    und = shares.und + shares.und_for_each_other * len(others)
    begun = [tag for tag in others if release.count(Unit, tag) + release.count(Form, tag) < _BEGUN]
    weights = dict.fromkeys(others, shares.others) | dict.fromkeys(begun, shares.begun)
    return weights | {NO_LANGUAGE: und, CODE: shares.code}
