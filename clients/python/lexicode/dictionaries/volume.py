"""One language of a dictionary, as it lies in its sections."""

from bisect import bisect_left, bisect_right
from typing import Any

from lexicode import _native
from lexicode.dictionaries.records import Entry, Reading, Sense, Word, WordForm
from lexicode.formats import dictionary as layout
from lexicode.formats.dictionary import RELATIONS, Part
from lexicode.formats.records import KINDS, NO_LANGUAGE, STATUSES


def speller(alphabet: Part, rules: dict[str, Any]) -> _native.Speller:
    return _native.Speller(layout.as_bytes(alphabet), rules["turkic"], rules["dropped"], rules["replaced"])


def word_reader(keys: _native.Speller, part: Part, about: dict[str, Any]) -> "_native.WordReader[Reading, Word]":
    return _native.WordReader(keys, layout.as_bytes(part), about | {"statuses": list(STATUSES)}, Reading, Word)


class Volume:
    """`lookup`, `analyze` and `terms` are native. The rest reads the arrays, and may fail if they are damaged."""

    def __init__(self, part: Part, alphabet: Part) -> None:
        self.part, self._about = part, layout.about(part)
        self.tag: str = self._about["tag"]
        self.speller = speller(alphabet, self._about)
        reader = word_reader(self.speller, part, self._about)
        self.lookup, self.analyze, self.terms = reader.lookup, reader.analyze, reader.terms
        self._lists_exactly = reader.lists_exactly
        self._guesses = set(self._about["guesses"])

    def spells_so(self, word: str) -> bool:
        """Whether it lists these very letters, optional marks aside, and not only a variant of them."""
        return self._lists_exactly(word) or self._lists_exactly(
            word.translate(dict.fromkeys(map(ord, self._about["dropped"])))
        )

    def _records(self, section: str, field: str, value: int) -> Any:
        """Those with a value in the field by which the section is sorted. numpy's search would copy the column."""
        records = self.part[section][:-1]
        column = records[field]
        return records[bisect_left(column, value) : bisect_right(column, value)]

    def _text(self, record: Any) -> str:
        start = int(record["text"])
        return self.part["text"][start : start + int(record["size"])].tobytes().decode(errors="replace")

    def _source(self, record: Any) -> str:
        sources = self._about["sources"]
        return str(sources[record["source"]]) if record["source"] < len(sources) else ""

    def has(self, unit_id: int) -> bool:
        return bool(len(self._records("units", "id", unit_id)))

    def headword(self, unit_id: int, guessed: bool = False) -> Reading:
        [unit] = self._records("units", "id", unit_id)
        return Reading(
            unit_id, self._text(unit), None, self.tag, guessed, int(unit["band"]), STATUSES[unit["status"]], ()
        )

    def targets(self, unit_id: int, relation: str) -> list[int]:
        links = self._records("links", "unit", unit_id)
        return list(links["target"][links["relation"] == RELATIONS.index(relation)].tolist())

    def senses(self, unit_id: int) -> list[Sense]:
        links = self._records("links", "unit", unit_id)
        links = links[links["relation"] == RELATIONS.index("concept")]
        return [Sense(int(link["target"]), link["source"] in self._guesses, self._source(link)) for link in links]

    def members(self, concept_id: int) -> list[Reading]:
        """This language's words for a concept, the usual one first."""
        links = self._records("members", "target", concept_id)
        found = (self.headword(int(link["unit"]), link["source"] in self._guesses) for link in links)
        return [member for member in found if member.status != "deprecated"]

    def forms(self, unit_id: int) -> list[WordForm]:
        units, forms = self.part["units"][:-1], self.part["forms"][:-1]
        number = bisect_left(units["id"], unit_id)
        stop = units[number + 1]["first_form"] if number + 1 < len(units) else len(forms)
        names = self._about["inflections"]
        return [
            WordForm(
                self._text(form),
                names[form["inflection"]],
                int(form["band"]),
                form["source"] in self._guesses,
                self._source(form),
            )
            for form in forms[units[number]["first_form"] : stop]
        ]

    def entry(self, unit_id: int) -> Entry:
        """Its `successors` are those that it names, which may be deprecated too."""
        [unit] = self._records("units", "id", unit_id)
        notes = self._records("notes", "unit", unit_id)
        return Entry(
            unit_id,
            KINDS[unit["kind"]],
            self._text(unit),
            None if self.tag == NO_LANGUAGE else self.tag,
            STATUSES[unit["status"]],
            int(unit["homograph"]),
            int(unit["band"]),
            self._source(unit),
            tuple(self.forms(unit_id)),
            tuple(self.senses(unit_id)),
            tuple(self.targets(unit_id, "component")),
            tuple(self.targets(unit_id, "successor")),
            tuple((self._about["notes"][note["name"]], self._text(note)) for note in notes),
        )

    def common_headwords(self, least_band: int) -> list[tuple[str, int]]:
        units = self.part["units"][:-1]
        units = units[(units["band"] >= least_band) & (units["kind"] == KINDS.index("lemma"))]
        pool = self.part["text"].tobytes()
        places = units[["text", "size", "band"]].tolist()
        return [(pool[start : start + size].decode(errors="replace"), band) for start, size, band in places]
