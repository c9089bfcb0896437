"""Turns a draft into the rows of a release: through the gate, without repeats, and with its variants numbered."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count

from data.recipes.draft import DraftForm, DraftWord, LanguageDraft
from lexicode.formats import records
from lexicode.words.features import inflection
from lexicode.words.problems import Problem
from lexicode_registry.catalogue.vetting import matching_key, vetted_text


@dataclass
class Finished:
    """Rows in the order of their records' fields. A new unit has -1, -2 and so on for an id, until it is given one."""

    sources: list[records.Source]
    paradigms: list[records.ParadigmRule]
    attachments: list[records.Attachment]
    units: list[tuple[int, str, str, int, str, int, int, str]] = field(default_factory=list)
    forms: list[tuple[int, str, int, str, int, int, str]] = field(default_factory=list)
    links: list[tuple[int, str, int, int, str]] = field(default_factory=list)
    minted: int = 0
    refused: Counter[str] = field(default_factory=Counter)


class _Finisher:
    def __init__(self, draft: LanguageDraft) -> None:
        self._draft, self._ids = draft, dict[DraftWord, int]()
        self._vetted_text = lru_cache(1 << 10)(vetted_text)
        self.rows = Finished(list(draft.sources.values()), draft.paradigms, draft.attachments)
        # The next variant number of each published cell. A withdrawn spelling's is never given again.
        self._free: dict[tuple[int, str], int] = {}
        for (unit, cell, _), variant in draft.variants.items():
            self._free[unit, cell] = max(variant + 1, self._free.get((unit, cell), 0))

    def finish(self) -> Finished:
        self._add_units()
        for word, unit in self._ids.items():
            self._add_forms(word, unit)
            self.rows.links += self._links(word, unit)
        return self.rows

    def _add_units(self) -> None:
        tag, fresh = self._draft.tag, count(-1, -1)
        taken = {(w.kind, matching_key(w.text, tag), w.homograph) for w in self._draft.words.values() if w.id}
        for word in self._draft.words.values():
            if not word.id:
                text = vetted_text(word.text, tag, word.kind)
                if text is None or (identity := (word.kind, matching_key(text, tag), word.homograph)) in taken:
                    self.rows.refused["units" if text is None else "repeated units"] += 1
                    continue
                taken.add(identity)
                word.text = text
                self.rows.minted += 1
            self._ids[word] = unit = word.id or next(fresh)
            self.rows.units.append(
                (unit, word.kind, word.text, word.homograph, word.status, word.zipf, word.rank, word.source)
            )

    def _vetted(self, word: DraftWord, form: DraftForm) -> tuple[str, str] | None:
        if (word.id, form.inflection, form.text) in self._draft.variants:
            return form.inflection, form.text
        kind = "morpheme" if form.inflection == records.BOUND else word.kind
        try:
            cell = inflection(form.inflection)
        except Problem:
            self.rows.refused["inflections"] += 1
            return None
        text = word.text if form.text == word.text else self._vetted_text(form.text, self._draft.tag, kind)
        if text is None:
            self.rows.refused["forms"] += 1
        return (cell, text) if text else None

    def _add_forms(self, word: DraftWord, unit: int) -> None:
        seen, free = {("", word.text)}, dict[str, int]()
        for form in word.forms:
            if (spelled := self._vetted(word, form)) and spelled not in seen:
                seen.add(spelled)
                cell, text = spelled
                if (variant := self._draft.variants.get((unit, cell, text))) is None:
                    # Variant 0 of the empty inflection is the headword.
                    variant = free.get(cell) or self._free.get((unit, cell), int(not cell))
                    free[cell] = variant + 1
                self.rows.forms.append((unit, cell, variant, text, form.zipf, form.rank, form.source))

    def _links(self, word: DraftWord, unit: int) -> Iterator[tuple[int, str, int, int, str]]:
        targets = [
            self._ids.get(link.target) if isinstance(link.target, DraftWord) else link.target for link in word.links
        ]
        # An analysis that has lost a part no longer spells its word.
        broken = {link.relation for link, target in zip(word.links, targets, strict=True) if target is None}
        seen = set()
        for link, target in zip(word.links, targets, strict=True):
            key = (link.relation, target if link.relation == "concept" else link.position)
            if target is not None and target != unit and link.relation not in broken and key not in seen:
                seen.add(key)
                yield unit, link.relation, link.position, target, link.source


def finish(draft: LanguageDraft) -> Finished:
    return _Finisher(draft).finish()
