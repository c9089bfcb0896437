"""The form for any number of changes. Each has a key, which names its fields and never moves.

`#N` in a field is the change with the key N. Keys become places only when the form is read as a proposal.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from lexicode_registry.proposals.changes import MAX_CHANGES, REFERENCES, Change, Changes, renumbered
from lexicode_registry.support.refusals import Finding, RefusalError
from lexicode_registry.web.change_forms import OPERATIONS, to_change, to_fields
from lexicode_registry.web.forms import Form, about
from lexicode_registry.web.sending import heading_field

_FIELD = re.compile(r"(?P<key>0|[1-9][0-9]{0,8})\.(?P<name>.+)", re.DOTALL)
# Before the inflection, in the name of a paradigm's field.
CELL = "cell."


class Editor:
    def __init__(self, form: Form) -> None:
        self.form = form
        fields: dict[int, dict[str, str]] = {}
        for found in filter(None, map(_FIELD.fullmatch, form.typed)):
            fields.setdefault(int(found["key"]), {})[found["name"]] = form[found[0]]
        self.typed = {key: fields[key] for key in sorted(fields) if fields[key].get("op") in OPERATIONS}
        # A removed change's key is not given out again, or a reference to it would find another word.
        self.next_key = max(form.number("next"), max(fields, default=-1) + 1)

    @classmethod
    def of(cls, changes: Iterable[Mapping[str, Any]], **more: str) -> "Editor":
        fields = {
            f"{key}.{name}": text for key, change in enumerate(changes) for name, text in to_fields(change).items()
        }
        return cls(Form(fields | more))

    def add(self, op: str) -> int:
        if op not in OPERATIONS or len(self.typed) >= MAX_CHANGES:
            cause = (
                f"a proposal holds {MAX_CHANGES:,} changes at most" if op in OPERATIONS else "choose a kind of change"
            )
            with about("op"):
                raise RefusalError(422, "bad-input", cause)
        key, self.next_key = self.next_key, self.next_key + 1
        self.typed[key] = {"op": op}
        return key

    def remove(self, key: str) -> None:
        """Whatever still names the change is then pointed out."""
        self.typed = {other: fields for other, fields in self.typed.items() if str(other) != key}
        self._placed()

    def cells(self, key: int) -> dict[str, str]:
        """The filled cells of a new word's paradigm."""
        fields = self.typed[key].items()
        return {name.removeprefix(CELL): text for name, text in fields if name.startswith(CELL) and text.strip()}

    def faulty(self) -> set[int]:
        return {int(found["key"]) for found in map(_FIELD.fullmatch, self.form.problems) if found}

    def changes(self) -> list[Change]:
        if not self.typed:
            raise RefusalError(422, "empty", "there is no change here; add one")
        return Changes.model_validate({"changes": self._placed()}).changes

    def field(self, finding: Finding) -> str:
        """The field beside which a finding about `changes()` belongs."""
        if finding.change is None:
            return heading_field(finding)
        key = list(self.typed)[finding.change]
        names = [field.name for field in OPERATIONS[self.typed[key]["op"]].fields]
        member, place, *_ = *finding.pointer.split("/")[3:], "", ""
        cells = list(self.cells(key))
        if member == "forms" and place.isdecimal() and int(place) < len(cells):
            return f"{key}.{CELL}{cells[int(place)]}"
        likely = member, "features" if finding.code == "unknown-feature" else "", "text", *names
        return f"{key}.{next(name for name in likely if name in names)}"

    def _placed(self) -> list[dict[str, Any]]:
        changes: list[dict[str, Any]] = []
        words: dict[int, int] = {}  # the places of the new words so far, by their keys
        dangling = []
        for key, fields in self.typed.items():
            change = to_change(fields)
            if cells := [{"text": text.strip(), "features": cell} for cell, text in self.cells(key).items()]:
                change["forms"] = [*cells, *change.get("forms", ())]
            for member in change.keys() & REFERENCES:
                try:
                    change |= renumbered({member: change[member]}, words)
                except KeyError as lost:
                    message = (
                        f"there is no earlier new word #{lost} in this form; name another word, or remove this change"
                    )
                    dangling.append(Finding(code="unknown-unit", pointer=f"/{key}.{member}", message=message))
            if change["op"] == "add_unit":
                words[key] = len(changes)
            changes.append(change)
        if dangling:
            raise RefusalError(422, "invalid", dangling[0].message, dangling)
        return changes
