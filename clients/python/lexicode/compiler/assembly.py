"""Lays the chosen rows out as a table's sections."""

import json
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicode.compiler import evidence
from lexicode.compiler.cells import Cells
from lexicode.compiler.evidence import LanguageEvidence
from lexicode.compiler.lexicon import Lexicon
from lexicode.compiler.roles import CLUSTER_COST, Roles
from lexicode.compiler.selection import Selection
from lexicode.formats import sections
from lexicode.formats.extension import MAX_SPELLING
from lexicode.formats.mapped import with_end
from lexicode.formats.profile import Profile
from lexicode.formats.records import KINDS, Respelling
from lexicode.formats.sections import Meaning, Rules
from lexicode.support.arrays import Numbers, Records, best_of_each, records
from lexicode.support.texts import ABSENT, Texts
from lexicode.words.listing import CONCEPT

_MAX_ATTACHMENTS = (1 << sections.ATTACHMENT_BITS) - 1
_MAX_AFTER_BESIDE_ENDINGS = (1 << sections.ENDING_SHIFT - sections.AFTER_SHIFT) - 1
# Costs and weights are in bands: tenths of a power of ten.
_RULES = Rules(switch_cost=40, evidence_floor=20, minor_cost=9, passage=4096, own_case=1, final_dots=1, fragments=1)


class _Forms(NamedTuple):
    """The table's forms, by row and cell."""

    spellings: Numbers
    rows: Numbers
    cells: Numbers


def assemble(lexicon: Lexicon, selection: Selection, profile: Profile, respellings: list[list[Respelling]]) -> Meaning:
    """`respellings` are by language. Every section has its end record."""
    cells, roles, size = Cells(lexicon, selection), Roles(lexicon, profile), len(selection.units)
    forms = _first_of_each_cell(lexicon, selection, cells)
    baked = _bake(forms, size) if profile.share == "surface" else 0
    numbers = np.full(len(lexicon.spellings), ABSENT, np.int32)  # each spelling's number as a form
    numbers[forms.spellings] = np.arange(len(forms.spellings))
    split_forms, parts = _splits(selection, numbers, len(forms.spellings))
    forms = _joined(forms, split_forms)
    found = _evidence(lexicon, forms, roles, size)
    # A witness is a split word with no parts, and the encoder cuts what a word's parts leave over.
    starts = len(parts) + np.arange(len(found.witnesses))
    forms = _joined(forms, _Forms(found.witnesses, np.full(len(starts), size), starts))
    parts += [sections.END_OF_PARTS] * len(starts)
    labels = _labels(lexicon, selection)
    text = _Text(labels, lexicon.texts(forms.spellings), forms.rows)

    units = lexicon.units.take(selection.units)
    rows = records(
        sections.MEANING["rows"],
        size,
        unit=units["id"],
        baked=baked,
        label=text.label_offsets,
        label_length=text.label_lengths,
        kind=units["kind"],
        language=units["language"],
    )
    meaning: dict[str, Any] = {
        "settings": [_settings(lexicon, profile, cells, roles)],
        "rows": np.append(rows, np.zeros(1, rows.dtype)),  # the row of the words that are split
        "forms": _form_records(lexicon, forms, roles, text, size, found.weights),
        "text": text.pool,
        "parts": parts,
        "schema": _schema(lexicon, cells),
        **lexicon.unicode.sections(line_breaks=lexicon.rules.margins),
        **_attachments(lexicon, numbers, forms, size),
    }
    arrays = {name: with_end(np.asarray(meaning.pop(name), sections.MEANING[name])) for name in list(meaning)}
    arrays["rows"]["first_form"] = np.searchsorted(forms.rows, np.arange(size + 2))
    if not lexicon.rules.language_path:
        return arrays

    evidence.weigh_code(lexicon, arrays)
    lent_by_words = np.isin(arrays["rows"]["kind"], sections.WORD_KINDS)[forms.rows[found.borrowings["form"]]]
    added = {
        "rules": np.array([_rules(lexicon, units["kind"], labels, profile)], sections.ADDED_MEANING["rules"]),
        "languages": evidence.language_records(lexicon, arrays, respellings),
        "borrowings": found.borrowings[lent_by_words],
    }
    return arrays | {name: with_end(section) for name, section in added.items()}


def _joined(forms: _Forms, more: _Forms) -> _Forms:
    return _Forms(*map(np.concatenate, zip(forms, more, strict=True)))


def _evidence(lexicon: Lexicon, forms: _Forms, roles: Roles, size: int) -> LanguageEvidence:
    if not lexicon.rules.language_path:
        return LanguageEvidence(lexicon.weights(forms.spellings), records(sections.BORROWING, 0), forms.spellings[:0])
    spellings = lexicon.spellings.take(forms.spellings)
    are_words = (roles.of(spellings) & (sections.WORD | sections.CLAIMS) > 0) & (spellings["language"] > 0)
    return evidence.gather(lexicon, forms.spellings, are_words, most_witnesses=size)


def _rules(lexicon: Lexicon, kinds: Numbers, labels: Texts, profile: Profile) -> Rules:
    """The margins are the rows that follow the controls. Attached words take the bits of a prefix."""
    first, tags = int(np.argmax(kinds != KINDS.index("control"))), lexicon.languages.tags
    following = labels[first : first + len(sections.PREFIXES) + len(sections.ENDINGS)].strings()
    prefixes = len([*takewhile(sections.PREFIXES.__contains__, following)])
    endings = len([*takewhile(sections.ENDINGS.__contains__, following[prefixes:])])
    if profile.share == "surface":  # which is for comparing with plain tokenizers, where a line end is a token
        endings = 0
    if profile.attach:
        first, prefixes = first + prefixes, 0
    code_language = tags.index(evidence.CODE_LANGUAGE) if evidence.CODE_LANGUAGE in tags else sections.NEUTRAL
    return _RULES._replace(code_language=code_language, first_margin=first, prefixes=prefixes, endings=endings)


def _settings(lexicon: Lexicon, profile: Profile, cells: Cells, roles: Roles) -> tuple[int, ...]:
    settings = {
        "markers": profile.markers,
        "attach": profile.attach,
        "language_shift": cells.language_shift,
        "bare_cost": roles.bare_cost,
        "cluster_cost": CLUSTER_COST,
        "languages": len(lexicon.languages.tags) - 1,
    }
    return tuple(settings[name] for name in sections.MEANING["settings"].names or ())


def _schema(lexicon: Lexicon, cells: Cells) -> NDArray[np.uint8]:
    schema = {"languages": lexicon.languages.tags, "inflections": cells.inflections, "variants": cells.variants}
    return np.frombuffer(json.dumps(schema, separators=(",", ":")).encode(), np.uint8)


def _first_of_each_cell(lexicon: Lexicon, selection: Selection, cells: Cells) -> _Forms:
    is_concept = lexicon.units["kind"][selection.units] == CONCEPT
    own = cells.of(selection.spellings, with_language=is_concept[selection.rows])
    placed = np.flatnonzero(own != ABSENT)
    placed = placed[best_of_each(selection.rows[placed].astype(np.int64) << 32 | own[placed])]
    return _Forms(selection.spellings[placed], selection.rows[placed], own[placed])


def _bake(forms: _Forms, size: int) -> Numbers:
    """Move the cell of a row's only form into the row, and return each row's."""
    alone = np.bincount(forms.rows)[forms.rows] == 1
    baked = np.zeros(size, np.int64)
    baked[forms.rows[alone]], forms.cells[alone] = forms.cells[alone], 0
    return baked


def _splits(selection: Selection, numbers: Numbers, first: int) -> tuple[_Forms, list[int]]:
    """Words that are given as their parts are the forms of one row past the vocabulary. Cells point into parts."""
    words: list[int] = []
    starts, all_parts = [], list[int]()
    for word, parts in selection.splits.items():
        if all(numbers[part] != ABSENT for part in parts):
            numbers[word] = first + len(words)
            words.append(word)
            starts.append(len(all_parts))
            all_parts += [*numbers[parts].tolist(), sections.END_OF_PARTS]
    return _Forms(np.array(words, int), np.full(len(words), len(selection.units)), np.array(starts, int)), all_parts


def _labels(lexicon: Lexicon, selection: Selection) -> Texts:
    """A row's label is its headword. A concept's is that of its word in the earliest language."""
    units = selection.units.copy()
    of_concept = (lexicon.units["kind"][units] == CONCEPT)[selection.rows]
    rows, words = selection.rows[of_concept], lexicon.spellings.take(selection.spellings[of_concept])
    earliest = best_of_each(rows, words["language"])
    units[rows[earliest]] = words["unit"][earliest]
    return lexicon.headwords(units)


class _Text:
    """Each row's label and then its forms, in UTF-16. A text that repeats the latest label is not stored again."""

    def __init__(self, labels: Texts, forms: Texts, rows: Numbers) -> None:
        size, shown = len(labels), labels
        if (labels.sizes > MAX_SPELLING).any():
            shown = Texts.of(label[:MAX_SPELLING] for label in labels.strings())
        rows = rows.clip(max=size - 1)
        repeats = np.concatenate([[False], shown[1:].equals(labels[:-1]), forms.equals(labels[rows])])
        order = np.argsort(np.concatenate([np.arange(size), rows]), kind="stable")
        stored = order[~repeats[order]]
        self.pool, lengths = (shown + forms)[stored].utf16()
        if lengths.max() > 255:
            raise ValueError("a group is too long")

        # Which stored text stands for each label, and then for each form.
        source = np.zeros(len(repeats), np.int32)
        source[stored] = np.arange(len(stored))
        of_label = np.maximum.accumulate(source[:size])
        of_form = np.where(repeats[size:], of_label[rows], source[size:])
        offsets = lengths.cumsum(dtype=np.uint32) - lengths.astype(np.uint32)
        self.label_offsets, self.label_lengths = offsets[of_label], lengths[of_label]
        self.form_offsets, self.form_lengths = offsets[of_form], lengths.astype(np.uint8)[of_form]


def _form_records(lexicon: Lexicon, forms: _Forms, roles: Roles, text: _Text, size: int, weights: Numbers) -> Records:
    spellings = lexicon.spellings.take(forms.spellings)
    own_roles, languages = np.where(forms.rows < size, roles.of(spellings), sections.WORD), spellings["language"]
    return records(
        sections.MEANING["forms"],
        len(spellings),
        row=forms.rows,
        cell=forms.cells,
        unit=lexicon.units["id"][spellings["unit"]],
        text=text.form_offsets,
        length=text.form_lengths,
        language=np.where(languages == lexicon.languages.code, sections.NEUTRAL, languages),
        roles=own_roles | np.array(lexicon.languages.turkic)[languages] * sections.TURKIC,
        weight=weights,
        rank=spellings["rank"],
        cost=roles.costs(spellings, own_roles),
    )


def _attachments(lexicon: Lexicon, numbers: Numbers, forms: _Forms, size: int) -> dict[str, list[tuple[int, bool]]]:
    """The attachments that have a row, the most used first, as a form and whether a space lies between."""
    found: dict[str, dict[tuple[int, bool], int]] = {"before": {}, "after": {}}
    for language, entries in enumerate(lexicon.attachments):
        bare = [text.removesuffix(" ") if slot == "before" else text.removeprefix(" ") for slot, text, _ in entries]
        for entry, text, word in zip(entries, bare, lexicon.find(bare, language).tolist(), strict=True):
            spelling = lexicon.piece(text) if word == ABSENT else word
            if spelling == ABSENT or (entry.slot == "before" and "\n" in text):
                continue
            if (form := int(numbers[spelling])) != ABSENT and forms.rows[form] < size:
                found[entry.slot][form, text != entry.text] = int(lexicon.spellings["uses"][spelling])
    ranked = {
        slot: sorted(uses, key=lambda value: (-uses[value], value))[:_MAX_ATTACHMENTS] for slot, uses in found.items()
    }
    if lexicon.rules.margins:  # a line's end is then a modifier of its own, and takes some of the bits
        texts = lexicon.texts(forms.spellings[[form for form, _ in ranked["after"]]]).strings()
        within_lines = [value for value, text in zip(ranked["after"], texts, strict=True) if "\n" not in text]
        ranked["after"] = within_lines[:_MAX_AFTER_BESIDE_ENDINGS]
    return ranked
