"""Which languages have a spelling, and which has an id, so that neither question needs every language compiled."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from lexicode import _native
from lexicode.dictionaries.compiling import COMPILING_THREADS, hashes, spelling_rules
from lexicode.dictionaries.volume import speller
from lexicode.formats import dictionary as layout
from lexicode.formats.dictionary import RECORDS, Part
from lexicode.formats.extension import MAX_ZIPF
from lexicode.formats.records import KINDS, Form, Unit
from lexicode.formats.release import Release
from lexicode.support.arrays import Numbers, opens_run, records
from lexicode.support.texts import Texts
from lexicode.words.listing import WORD_KINDS

# A key is a spelling's hash, above its language's number, above its highest band there.
_BAND_BITS, _HASH_SHIFT = 7, 20


def spelling_index(release: Release, table: type[Unit | Form], tags: Sequence[str], alphabet: Part) -> Part:
    """Of the headwords, or of the forms, which are three times as many.

    A text is sought without the marks that any of the languages may leave out, and with no other rule.
    """
    rules = [spelling_rules(release, tag, alphabet) for tag in tags]
    marks = "".join(sorted({mark for each in rules for mark in each["dropped"] if mark != " "}))
    common = {"turkic": False, "dropped": marks, "replaced": {}}

    def keys_of(number: int) -> Numbers:
        columns = release.arrays(table, tags[number])
        words = np.isin(columns["kind"].places_in(KINDS), WORD_KINDS) if table is Unit else slice(None)
        texts, bands = columns["text"][words], columns["zipf"][words].clip(0, MAX_ZIPF)
        rest = (number << _BAND_BITS | bands).astype(np.uint64)
        own = rules[number]
        spellers = [common, own] if own["turkic"] or own["replaced"] or " " in own["dropped"] else [common]
        keys = np.sort(np.concatenate([_keys(speller(alphabet, each), texts) | rest for each in spellers]))[::-1]
        return np.asarray(keys[opens_run(keys >> np.uint64(_BAND_BITS))])

    with ThreadPoolExecutor(COMPILING_THREADS) as pool:
        found = np.concatenate([np.empty(0, np.uint64), *pool.map(keys_of, range(len(tags)))])
    found.sort()
    return layout.finished(common | {"languages": list(tags)}, keys=found)


def _keys(keys: _native.Speller, texts: Texts) -> Numbers:
    hashed, shift = hashes(keys, texts), np.uint64(_HASH_SHIFT)
    return np.asarray((hashed["bucket"].astype(np.uint64) << np.uint64(32) | hashed["bare"]) >> shift << shift)


def bands(indexes: Sequence[Part], words: Sequence[str], alphabet: Part) -> dict[str, list[int]]:
    """For each language that has some of the words, accents aside: each word's highest band there, or -1.

    The indexes are of the same languages.
    """
    about = layout.about(indexes[0])
    sought = _keys(speller(alphabet, about), Texts.of(words))
    found: dict[str, list[int]] = {}
    for keys in (index["keys"][:-1] for index in indexes):
        starts, stops = keys.searchsorted(sought), keys.searchsorted(sought | np.uint64((1 << _HASH_SHIFT) - 1))
        for place, (start, stop) in enumerate(zip(starts, stops, strict=True)):
            for key in keys[start:stop].tolist():
                number, band = divmod(key % (1 << _HASH_SHIFT), 1 << _BAND_BITS)
                own = found.setdefault(about["languages"][number], [-1] * len(words))
                own[place] = max(own[place], band)
    return dict(sorted(found.items()))


def id_index(release: Release, tags: Sequence[str]) -> Part:
    """The first id of each run of ids that one language has."""
    ids = [release.arrays(Unit, tag)["id"] for tag in tags]
    languages = np.repeat(np.arange(len(tags)), [len(own) for own in ids])
    order = np.argsort(every := np.concatenate(ids))
    firsts = order[opens_run(languages[order])]
    return layout.finished(
        {}, runs=records(RECORDS["runs"], len(firsts), first=every[firsts], language=languages[firsts])
    )
