"""All that differs between the encoder versions' tables."""

from typing import NamedTuple

from lexicode.compiler.characters import BROKEN_IN_1, BROKEN_IN_2
from lexicode.formats.sections import LISTED_CELL_BITS


class Shares(NamedTuple):
    """What each language weighs in a table of all languages, unless the profile says otherwise."""

    first: int  # for its words, as a model reads it most; its phrases weigh 1
    leading: tuple[str, ...]  # these weigh 1
    others: float
    begun: float  # in place of `others`, for a language that has under 10,000 spellings so far
    und: float  # for all the languages that the release lacks
    und_for_each_other: float  # since its pieces are also what the others need for their rarer words
    code: float


class CompileRules(NamedTuple):
    encoder: int
    # `Waren` and `waren` each keep a reading, where otherwise one would serve both.
    cased_readings: bool
    # A form with no frequency takes a share of its lemma's.
    shared_frequency: bool
    # A unit that was accepted, is a mirror's own or is asked for by name brings all its forms.
    whole_units: bool
    # Indentation, underscores and line ends are modifiers, so no other form holds them.
    margins: bool
    # The encoder chooses a line's languages together, from bands and from words that have no row of their own.
    language_path: bool
    # `z. B.` is one token, and `no.` is none where `no` is the commoner word.
    abbreviations: bool
    # A form is also listed as people type it, as `Strasse` for `Straße`.
    respellings: bool
    # The mark of a text that the encoder cannot match.
    broken: int
    max_inflections: int
    # The bits of a variant, an inflection and a language. With None, a table that needs too many is refused.
    cell_bits: int | None
    # For each word past the first of a run that is merely frequent, in 512ths of a token.
    frequent_run_saving: int
    shares: Shares


# Those of release 1.0.0. Their models should lose little by moving to a table with ten times as many languages.
_FIRST_TWENTY = tuple("ar de en es fi fr hi id it ja ko pl pt ru si ta th tr vi zh".split())  # noqa: SIM905

RULES = {
    1: CompileRules(
        encoder=1,
        cased_readings=False,
        shared_frequency=False,
        whole_units=False,
        margins=False,
        language_path=False,
        abbreviations=False,
        respellings=False,
        broken=BROKEN_IN_1,
        max_inflections=4096,
        cell_bits=None,
        frequent_run_saving=8,
        shares=Shares(first=8, leading=(), others=1, begun=1, und=1.5, und_for_each_other=0, code=1),
    ),
    2: CompileRules(
        encoder=2,
        cased_readings=True,
        shared_frequency=True,
        whole_units=True,
        margins=True,
        language_path=True,
        abbreviations=True,
        respellings=True,
        broken=BROKEN_IN_2,
        max_inflections=8192,
        cell_bits=LISTED_CELL_BITS,
        frequent_run_saving=8,
        shares=Shares(
            first=8, leading=_FIRST_TWENTY, others=6 / 64, begun=3 / 64, und=1, und_for_each_other=1 / 64, code=1
        ),
    ),
}
