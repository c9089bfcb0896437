"""Which languages have a spelling, and which has an id, so that neither question needs every language compiled."""

from collections.abc import Sequence

import numpy as np

from lexicode import _native
from lexicode.dictionaries.compiling import hashes, spelling_rules
from lexicode.dictionaries.volume import speller
from lexicode.formats import dictionary as layout
from lexicode.formats.dictionary import RECORDS, Part
from lexicode.formats.records import Unit
from lexicode.formats.release import Release
from lexicode.support.arrays import Numbers, opens_run, records
from lexicode.support.texts import Texts
from lexicode.words.listing import Listing

# A key is a spelling's hash, above its language's number, above its highest band there.
_BAND_BITS, _HASH_SHIFT = 7, 20


def spelling_index(release: Release, tags: Sequence[str], alphabet: Part) -> Part:
    """A text is sought without the marks that any of the languages may leave out, and with no other rule."""
    rules = [spelling_rules(release, tag, alphabet) for tag in tags]
    marks = "".join(sorted({mark for each in rules for mark in each["dropped"] if mark != " "}))
    common = {"turkic": False, "dropped": marks, "replaced": {}}
    found = [np.empty(0, np.uint64)]
    for number, (tag, own) in enumerate(zip(tags, rules, strict=True)):
        listing = Listing(release, tag)
        words = np.flatnonzero(listing.free)
        texts, rest = listing.texts[words], (number << _BAND_BITS | listing.bands[words]).astype(np.uint64)
        keys = np.sort(np.concatenate([_keys(speller(alphabet, each), texts) | rest for each in (common, own)]))[::-1]
        found.append(keys[opens_run(keys >> np.uint64(_BAND_BITS))])
    return layout.finished(common | {"languages": list(tags)}, keys=np.sort(np.concatenate(found)))


def _keys(keys: _native.Speller, texts: Texts) -> Numbers:
    hashed, shift = hashes(keys, texts), np.uint64(_HASH_SHIFT)
    return np.asarray((hashed["bucket"].astype(np.uint64) << np.uint64(32) | hashed["bare"]) >> shift << shift)


def bands(index: Part, words: Sequence[str], alphabet: Part) -> dict[str, list[int]]:
    """For each language that has some of the words, accents aside: each word's band there, or -1."""
    about, keys = layout.about(index), index["keys"][:-1]
    sought = _keys(speller(alphabet, about), Texts.of(words))
    starts, stops = keys.searchsorted(sought), keys.searchsorted(sought | np.uint64((1 << _HASH_SHIFT) - 1))
    found: dict[str, list[int]] = {}
    for place, (start, stop) in enumerate(zip(starts, stops, strict=True)):
        for key in keys[start:stop].tolist():
            number, band = divmod(key % (1 << _HASH_SHIFT), 1 << _BAND_BITS)
            found.setdefault(about["languages"][number], [-1] * len(words))[place] = band
    return found


def id_index(release: Release, tags: Sequence[str]) -> Part:
    """The first id of each run of ids that one language has."""
    ids = [release.arrays(Unit, tag)["id"] for tag in tags]
    languages = np.repeat(np.arange(len(tags)), [len(own) for own in ids])
    order = np.argsort(every := np.concatenate(ids))
    firsts = order[opens_run(languages[order])]
    return layout.finished(
        {}, runs=records(RECORDS["runs"], len(firsts), first=every[firsts], language=languages[firsts])
    )
