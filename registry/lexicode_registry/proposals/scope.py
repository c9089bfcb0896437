"""The catalogue as a proposal's earlier changes would leave it. It is only read, so filing waits for no writer."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lexicode.errors import InputError
from lexicode.formats import ids
from lexicode.formats.records import CODE, NO_LANGUAGE, Feature, Language
from lexicode.words.features import INVENTORY, Inventory
from lexicode.words.problems import Problem, quoted
from lexicode.words.tags import describe, filing_tag
from lexicode_registry.browse.languages import paradigm_rules
from lexicode_registry.browse.lookup import look_up
from lexicode_registry.browse.snapshot import Snapshot, holds
from lexicode_registry.browse.views import ReadingView
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.directory import alike, canonical, vetted
from lexicode_registry.catalogue.facts import Rule
from lexicode_registry.catalogue.spelling import MAX_SPELLING, composed, prose
from lexicode_registry.catalogue.vetting import WORD_KINDS, Vetted
from lexicode_registry.proposals.changes import Identity, NewForm, change_number
from lexicode_registry.store.keys import search_keys

_UNITS = f"SELECT id, kind, language, text, homograph, status FROM units u WHERE {holds('u')} AND"
_NAMESAKES = f"""SELECT u.*, asked FROM unnest((SELECT %(texts)s::text[]), (SELECT %(keys)s::text[])) a (asked, typed),
    LATERAL ({_UNITS} (key = typed OR fold(text) = fold(asked)) OFFSET 0) u ORDER BY id"""


@dataclass(eq=False)
class Node:
    """A unit. One that the proposal adds has a negative id until it is accepted."""

    id: int
    key: facts.Key
    status: str
    reference: facts.Reference
    forms: list[tuple[str, str]] | None = None  # text and inflection
    links: dict[str, list[int]] = field(default_factory=dict)

    def __str__(self) -> str:
        return quoted(self.key.text) + (f" ({ids.format_id(self.id)})" if self.id >= 0 else "")


def _filed(written: facts.Key) -> facts.Key:
    if written.kind == "concept":
        return facts.Key(written.kind, NO_LANGUAGE, prose(written.text, MAX_SPELLING))
    key = canonical(written)
    return key if isinstance(key, facts.Key) else facts.Key("character", NO_LANGUAGE, written.text)


class Scope:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.added: list[Node] = []
        self.by_change: dict[int, Node] = {}
        self._nodes: dict[int, Node] = {}
        self._by_key: dict[facts.Key, Node] = {}
        self._namesakes: dict[str, list[Any]] = {}
        self._readings: dict[str, list[ReadingView]] = {}
        self._every_form: dict[int, list[Any]] = {}
        self._values: dict[str, set[tuple[str, str]]] = {}
        self._paradigms: dict[tuple[str, str], list[facts.Rule]] = {}

    @cached_property
    def languages(self) -> dict[str, Language]:
        rows = self.snapshot.rows(f"SELECT {', '.join(Language._fields)} FROM languages l WHERE {holds('l')}")
        return {tag: describe(tag) for tag in (NO_LANGUAGE, CODE)} | {row.tag: Language(*row) for row in rows}

    @cached_property
    def inventory(self) -> Inventory:
        rows = self.snapshot.rows(f"SELECT {', '.join(Feature._fields)} FROM features f WHERE {holds('f')}")
        return Inventory([*INVENTORY, *(Feature(*row) for row in rows)])

    def language(self, written: str) -> Language:
        if (tag := filing_tag(written, self.languages)) not in self.languages:
            raise Problem(
                "unknown-language", f"this registry lacks the language {tag}; add it first, with add_language"
            )
        return self.languages[tag]

    def values(self, language: str) -> set[tuple[str, str]]:
        if language not in self._values:
            query = f"SELECT dimension, value FROM modifier_values v WHERE language = %(tag)s AND {holds('v')}"
            self._values[language] = set(self.snapshot.rows(query, tag=language))
        return self._values[language]

    def rules(self, language: str, paradigm: str) -> list[facts.Rule]:
        name = language, prose(paradigm)
        if name not in self._paradigms:
            self._paradigms[name] = paradigm_rules(self.snapshot, *name)
        return self._paradigms[name]

    def inflect(self, language: str, paradigm: str, text: str) -> list[NewForm]:
        if not (rules := self.rules(language, paradigm)):
            raise Problem("unknown-paradigm", f"{language} has no paradigm {quoted(paradigm)}; choose one, or add it")
        if not (made := list(inflect(prose(text), rules))):
            raise Problem("unfit-paradigm", f"no rule of {quoted(paradigm)} fits {quoted(text)}; choose another")
        return [NewForm(text=form, features=rule.inflection) for rule, form in made]

    def expect(self, spellings: Iterable[str]) -> None:
        """Read what the catalogue has of these spellings. Many at once cost little more than one."""
        # Postgres holds no NUL, and such a spelling is refused later, with its place.
        if unread := [text for text in set(spellings) - self._namesakes.keys() if "\0" not in text]:
            self._namesakes |= {text: [] for text in unread}
            for row in self.snapshot.rows(_NAMESAKES, texts=unread, keys=search_keys(unread)):
                self._namesakes[row.asked].append(row)

    def readings(self, key: facts.Key) -> list[ReadingView]:
        """The units of the catalogue that spell this. The first question reads those of all expected spellings."""
        if key.text not in self._readings:
            unread = list({key.text, *self._namesakes} - self._readings.keys())
            self._readings |= zip(unread, look_up(self.snapshot, unread), strict=True)
        return [reading for reading in self._readings[key.text] if reading.language == key.language]

    def find(self, key: facts.Key) -> Node | None:
        """The encodings of one spelling are one unit's."""
        bare = alike(key)
        if key.kind == "character":
            return self.node(ord(key.text))
        if bare in self._by_key or key.kind == "concept":
            return self._by_key.get(bare)
        self.expect([key.text])
        rows = (row for row in self._namesakes[key.text] if row.language == key.language)
        # Earlier rules may have minted both encodings.
        for row in sorted(rows, key=lambda row: row.text != key.text):
            if alike(facts.Key(*row[1:5])) == bare:
                return self.node(row.id)
        return None

    def _written(self, identity: Identity) -> facts.Key:
        kind = identity.kind or facts.word(identity.language, identity.text).kind
        language = filing_tag(identity.language, self.languages) if kind in (*WORD_KINDS, "class") else NO_LANGUAGE
        return facts.Key(kind, language, identity.text, identity.homograph)

    def key_to_add(self, identity: Identity) -> tuple[facts.Key, Vetted | None]:
        """A new unit's key, and what vetting says of its spelling. A unit that exists is not vetted again."""
        written = self._written(identity)
        if written.kind not in WORD_KINDS:
            return _filed(written), None
        with suppress(Problem):
            if (node := self.find(key := _filed(written))) and node.key == key:
                return key, None
        naming = vetted(written)
        return naming.reference if isinstance(naming.reference, facts.Key) else _filed(written), naming.vetted

    def add(self, key: facts.Key) -> Node:
        # The writer names a new concept by an outside id, since its label is no identity.
        reference = facts.OutsideId("uuid", str(uuid.uuid4())) if key.kind == "concept" else key
        node = Node(-1 - len(self.added), key, "active", reference, forms=[])
        self.added.append(node)
        self._nodes[node.id] = self._by_key[alike(key)] = node
        return node

    def node(self, unit_id: int) -> Node:
        if unit_id not in self._nodes:
            if unit_id in ids.CHARACTERS:
                key, status = facts.Key("character", NO_LANGUAGE, chr(unit_id)), "active"
            elif rows := self.snapshot.rows(f"{_UNITS} id = %(id)s", id=unit_id):
                key, status = facts.Key(*rows[0][1:5]), rows[0].status
            else:
                raise Problem("unknown-unit", f"this registry has no unit {ids.format_id(unit_id)}; look the unit up")
            self._nodes[unit_id] = Node(unit_id, key, status, unit_id)
        return self._nodes[unit_id]

    def resolve(self, reference: int | str | Identity) -> Node:
        if isinstance(reference, Identity):
            key = _filed(self._written(reference))
            if found := self.find(key):
                return found
            raise Problem("unknown-unit", f"there is no {key.kind} {quoted(key.text)} in {key.language}; add it first")
        if isinstance(reference, str) and reference.startswith("#"):
            if (index := change_number(reference)) is None or index not in self.by_change:
                raise Problem("unknown-unit", f"no earlier change {quoted(reference)} adds a unit; count from #0")
            return self.by_change[index]
        try:
            unit_id = ids.parse_id(str(reference))
        except InputError as error:
            raise Problem("unknown-unit", str(error)) from None
        return self.node(unit_id)

    def forms(self, node: Node) -> list[tuple[str, str]]:
        if node.forms is None:
            node.forms = self.filed_forms(node)
        return node.forms

    def links(self, node: Node, relation: str) -> list[int]:
        if relation not in node.links:
            node.links[relation] = self.filed_links(node, relation)
        return node.links[relation]

    def every_form(self, node: Node) -> list[Any]:
        """The rows of all forms that the unit has ever had, those that it has now first."""
        if node.id not in self._every_form:
            query = "SELECT * FROM forms WHERE unit = %(id)s ORDER BY until DESC, inflection, variant"
            self._every_form[node.id] = self.snapshot.rows(query, id=node.id) if node.id >= 0 else []
        return self._every_form[node.id]

    def versions(self, node: Node) -> list[Any]:
        """The rows of a unit, newest first."""
        return self.snapshot.rows("SELECT * FROM units WHERE id = %(id)s ORDER BY until DESC", id=node.id)

    def unit_ids(self) -> list[int]:
        """Of the catalogue's units that have been looked at."""
        return [unit_id for unit_id in self._nodes if unit_id >= 0]

    def filed_forms(self, node: Node) -> list[tuple[str, str]]:
        query = f"SELECT text, inflection FROM forms f WHERE unit = %(id)s AND {holds('f')} ORDER BY 2, variant"
        return [(row.text, row.inflection) for row in self.snapshot.rows(query, id=node.id)]

    def filed_links(self, node: Node, relation: str) -> list[int]:
        query = (
            f"SELECT target FROM links l WHERE (unit, relation) = (%(id)s, %(name)s) AND {holds('l')} ORDER BY position"
        )
        return [row.target for row in self.snapshot.rows(query, id=node.id, name=relation)]

    def members(self, concept: Node) -> list[Node]:
        query = f"""SELECT unit FROM links l WHERE target = %(id)s AND relation = 'concept' AND {holds("l")}
            ORDER BY position"""
        listed = [self.node(row.unit) for row in self.snapshot.rows(query, id=concept.id)]
        joined = [node for node in self._nodes.values() if concept.id in node.links.get("concept", ())]
        return [node for node in dict.fromkeys(listed + joined) if concept.id in self.links(node, "concept")]

    def reaches(self, start: Node, relation: str, goal: Node) -> bool:
        seen, waiting = {start.id}, [start]
        while waiting and goal.id not in seen:
            fresh = set(self.links(waiting.pop(), relation)) - seen
            seen |= fresh
            waiting += map(self.node, fresh)
        return goal.id in seen


def inflect(lemma: str, rules: Iterable[Rule]) -> Iterator[tuple[Rule, str]]:
    """Of the rules for one inflection, those that strip the longest ending apply."""
    fitting = [rule for rule in rules if lemma.endswith(rule.strip)]
    longest = {rule.inflection: rule.strip for rule in sorted(fitting, key=lambda rule: len(rule.strip))}
    for rule in fitting:
        if rule.strip == longest[rule.inflection]:
            yield rule, composed(lemma.removesuffix(rule.strip) + rule.append)
