"""Where in a text each form may stand, and what it costs as a piece of a chunk."""

import numpy as np

from lexicode.compiler.characters import UNSPACED
from lexicode.compiler.lexicon import Lexicon
from lexicode.compiler.savings import serves_as_piece
from lexicode.formats.extension import MAX_ZIPF
from lexicode.formats.profile import Profile
from lexicode.formats.records import BOUND
from lexicode.formats.sections import CLAIMS, CONTINUES, NEUTRAL, STARTS, WORD
from lexicode.support.arrays import Numbers, Records
from lexicode.support.texts import ABSENT
from lexicode.words.listing import MORPHEME

# A piece costs a token, and a little more the rarer it is. Morphemes, and the roots that they join, win a tie in
# tokens; where the profile splits words, any other piece costs as much as two of them.
_TOKEN_COST = 1024
_OTHER_PIECE_COST = {"words": MAX_ZIPF, "morphemes": _TOKEN_COST + 2 * MAX_ZIPF}
CLUSTER_COST = 2 * _TOKEN_COST
_ANYWHERE = STARTS | CONTINUES


class Roles:
    def __init__(self, lexicon: Lexicon, profile: Profile) -> None:
        self._lexicon, self._other_cost = lexicon, _OTHER_PIECE_COST[profile.split]
        self.bare_cost = _TOKEN_COST + MAX_ZIPF + self._other_cost + 1
        owners = np.unique(lexicon.spellings["unit"][lexicon.stems])
        morphemes = owners[lexicon.units["kind"][owners] == MORPHEME]
        self._suffixes = morphemes[[text.startswith("-") for text in lexicon.headwords(morphemes).strings()]]
        self._analysed = np.isin(range(len(lexicon.languages.tags)), lexicon.units["language"][morphemes])

    def of(self, spellings: Records) -> Numbers:
        units, neutral = spellings["unit"], spellings["language"] == NEUTRAL
        first_that_holds = [
            (np.isin(units, self._suffixes), CONTINUES),
            (self._lexicon.units["kind"][units] == MORPHEME, _ANYWHERE),
            (spellings["inflection"] == self._lexicon.inflections.get(BOUND, ABSENT), 0),
            (spellings["shape"]["marks"] & UNSPACED > 0, np.where(neutral, _ANYWHERE, _ANYWHERE | CLAIMS)),
            (neutral | serves_as_piece(spellings), WORD | _ANYWHERE),
        ]
        conditions, roles = zip(*first_that_holds, strict=True)
        return np.asarray(np.select(conditions, roles, WORD))

    def costs(self, spellings: Records, roles: Numbers) -> Numbers:
        # Digit groups cost alike, so that a number is always cut from the left.
        is_number = spellings["shape"]["digits"] == spellings["shape"]["length"]
        rarity = np.where(is_number, 0, MAX_ZIPF - spellings["band"].astype(np.int32))
        preferred = self._analysed[spellings["language"]] | (roles & CLAIMS > 0)
        return np.where(roles & _ANYWHERE, _TOKEN_COST + rarity + np.where(preferred, 0, self._other_cost), 0)
