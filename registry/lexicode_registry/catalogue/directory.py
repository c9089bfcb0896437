"""Finding the units that facts refer to, and minting those that are new."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from lexicode.errors import RegistryError
from lexicode.formats import ids
from lexicode.formats.records import KINDS, NO_LANGUAGE
from lexicode.words.problems import Problem, quoted
from lexicode.words.tags import filing_tag, own_tag
from lexicode_registry.catalogue.facts import WORDNET_ENTRY, Key, OutsideId, Reference
from lexicode_registry.catalogue.orthography import matching_key, orthography
from lexicode_registry.catalogue.scripts import refiling
from lexicode_registry.catalogue.spelling import MAX_SPELLING, prose, spelling
from lexicode_registry.catalogue.vetting import WORD_KINDS, Vetted, vet
from lexicode_registry.store.database import driver, is_root, lock_catalogue
from lexicode_registry.store.keys import search_key
from lexicode_registry.store.models import OPEN, UNITS

MAX_HOMOGRAPH = 99

_UNITS = f"""
    SELECT u.id, u.kind, u.language, u.text, u.homograph, CASE WHEN u.status = 'deprecated' THEN ARRAY(
        SELECT target FROM links WHERE unit = u.id AND relation = 'successor' AND until = {OPEN} ORDER BY position
    ) END {{}} WHERE u.until = {OPEN} AND {{}}"""
# OFFSET 0 keeps these to one index probe each, whatever the statistics of a table that is being filled.
_BY_TEXT = f"""SELECT found.* FROM unnest(%s::text[]) wanted (text),
    LATERAL ({_UNITS.format("FROM units u", "u.text = wanted.text AND u.kind <> 'concept'")} OFFSET 0) found"""
_BY_ID = f"""SELECT found.* FROM unnest(%s::integer[]) wanted (id),
    LATERAL ({_UNITS.format("FROM units u", "u.id = wanted.id")} OFFSET 0) found"""
_NAMED = f"u.id = named.unit AND (u.kind = 'concept' OR wanted.scheme = '{WORDNET_ENTRY}')"
_BY_OUTSIDE_ID = f"""SELECT wanted.*, found.* FROM unnest(%s::text[], %s::text[]) wanted (scheme, value),
    LATERAL (SELECT unit FROM identifiers i
             WHERE (i.value, i.scheme, i.until) = (wanted.value, wanted.scheme, {OPEN}) OFFSET 0) named,
    LATERAL ({_UNITS.format("FROM units u", _NAMED)} OFFSET 0) found"""
_BY_SEARCH_KEY = f"""SELECT found.* FROM unnest(%s::text[], %s::text[]) wanted (language, key),
    LATERAL ({_UNITS.format("FROM units u", "(u.language, u.key) = (wanted.language, wanted.key)")} OFFSET 0) found"""


@dataclass(slots=True)
class Known:
    id: int
    key: Key
    successors: list[int] | None = None  # None unless the unit is deprecated


class Naming(NamedTuple):
    """How a reference is filed, and what vetting had to say of its spelling."""

    reference: Reference
    vetted: Vetted | None = None


def canonical(reference: Reference) -> Reference:
    """As it is written. This finds a unit that was minted under earlier rules; a new one needs `vetted`.

    Both take a key's language as it is, so that must be the registry's tag for it.
    """
    if isinstance(reference, int):
        if not 0 <= reference < ids.REGISTRY_PRIVATE.stop:
            raise Problem("unknown-unit", f"no unit of a registry has the id {reference}; look the unit up")
        return reference
    if isinstance(reference, OutsideId):
        return OutsideId(prose(reference.scheme, MAX_SPELLING).lower(), prose(reference.value, MAX_SPELLING))
    kind, language, text, homograph = reference
    if kind in ("character", "group") and len(text) == 1:
        return ord(text)
    if kind not in KINDS or kind in ("character", "concept"):
        raise Problem("bad-kind", f"a {quoted(kind)} is not named by its spelling; give its id")
    if not 1 <= homograph <= MAX_HOMOGRAPH:
        raise Problem("bad-number", f"the homograph number {homograph} is not from 1 to {MAX_HOMOGRAPH}; correct it")
    language = NO_LANGUAGE if kind in ("group", "control") else language
    text = spelling(kind, text, language)
    return Key("phrase" if kind == "lemma" and " " in text else kind, language, text, homograph)


def vetted(reference: Reference, keep_figures: bool = False) -> Naming:
    """As it would be minted. A homograph number that is written on the spelling counts, unless another is given."""
    if not isinstance(reference, Key) or reference.kind not in WORD_KINDS:
        return Naming(canonical(reference))
    kind, language, text, homograph = reference
    said = vet(text, language, kind, keep_figures)
    kind = "lemma" if kind == "phrase" and " " in text.strip() and " " not in said.text else kind
    return Naming(canonical(Key(kind, language, said.text, homograph if homograph != 1 else said.homograph or 1)), said)


def alike(key: Key) -> Key:
    """What the keys of one unit share, in whichever encoding they are spelled."""
    return key._replace(text=matching_key(key.text, key.language)) if key.kind in WORD_KINDS else key


def _may_vary(key: Key) -> bool:
    return key.kind in WORD_KINDS and orthography(key.language).may_vary(key.text)


class Directory:
    """The units of one batch of facts. `fetch` comes first; the caller inserts `new` before the next batch."""

    def __init__(self, connection: Connection, languages: Collection[str], keep_figures: bool) -> None:
        self._connection = connection
        self.keep_figures = keep_figures
        self._languages = set(languages)
        self._tags: dict[str, str] = {}
        self.refilings: set[str] = set()
        self._namings: dict[Reference, Naming] = {}
        self._known: dict[Reference, Known] = {}
        self._alike: dict[Key, Known] = {}
        self.first_id = self.next_id = mint(connection).start
        self.new: list[tuple[Reference, Known, str]] = []

    def tag(self, written: str) -> str:
        """The registry's tag for a language."""
        if written not in self._tags:
            self._tags[written] = filing_tag(written, self._languages)
            self.refilings.update(filter(None, [refiling(written, self._tags[written])]))
        return self._tags[written]

    def declare_language(self, written: str) -> None:
        self._languages.add(own_tag(written, self._languages))
        self._tags.clear()

    def _tagged(self, reference: Reference) -> Reference:
        if isinstance(reference, Key) and reference.kind in (*WORD_KINDS, "class"):
            return reference._replace(language=self.tag(reference.language))
        return reference

    def fetch(self, references: Iterable[Reference]) -> None:
        self._namings, self._known, self._alike, self.new = {}, {}, {}, []
        written: dict[Reference, Reference] = {}
        for reference in set(references):
            # A problem is raised again, to be reported with its line, when the fact's turn comes.
            with suppress(Problem):
                self._namings[reference] = self.naming(reference)
            if reference not in self._namings or self._namings[reference].reference != reference:
                with suppress(Problem):
                    written[reference] = canonical(self._tagged(reference))
        wanted = {*written.values(), *(naming.reference for naming in self._namings.values())}
        keys = [key for key in wanted if isinstance(key, Key)]
        outside = [name for name in wanted if isinstance(name, OutsideId)]
        # Where a mirror has a unit under a private and a standard id, the standard one is read last and stays.
        for row in self._query(_BY_TEXT, list({key.text for key in keys})):
            self._known[Key(*row[1:5])] = self._remember(row)
        for row in self._query(_BY_ID, [unit for unit in wanted if isinstance(unit, int)]):
            self._remember(row)
        for row in self._query(_BY_OUTSIDE_ID, *map(list, zip(*outside, strict=True))) if outside else ():
            self._known[OutsideId(*row[:2])] = self._remember(row[2:])
        for reference, key in written.items():
            if key in self._known and (reference not in self._namings or self._namings[reference].reference != key):
                self._namings[reference] = Naming(key)
        self._fetch_alike([key for key in keys if key not in self._known and _may_vary(key)])

    def _fetch_alike(self, keys: list[Key]) -> None:
        """Two encodings of a spelling are typed alike, so its search key finds the other."""
        typed = {(key.language, search_key(text)) for key in keys for text in {key.text, alike(key).text}}
        for row in self._query(_BY_SEARCH_KEY, *map(list, zip(*typed, strict=True))) if typed else ():
            self._alike[alike(Key(*row[1:5]))] = self._remember(row)

    def _query(self, sql: str, *lists: list[Any]) -> list[Any]:
        if not all(lists):
            return []
        return driver(self._connection).execute(f"{sql} ORDER BY id DESC", lists or None, prepare=False).fetchall()

    def _remember(self, row: Any) -> Known:
        return self._known.setdefault(row[0], Known(row[0], Key(*row[1:5]), row[5]))

    def naming(self, reference: Reference) -> Naming:
        return self._namings.get(reference) or vetted(self._tagged(reference), self.keep_figures)

    def find(self, reference: Reference, source: str, label: str = "") -> Known:
        """The unit, minted if it is new and is named by a key, or is a concept that has a label."""
        reference = self.naming(reference).reference
        if found := self._known.get(reference):
            return found
        if isinstance(reference, Key):
            return self._alike.get(alike(reference)) or self._mint(reference, reference, source)
        if isinstance(reference, OutsideId):
            if label:
                return self._mint(reference, Key("concept", NO_LANGUAGE, prose(label, MAX_SPELLING)), source)
            raise Problem("unknown-unit", f"no unit has the id {quoted(':'.join(reference))}; import it first")
        if reference in ids.CHARACTERS:
            return Known(reference, Key("character", NO_LANGUAGE, chr(reference)))
        raise Problem("unknown-unit", f"this registry has no unit {ids.format_id(reference)}; look the unit up")

    def known(self, reference: Reference) -> Known | None:
        naming = self._namings.get(reference)
        return self._known.get(naming.reference) if naming else None

    def name(self, name: OutsideId, unit: Known) -> None:
        self._known.setdefault(self.naming(name).reference, unit)

    def _mint(self, reference: Reference, key: Key, source: str) -> Known:
        if key.kind != "control":
            unit = Known(self.next_id, key)
            self.next_id += 1
        elif key.text in ids.CONTROL_NAMES and is_root(self._connection):
            unit = Known(ids.CONTROLS[ids.CONTROL_NAMES.index(key.text)], key)
        else:
            raise Problem("bad-kind", f"this registry cannot mint the control {quoted(key.text)}; use a spare one")
        self._known[reference] = unit
        if _may_vary(key):
            self._alike[alike(key)] = unit
        self.new.append((reference, unit, source))
        return unit

    def unmint(self, kept: int) -> None:
        """Forget all but the first `kept` new units, because the entry that named the rest is refused."""
        for reference, unit, _ in self.new[kept:]:
            del self._known[reference]
            self.next_id -= unit.key.kind != "control"
            self._alike.pop(alike(unit.key), None)
        del self.new[kept:]


def mint(connection: Connection, count: int = 1) -> range:
    """The next free ids. Inserting their units is what takes them, so do that before minting again."""
    lock_catalogue(connection)
    own = ids.STANDARD if is_root(connection) else ids.REGISTRY_PRIVATE
    last = connection.scalar(select(func.max(UNITS.c.id)).where(UNITS.c.id.between(own[0], own[-1])))
    first = own.start if last is None else last + 1
    if first + count > own.stop:
        raise RegistryError(f"this registry has {own.stop - first:,} ids left, not {count:,}; add fewer units")
    return range(first, first + count)
