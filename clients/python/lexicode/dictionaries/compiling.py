"""From a release to the parts of a dictionary. What is done here decides terms, so it is part of the format."""

import os
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from lexicode import _native
from lexicode.dictionaries.volume import speller, word_reader
from lexicode.formats import dictionary as layout
from lexicode.formats.dictionary import RECORDS, RELATIONS, Part
from lexicode.formats.records import (
    GUESS,
    Characters,
    Identifier,
    Language,
    Link,
    Mapping,
    Note,
    Respelling,
    Source,
    Unit,
)
from lexicode.formats.release import Release
from lexicode.support.arrays import Numbers, Places, Records, records
from lexicode.support.texts import ABSENT, Texts
from lexicode.words.casing import Casing
from lexicode.words.features import is_bundle
from lexicode.words.listing import DEPRECATED, MORPHEME, Listing, line_of_descent
from lexicode.words.variants import UNSPACED_SCRIPTS, Variants, writing

# Where many languages are read at once. Each thread holds one, so this bounds the memory.
COMPILING_THREADS = min(4, os.cpu_count() or 1)

# Unassigned planes and private use lie beyond, and are no letters.
_LAST_LETTER = 0x3FFFF
_CONNECTORS = "'’-‐‑.·:\"׳״་"
_SAME = {"’": "'", "‐": "-", "‑": "-", "ς": "σ", "\u00a0": " ", "\u202f": " ", "µ": "μ", "ſ": "s"}
# Ligatures, presentation forms and letters of another width stand for their plain letters.
_COMPATIBLE = ((0x132, 0x133), (0x13F, 0x140), (0x1C4, 0x1CC), (0xFB00, 0xFDF9), (0xFE70, 0xFEFC), (0xFF10, 0xFFDC))
_INVISIBLE = {0xAD, 0x34F, 0x61C, 0x200E, 0x200F, 0x2060, 0xFEFF, *range(0xFE00, 0xFE10)}
_JOINERS = [0x200C, 0x200D, 0x180E]
# A Khmer or Burmese virama stacks the next letter, and these Thai and Lao vowels are written before theirs.
_HOLDING = [0x17D2, 0x1039, *range(0xE40, 0xE45), *range(0xEC0, 0xEC5)]
# These are letters to Unicode, but no word starts with one.
_TRAILING = [0xE30, 0xE32, 0xE33, 0xE45, 0xEB0, 0xEB2, 0xEB3, 0x30FC, 0xFF70, 0xFF9E, 0xFF9F]
_MOST_BUNDLES = 0xFFFF
_MOST_TO_LEARN_FROM = 60_000
_CLITIC_SCORE = 70  # as an edit that is right seven times in ten


def alphabet(release: Release) -> Part:
    """What each character is, and what it is in a key, by the release's own version of Unicode."""
    letters, spans = np.zeros(_LAST_LETTER + 1, np.uint32), release.read(Characters)
    for span in spans:
        letters[span.first : span.last + 1] = _kind(span) | span.combining_class << layout.COMBINING_SHIFT
    for kind, points in (
        (layout.CONNECTOR, [*map(ord, _CONNECTORS)]),
        (layout.INVISIBLE, [*_INVISIBLE]),
        (layout.MARK, _JOINERS + _TRAILING),
    ):
        letters[points] = letters[points] >> 3 << 3 | kind
    letters[_HOLDING] |= layout.HOLDS_NEXT
    casing, pool = Casing.of(release), [0]
    letters[[letter for letter, lower, _ in casing.mappings if lower != letter]] |= layout.CAPITAL
    for point, folded in _foldings(release, casing).items():
        letters[point] |= len(pool) << layout.FOLDING_SHIFT
        pool += [*map(ord, folded), 0]
    firsts = [[next(run).first, script] for script, run in groupby(sorted(spans), lambda span: span.script)]
    return layout.finished({"scripts": firsts}, letters=letters, foldings=np.array(pool))


def _kind(span: Characters) -> int:
    if span.category[0] == "L" or span.category in ("Co", "Nl"):
        return layout.UNSPACED if span.script in {*UNSPACED_SCRIPTS, "Hira", "Kana"} - {"Tibt"} else layout.LETTER
    return {"M": layout.MARK}.get(span.category[0]) or {"Nd": layout.DIGIT, "Zs": layout.BLANK}.get(span.category, 0)


def _foldings(release: Release, casing: Casing) -> dict[int, str]:
    """Unicode 3.2 has all that a release leaves out of its composites, and no later Python changes it."""
    parts = {each.character: chr(each.base) + chr(each.mark) for each in release.read(Mapping) if each.base}
    compatible = {point for first, last in _COMPATIBLE for point in range(first, last + 1)}

    def folded(character: str) -> str:
        point = ord(character)
        step = parts.get(point) or unicodedata.ucd_3_2_0.normalize("NFKD" if point in compatible else "NFD", character)
        step = step if step != character else _SAME.get(character) or casing.lower(character)
        return character if step == character else "".join(map(folded, step))

    decomposing = (*range(0xA0, 0x3100), *range(0xAC00, 0xD7A4), *range(0xF900, 0x10000), *parts)
    points = sorted({*decomposing, *(letter for letter, _, _ in casing.mappings)})
    return {point: text for point in points if (text := folded(chr(point))) != chr(point) and point <= _LAST_LETTER}


def spelling_rules(release: Release, tag: str, letters: Part) -> dict[str, Any]:
    turkic = any(each.tag == tag and each.casing == "turkic" for each in release.read(Language))
    plain = speller(letters, {"turkic": turkic, "dropped": "", "replaced": {}})
    return {"turkic": turkic, **Variants.of(tag, release.read(Respelling, tag), plain.exact)._asdict()}


def hashes(keys: _native.Speller, texts: Texts) -> Records:
    found = np.empty(5 * len(texts), np.uint32)
    keys.hashes(texts, found)
    return found.view([(name, "u4") for name in ("bucket", "bare", "variant", "exact", "capitals")])


def volume(release: Release, tag: str, letters: Part, own: Sequence[Unit] = ()) -> Part:
    """One language. `own` is what a project has added to it."""
    listing, sources = Listing(release, tag, own), release.read(Source)
    names = [source.name for source in sources]
    bundles = [name for name in listing.inflection_names if is_bundle(name)][:_MOST_BUNDLES]
    cells = (Texts.of(listing.inflection_names).places_in(bundles) + 1)[listing.inflections]
    settings = spelling_rules(release, tag, letters) | {
        "tag": tag,
        "inflections": [None, *bundles],
        "sources": names,
        "guesses": [number for number, source in enumerate(sources) if source.method == GUESS],
        **{name: getattr(writing(tag), name) for name in ("mutations", "links", "syllables")},
    }
    links, by_id = _links(release, tag, names), np.argsort(listing.ids)
    numbers = np.argsort(by_id)  # of each unit in the dictionary
    notes, note_texts, settings["notes"] = _notes(release, tag, names)
    texts = (listing.texts + note_texts).packed()
    places = np.stack([texts.spans & np.uint64(0xFFFFFFFF), texts.sizes.clip(max=0xFFFF).astype(np.uint64)])
    notes["text"], notes["size"] = places[:, len(listing.texts) :]
    spelled_by = listing.sources(names).astype(np.uint16)
    keys = speller(letters, settings)
    spellings, entries, buckets = _entries(
        listing, keys, links, cells, np.isin(spelled_by, np.array(settings["guesses"]))
    )
    entries["unit"] = numbers[entries["unit"]]
    members = links[links["relation"] == RELATIONS.index("concept")]
    sections = {
        **_units_and_forms(listing, numbers, places, spelled_by, cells),
        "text": texts.pool,
        "entries": entries,
        "buckets": buckets,
        "links": links,
        "members": members[np.lexsort((members["unit"], members["position"], members["target"]))],
        "notes": notes[np.argsort(notes["unit"], kind="stable")],
    }
    part = layout.finished({}, terms=np.empty(0), **sections)
    terms = np.frombuffer(word_reader(keys, part, settings | {"edits": []}).terms_of_units(), np.uint8)
    part["entries"]["terms"][:-1] = np.append(0, np.flatnonzero(terms == ord("\n")) + 1)[entries["unit"]]
    settings["edits"] = _edits(listing, keys, part, spellings, entries)
    return part | layout.finished(settings, terms=terms)


def _units_and_forms(
    listing: Listing, numbers: Numbers, places: Numbers, sources: Numbers, cells: Numbers
) -> dict[str, Records]:
    count = len(listing.ids)
    forms = count + np.argsort(numbers[listing.owners[count:]], kind="stable")
    units = np.argsort(numbers)

    def spelled(name: str, chosen: Numbers, **fields: Numbers) -> Records:
        common = {"text": places[0, chosen], "size": places[1, chosen], "source": sources[chosen]}
        return records(RECORDS[name], len(chosen), band=listing.bands[chosen], **common, **fields)

    return {
        "units": spelled(
            "units",
            units,
            id=listing.ids[units],
            first_form=np.searchsorted(numbers[listing.owners[forms]], np.arange(count)),
            homograph=listing.homographs[units].clip(max=255),
            kind=listing.kinds[units],
            status=listing.statuses[units],
        ),
        "forms": spelled("forms", forms, inflection=cells[forms], variant=listing.variants[forms].clip(max=255)),
    }


def _entries(
    listing: Listing, keys: _native.Speller, links: Records, cells: Numbers, guesses: Numbers
) -> tuple[Numbers, Records, Records]:
    """Each reading's spelling and entry, by bucket and then in order, and the buckets."""
    affixes = (listing.kinds == MORPHEME)[listing.owners] & ~listing.retired
    spellings = np.flatnonzero((listing.of_words & ~listing.headwords_with_a_cell()) | affixes)
    inherited, successors = _inherited(listing, links)
    units = np.concatenate([listing.owners[spellings], successors])
    spellings = np.concatenate([spellings, inherited])
    hashed = hashes(keys, listing.texts[spellings])

    size = len(spellings) // 2 + 1
    buckets = (hashed["bucket"].astype(np.uint64) * np.uint64(size) >> np.uint64(32)).astype(np.int64)
    is_inherited = listing.retired[spellings]
    order = listing.in_order(spellings, buckets << 2 | is_inherited << 1 | affixes[spellings])
    # What is only inherited adds nothing to a spelling that its successor lists.
    pairs = hashed["exact"].astype(np.int64) << 31 | units
    suspects = pairs[~is_inherited & np.isin(units, successors, kind="table")]
    is_repeated = is_inherited.copy()
    is_repeated[is_inherited] = np.isin(pairs[is_inherited], suspects)
    order = order[~is_repeated[order]]
    spellings, units, hashed = spellings[order], units[order], hashed[order]
    is_headword = listing.texts[spellings].equals(listing.texts[units])
    flags = guesses[spellings] * layout.GUESS | is_headword * layout.HEADWORD | affixes[spellings] * layout.AFFIX
    entries = records(
        RECORDS["entries"],
        len(spellings),
        **{name: hashed[name] for name in ("bare", "variant", "exact")},
        unit=units,
        inflection=cells[spellings] * ~listing.retired[spellings],
        band=listing.bands[spellings],
        flags=hashed["capitals"] | flags,
    )
    starts = records(RECORDS["buckets"], size + 1, first=np.searchsorted(buckets[order], np.arange(size + 1)))
    np.bitwise_or.at(starts["present"], buckets[order], np.uint32(1) << hashed["bare"] % np.uint32(32))
    return spellings, entries, starts


def _inherited(listing: Listing, links: Records) -> tuple[Numbers, Numbers]:
    """The spellings of deprecated units, once for each successor in this language, and those successors."""
    successions = links[links["relation"] == RELATIONS.index("successor")]
    successors: dict[int, list[int]] = {}
    for unit, target in successions[["unit", "target"]].tolist():
        successors.setdefault(unit, []).append(target)
    spellings = np.flatnonzero(listing.free & listing.retired)
    retired = zip(spellings.tolist(), listing.ids[listing.owners[spellings]].tolist(), strict=True)
    pairs = np.array(
        [(spelling, heir) for spelling, unit in retired for heir in line_of_descent(unit, successors)], int
    )
    spellings, ids = pairs.reshape(-1, 2).T
    units = Places(listing.ids).find(ids)
    live = (units != ABSENT) & (listing.statuses[units] != DEPRECATED)
    return spellings[live], units[live]


def _links(release: Release, tag: str, sources: list[str]) -> Records:
    columns = release.arrays(Link, tag)
    numbered = {"relation": columns["relation"].places_in(RELATIONS), "source": columns["source"].places_in(sources)}
    links = records(RECORDS["links"], len(columns["unit"]), **columns | numbered)
    return links[np.lexsort((links["target"], links["position"], links["unit"]))]


def _notes(release: Release, tag: str, sources: list[str]) -> tuple[Records, Texts, list[str]]:
    """Notes and identifiers, their texts, and the names of their fields and schemes."""
    notes, identifiers = release.arrays(Note, tag), release.arrays(Identifier, tag)
    fields = notes["field"] + identifiers["scheme"]
    names = sorted(set(fields.strings()))
    found = records(
        RECORDS["notes"],
        len(fields),
        unit=np.concatenate([notes["unit"], identifiers["unit"]]),
        name=fields.places_in(names),
        source=(notes["source"] + identifiers["source"]).places_in(sources),
    )
    return found, notes["text"] + identifiers["value"], names


def _edits(listing: Listing, keys: _native.Speller, part: Part, spellings: Numbers, entries: Records) -> list[Any]:
    """The entries lie in the order of a hash, so the first of them are a fair sample."""
    sample = np.flatnonzero(entries["flags"] & (layout.AFFIX | layout.GUESS) == 0)[:_MOST_TO_LEARN_FROM]
    own, inflected = writing(listing.tag), np.count_nonzero(entries["flags"] & layout.HEADWORD == 0)
    texts, units = listing.texts[spellings[sample]], np.ascontiguousarray(entries["unit"][sample])
    learned = keys.learn_edits(layout.as_bytes(part), texts, units, bool(2 * inflected < len(entries)))
    clitics = [*((True, each) for each in own.proclitics), *((False, each) for each in own.enclitics)]
    return [*learned, *((at_front, keys.variant(clitic), "", _CLITIC_SCORE, True) for at_front, clitic in clitics)]
