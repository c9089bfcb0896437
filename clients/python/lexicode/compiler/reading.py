"""Fills a lexicon from a release, a language at a time."""

import numpy as np

from lexicode.compiler.characters import Unicode
from lexicode.compiler.languages import Languages
from lexicode.compiler.lexicon import SET_ASIDE, SPELLING, UNIT, Lexicon, is_private
from lexicode.compiler.links import read_links
from lexicode.compiler.rules import CompileRules
from lexicode.compiler.usable import USES, Usable
from lexicode.formats.extension import MAX_ZIPF
from lexicode.formats.ids import CHARACTERS
from lexicode.formats.profile import Profile
from lexicode.formats.records import Attachment, Form, Piece, Source, Unit
from lexicode.formats.release import Release
from lexicode.support.arrays import Numbers, Places, Records, records
from lexicode.support.texts import ABSENT, Texts
from lexicode.words.listing import DEPRECATED, GROUP


def read_lexicon(release: Release, languages: Languages, profile: Profile, rules: CompileRules) -> Lexicon:
    room = sum(release.count(table, tag) for table in (Unit, Form) for tag in languages.tags)
    lexicon = Lexicon(languages, Unicode(release), rules, room)
    contributors = [source.name for source in release.read(Source) if source.method == "contributor"]
    for language, tag in enumerate(languages.tags):
        listing = Usable(release, tag, lexicon.unicode, languages.turkic[language])
        spellings = _add_units(lexicon, language, listing, contributors)
        _add_words(lexicon, listing, spellings)
        _add_stems(lexicon, spellings.take(listing.stems()))
        _note_retired(lexicon, listing, spellings)
    _add_pieces(lexicon, release)

    relations = ["component", "successor", *["concept"] * (profile.share == "concept")]
    # Words that share a row are one token, which is too much to rest on a guess.
    guesses = [source.name for source in release.read(Source) if source.method == "guess"]
    links = [read_links(release, tag, relations, guesses) for tag in languages.tags]
    lexicon.links = {relation: np.concatenate([own[relation] for own in links]) for relation in relations}
    lexicon.attachments = [release.read(Attachment, tag) if profile.attach else [] for tag in languages.tags]
    return lexicon


def _add_units(lexicon: Lexicon, language: int, listing: Usable, contributors: list[str]) -> Records:
    """Returns all their spellings, of which the lexicon is to take only some."""
    rules, spans, size = lexicon.rules, lexicon.store(listing.texts).spans, len(listing.ids)
    accepted = listing.accepted(contributors) if rules.whole_units else np.zeros(size, bool)
    fields = {"id": listing.ids, "kind": listing.kinds, "status": listing.statuses, "accepted": accepted}
    units = lexicon.unit_store.extend(records(UNIT, size, text=spans[:size], language=language, **fields))
    bands = listing.shared_bands(accepted | is_private(listing.ids)) if rules.shared_frequency else listing.bands
    return records(
        SPELLING,
        len(spans),
        text=spans,
        uses=USES[bands] * lexicon.languages.weights[language],
        unit=units[listing.owners],
        inflection=np.array([lexicon.inflections[name] for name in listing.inflection_names])[listing.inflections],
        shape=listing.shapes,
        language=language,
        variant=listing.variants,
        band=bands,
    )


def _add_words(lexicon: Lexicon, listing: Usable, spellings: Records) -> None:
    readings = listing.readings(lexicon.rules.cased_readings)
    spellings["rank"][readings.words] = readings.ranks.clip(max=255)
    words = lexicon.spelling_store.extend(spellings.take(readings.words))
    lexicon.words.append(words)
    if lexicon.rules.abbreviations:
        lexicon.full_stops = np.append(lexicon.full_stops, words[listing.likely_full_stops(readings.words)])
    if lexicon.rules.whole_units:
        by_another = listing.owners[readings.outranked] != listing.owners[readings.winners]
        winners = words[np.searchsorted(readings.words, readings.winners[by_another])]
        _set_aside(lexicon, spellings.take(readings.outranked[by_another]), winners)
        _set_aside(lexicon, spellings[listing.of_words & ~listing.within_limits], ABSENT)


def _set_aside(lexicon: Lexicon, lost: Records, winners: Numbers | int) -> None:
    lexicon.set_aside.append(records(SET_ASIDE, len(lost), text=lost["text"], unit=lost["unit"], winner=winners))


def _add_stems(lexicon: Lexicon, stems: Records) -> None:
    bare = lexicon.store(Texts.of(text.strip("-") for text in lexicon.spelled(stems).strings()))
    stems["text"], stems["shape"] = bare.spans, lexicon.unicode.shapes(bare)
    lexicon.stems = np.append(lexicon.stems, lexicon.spelling_store.extend(stems[bare.sizes > 0]))


def _note_retired(lexicon: Lexicon, listing: Usable, spellings: Records) -> None:
    ids, uses = listing.ids[listing.owners[listing.retired]], spellings["uses"][listing.retired]
    for unit_id, own in zip(ids.tolist(), uses.tolist(), strict=True):
        lexicon.retired[unit_id] += own


def _add_pieces(lexicon: Lexicon, release: Release) -> None:
    """Every live group, and the characters that some language counts, with their uses in all languages."""
    groups = np.flatnonzero(lexicon.units["kind"] == GROUP)
    live, of_groups = lexicon.units["status"][groups] != DEPRECATED, np.full(len(groups), ABSENT)
    of_groups[live] = lexicon.pieces = lexicon.add_spellings(lexicon.headwords(groups[live]), unit=groups[live])

    tables = (release.arrays(Piece, tag) for tag in lexicon.languages.tags)
    listed = [np.stack([table["unit"], table["zipf"]]) for table in tables]
    ids, bands = np.concatenate(listed, axis=1)
    weights = np.repeat(lexicon.languages.weights, [own.shape[1] for own in listed])
    is_character, is_surrogate = (ids >= 0) & (ids < CHARACTERS.stop), (ids >= 0xD800) & (ids <= 0xDFFF)
    pieces = np.full(len(ids), ABSENT)
    pieces[~is_character] = of_groups[Places(lexicon.units["id"][groups]).of(ids[~is_character])]
    pieces[is_character & ~is_surrogate] = lexicon.characters(ids[is_character & ~is_surrogate])

    counted = (pieces != ABSENT) & (weights > 0)
    pieces, bands = pieces[counted], bands[counted].clip(0, MAX_ZIPF)
    np.add.at(lexicon.spellings["uses"], pieces, USES[bands] * weights[counted])
    np.maximum.at(lexicon.spellings["band"], pieces, bands.astype(np.uint8))
