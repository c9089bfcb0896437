"""Which reading of a spelling comes first."""

from math import log10
from typing import TypeVar

from lexicode.formats.records import CODE, NO_LANGUAGE
from lexicode.words.tags import speakers

Number = TypeVar("Number")  # an integer, or an array of them

# No one has checked a provisional word, and a short word list makes its words look commoner than they are.
_STATUS_BANDS = {"active": 0, "provisional": -5, "deprecated": -1000}
# A tenth of a word's uses are typed in another way than it is listed.
_VARIANT_BANDS = -10


def precedence(rank: Number, rarity: Number, is_form: Number, unit_id: Number) -> tuple[Number, ...]:
    """The sort key among one language's readings of a spelling, where `rarity` is the negated band.

    Every table's digest depends on it. Readings that are listed in the text's own case then move to the front.
    """
    return rank, rarity, is_form, unit_id


def likelihood(language: str, band: int, status: str = "active", as_listed: bool = True) -> float:
    """How many people would mean this reading, in bands. Among languages, the highest comes first.

    `bus` is commoner in Lithuanian than in English, but far more people write English.

    Examples:
        >>> likelihood("en", 48) > likelihood("lt", 62)
        True
    """
    people = 1 if language in (NO_LANGUAGE, CODE) else speakers(language)
    return band + 10 * log10(people) + _STATUS_BANDS[status] + _VARIANT_BANDS * (not as_listed)
