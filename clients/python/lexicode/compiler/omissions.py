"""The forms that should have been tokens, as their unit was accepted or asked for, and could not be."""

from typing import Any

import numpy as np

from lexicode.compiler.lexicon import Lexicon
from lexicode.compiler.savings import can_match
from lexicode.compiler.selection import Selection
from lexicode.formats.profile import Profile
from lexicode.support.arrays import Numbers
from lexicode.support.texts import ABSENT

_MAX_LISTED = 100


def omissions(lexicon: Lexicon, selection: Selection, profile: Profile) -> dict[str, Any]:
    """For a table's metadata: their `count`, and the first of them as [form, headword, language, cause]."""
    whole, spellings = selection.whole_units, lexicon.spellings
    words = np.concatenate([own[whole[spellings["unit"][own]]] for own in lexicon.words[:-1]])
    given = selection.spellings[whole[spellings["unit"][selection.spellings]]]
    lost = words[np.isin(words, [*given, *selection.splits], invert=True)]
    has_row = np.isin(spellings["unit"][lost], spellings["unit"][given]) & (profile.share != "surface")
    causes = np.where(can_match(lexicon, lost, profile.digits), np.where(has_row, "cell", "room"), "shape").tolist()
    aside = lexicon.set_aside.items[whole[lexicon.set_aside.items["unit"]]]
    causes += np.where(aside["winner"] == ABSENT, "shape", "outranked").tolist()

    units: Numbers = np.concatenate([spellings["unit"][lost], aside["unit"]])[:_MAX_LISTED]
    texts = (lexicon.texts(lost[:_MAX_LISTED]) + lexicon.spelled(aside[:_MAX_LISTED])).strings()
    tags = [lexicon.languages.tags[language] for language in lexicon.units["language"][units]]
    listed = zip(texts, lexicon.headwords(units).strings(), tags, causes, strict=False)
    return {"count": len(causes), "first": [*map(list, listed)]}
