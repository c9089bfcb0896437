"""Finding the units that facts refer to, and minting those that are new."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from lexicode.formats import ids
from lexicode.formats.records import KINDS, NO_LANGUAGE
from lexicode_registry.catalogue.facts import Key, OutsideId, Reference
from lexicode_registry.catalogue.languages import canonical_tag
from lexicode_registry.catalogue.problems import Problem, quoted
from lexicode_registry.catalogue.spelling import JOINER, MAX_SPELLING, prose, spelling, without_joiners
from lexicode_registry.store.database import driver, is_root
from lexicode_registry.store.minting import mint
from lexicode_registry.store.models import OPEN

MAX_HOMOGRAPH = 99

_VIRAMA = "\u0dca"
_UNITS = f"""
    SELECT u.id, u.kind, u.language, u.text, u.homograph, CASE WHEN u.status = 'deprecated' THEN ARRAY(
        SELECT target FROM links WHERE unit = u.id AND relation = 'successor' AND until = {OPEN} ORDER BY position
    ) END {{}} WHERE u.until = {OPEN} AND {{}}"""
# OFFSET 0 keeps these to one index probe each, whatever the statistics of a table that is being filled.
_BY_TEXT = f"""SELECT found.* FROM unnest(%s::text[]) wanted (text),
    LATERAL ({_UNITS.format("FROM units u", "u.text = wanted.text AND u.kind <> 'concept'")} OFFSET 0) found"""
_BY_ID = f"""SELECT found.* FROM unnest(%s::integer[]) wanted (id),
    LATERAL ({_UNITS.format("FROM units u", "u.id = wanted.id")} OFFSET 0) found"""
_BY_OUTSIDE_ID = f"""SELECT wanted.*, found.* FROM unnest(%s::text[], %s::text[]) wanted (scheme, value),
    LATERAL (SELECT unit FROM identifiers i
             WHERE (i.value, i.scheme, i.until) = (wanted.value, wanted.scheme, {OPEN}) OFFSET 0) named,
    LATERAL ({_UNITS.format("FROM units u", "u.id = named.unit AND u.kind = 'concept'")} OFFSET 0) found"""
_WITH_JOINERS = _UNITS.format("FROM units u", f"u.kind IN ('lemma', 'phrase') AND strpos(u.text, '{JOINER}') > 0")


@dataclass(slots=True)
class Known:
    id: int
    key: Key
    successors: list[int] | None = None  # None unless the unit is deprecated


def canonical(reference: Reference) -> Reference:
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
    language = NO_LANGUAGE if kind in ("group", "control") else canonical_tag(language)
    text = spelling(kind, text, language)
    return Key("phrase" if kind == "lemma" and " " in text else kind, language, text, homograph)


def _bare(key: Key) -> Key:
    return key._replace(text=without_joiners(key.text))


def _may_vary(key: Key) -> bool:
    return key.kind in ("lemma", "phrase") and (_VIRAMA in key.text or without_joiners(key.text) != key.text)


class Directory:
    """The units of one batch of facts. `fetch` comes first; the caller inserts `new` before the next batch."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._canonical: dict[Reference, Reference] = {}
        self._known: dict[Reference, Known] = {}
        self._joined: dict[Key, Known] | None = None
        self.first_id = self.next_id = mint(connection).start
        self.new: list[tuple[Reference, Known, str]] = []

    def fetch(self, references: Iterable[Reference]) -> None:
        self._canonical, self._known, self.new = {}, {}, []
        for reference in set(references):
            # The problem is raised again, to be reported with its line, when the fact's turn comes.
            with suppress(Problem):
                self._canonical[reference] = canonical(reference)
        wanted = set(self._canonical.values())
        keys = [key for key in wanted if isinstance(key, Key)]
        outside = [name for name in wanted if isinstance(name, OutsideId)]
        varying = [_bare(key).text for key in keys if _may_vary(key)]
        # Where a mirror has a unit under a private and a standard id, the standard one is read last and stays.
        for row in self._query(_BY_TEXT, list({key.text for key in keys}.union(varying))):
            self._known[Key(*row[1:5])] = self._remember(row)
        for row in self._query(_BY_ID, [unit for unit in wanted if isinstance(unit, int)]):
            self._remember(row)
        for row in self._query(_BY_OUTSIDE_ID, *map(list, zip(*outside, strict=True))) if outside else ():
            self._known[OutsideId(*row[:2])] = self._remember(row[2:])
        if varying and self._joined is None:
            joined = map(self._remember, self._query(_WITH_JOINERS))
            self._joined = {_bare(unit.key): unit for unit in joined}

    def _query(self, sql: str, *lists: list[Any]) -> list[Any]:
        if not all(lists):
            return []
        return driver(self._connection).execute(f"{sql} ORDER BY id DESC", lists or None, prepare=False).fetchall()

    def _remember(self, row: Any) -> Known:
        return self._known.setdefault(row[0], Known(row[0], Key(*row[1:5]), row[5]))

    def spelled(self, reference: Reference) -> Reference:
        return self._canonical.get(reference) or canonical(reference)

    def find(self, reference: Reference, source: str, label: str = "") -> Known:
        """The unit, minted if it is new and is named by a key, or is a concept that has a label."""
        reference = self.spelled(reference)
        if found := self._known.get(reference):
            return found
        if isinstance(reference, Key):
            if _may_vary(reference) and self._joined is not None:
                bare = _bare(reference)
                if found := self._known.get(bare) or self._joined.get(bare):
                    return found
            return self._mint(reference, reference, source)
        if isinstance(reference, OutsideId):
            if label:
                return self._mint(reference, Key("concept", NO_LANGUAGE, prose(label, MAX_SPELLING)), source)
            raise Problem("unknown-unit", f"no concept has the id {quoted(':'.join(reference))}; import it first")
        if reference in ids.CHARACTERS:
            return Known(reference, Key("character", NO_LANGUAGE, chr(reference)))
        raise Problem("unknown-unit", f"this registry has no unit {ids.format_id(reference)}; look the unit up")

    def name(self, name: OutsideId, concept: Known) -> None:
        self._known.setdefault(name, concept)

    def _mint(self, reference: Reference, key: Key, source: str) -> Known:
        if key.kind != "control":
            unit = Known(self.next_id, key)
            self.next_id += 1
        elif key.text in ids.CONTROL_NAMES and is_root(self._connection):
            unit = Known(ids.CONTROLS[ids.CONTROL_NAMES.index(key.text)], key)
        else:
            raise Problem("bad-kind", f"this registry cannot mint the control {quoted(key.text)}; use a spare one")
        self._known[reference] = unit
        if self._joined is not None and JOINER in key.text and _may_vary(key):
            self._joined[_bare(key)] = unit
        self.new.append((reference, unit, source))
        return unit

    def unmint(self, kept: int) -> None:
        """Forget all but the first `kept` new units, because the entry that named the rest is refused."""
        for reference, unit, _ in self.new[kept:]:
            del self._known[reference]
            self.next_id -= unit.key.kind != "control"
            if self._joined and self._joined.get(_bare(unit.key)) is unit:
                del self._joined[_bare(unit.key)]
        del self.new[kept:]
