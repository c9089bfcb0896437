"""Chunks, clusters, capitals and composition, by the table's own Unicode data and no other."""

from itertools import pairwise, takewhile

import numpy as np

from lexicode.formats import sections
from lexicode.formats.sections import CAPITAL, SMALL
from lexicode.formats.table import Table
from lexicode.words.casing import Casing

_JOINER = "\u200d"
_NO_WORDS = (sections.SYMBOL, sections.BLANK, sections.LINE_BREAK)


class CharacterData:
    def __init__(self, table: Table) -> None:
        ranges, casings = table["ranges"], table["casings"].tolist()
        lengths = ranges["last"] - ranges["first"] + 1
        self._groups = np.repeat(ranges["group"], lengths).tobytes()
        self._traits = np.repeat(ranges["traits"], lengths).tobytes()
        self.casing = Casing(casings)
        self._composites = {chr(base) + chr(mark): chr(whole) for base, mark, whole in table["composites"].tolist()}
        self._parts = {whole: parts for parts, whole in self._composites.items()}

    def has(self, character: str, trait: int) -> bool:
        return bool(character and self._traits[ord(character)] & trait)

    def chunks(self, text: str) -> list[str]:
        """Cut where the group changes, before a capital that opens a word, and after a run of line feeds.

        A single space before anything but a blank belongs to the chunk that follows it.
        """
        groups: list[int] = []
        for last, character in pairwise("\n" + text):
            groups.append(self._groups[ord(character)] or (sections.SYMBOL if last == "\n" else groups[-1]))
        groups.append(sections.BLANK)

        def leads(i: int) -> bool:
            return text[i] == " " and groups[i + 1] != sections.BLANK

        def cuts(i: int) -> bool:
            ends_capitals = (
                self.has(text[i - 1], CAPITAL) and self.has(text[i + 1 : i + 2], SMALL) and groups[i] == groups[i + 1]
            )
            opens_word = self.has(text[i], CAPITAL) and (self.has(text[i - 1], SMALL) or ends_capitals)
            return groups[i] != groups[i - 1] or opens_word or text[i - 1] == "\n" != text[i]

        starts = [i for i in range(len(text)) if i == 0 or leads(i) or (cuts(i) and not leads(i - 1))]
        return [text[start:end] for start, end in pairwise([*starts, len(text)])]

    def is_spaced(self, chunk: str) -> bool:
        return (
            len(chunk) > 1
            and chunk[0] == " "
            and self._groups[ord(chunk[1])] not in (sections.BLANK, sections.INHERITS)
        )

    def inside_cluster(self, text: str, at: int) -> bool:
        """Before a mark, within a conjunct, or after a virama that has a joiner on either side."""
        second_last, last = text[max(at - 2, 0) : max(at - 1, 0)], text[max(at - 1, 0) : at]
        linked = self.has(last, sections.LINKER) or (last == _JOINER and self.has(second_last, sections.LINKER))
        joined = (last == _JOINER and self.has(second_last, sections.VIRAMA)) or (
            second_last == _JOINER and self.has(last, sections.VIRAMA)
        )
        return self.has(text[at], sections.EXTENDS) or (linked and self.has(text[at], sections.CONSONANT)) or joined

    def clusters(self, text: str) -> list[str]:
        starts = [at for at in range(len(text)) if at == 0 or not self.inside_cluster(text, at)]
        return [text[start:end] for start, end in pairwise([*starts, len(text)])]

    def is_case_forced(self, passage: str, start: int, length: int) -> bool:
        """Whether a word's place explains its capitals: the first at the start of a sentence, or all in a heading."""
        capitals = [self.has(character, CAPITAL) for character in passage[start : start + length]]
        if capitals[0] and sum(capitals) == 1 and not self._is_inside_sentence(passage[max(start - 2, 0) : start]):
            return True
        if not any(capitals) or any(self.has(character, SMALL) for character in passage[start : start + length]):
            return False
        reach = sections.HEADING_REACH
        sides = passage[max(start - reach, 0) : start][::-1], passage[start + length : start + length + reach]
        near = ["".join(takewhile(lambda character: not self.has(character, SMALL), side)) for side in sides]
        others = sum(self.has(character, CAPITAL) for character in "".join(near))
        return others >= sections.HEADING_CAPITALS or (others > 0 and tuple(near) == sides)

    def _is_inside_sentence(self, before: str) -> bool:
        """Given the two characters before a word: a space, after a letter, a digit, a comma, a semicolon or nothing."""
        ends_word = before[:1] in ",;" or self._groups[ord(before[0])] not in _NO_WORDS
        return before == " " or (before.endswith(" ") and ends_word)

    def compose(self, text: str) -> tuple[str, list[int]]:
        """The composed text, and where in the text each of its characters began."""
        composed: list[str] = []
        origins = []
        for at, character in enumerate(text):
            if composed and (whole := self._composites.get(composed[-1] + character)):
                composed[-1] = whole
            else:
                composed.append(character)
                origins.append(at)
        return "".join(composed), [*origins, len(text)]

    def decompose(self, text: str) -> str:
        return "".join(self.decompose(self._parts[c][0]) + self._parts[c][1] if c in self._parts else c for c in text)
