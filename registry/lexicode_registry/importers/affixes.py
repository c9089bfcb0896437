"""A Hunspell .aff file, and the words that its prefixes and suffixes make of a stem. See hunspell(5).

Hunspell itself only takes affixes off a word, and the libraries that wrap or port it do not list a stem's forms.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from lexicode.inputs.textio import ESCAPING
from lexicode.words.problems import Problem, quoted
from lexicode_registry.importers.resource import MALFORMED

Flags = frozenset[str]

# Directives that name one flag.
_MARKERS = ("NEEDAFFIX", "CIRCUMFIX", "FORBIDDENWORD", "ONLYINCOMPOUND", "SUBSTANDARD", "WARN")
_CONDITION = re.compile(r"\[(\^?)([^\]]+)\]|(.)")


class Affix(NamedTuple):
    is_prefix: bool
    flag: str
    combines: bool  # with an affix at the other end
    strip: str
    append: str
    condition: re.Pattern[str]
    length: int  # of the condition
    edge: re.Pattern[str]  # what the condition asks of the word's outermost letter
    flags: Flags  # of the word that it makes
    fields: tuple[str, ...]  # morphological, such as is:plural


class AffixedWord(NamedTuple):
    text: str
    affixes: tuple[Affix, ...] = ()


@dataclass
class Affixes:
    encoding: str
    by_flag: dict[str, list[Affix]] = field(default_factory=lambda: defaultdict(list))
    markers: dict[str, str] = field(default_factory=dict)
    flag_type: str = ""
    flag_aliases: list[str] = field(default_factory=list)
    field_aliases: list[tuple[str, ...]] = field(default_factory=list)
    output: dict[str, str] = field(default_factory=dict)
    ignored: str = ""
    full_strip: bool = False
    # Two prefixes and one suffix, where otherwise a word may have one prefix and two suffixes.
    complex_prefixes: bool = False
    # The number of rules that each class has yet to list, and whether they combine.
    _open: dict[tuple[str, str], tuple[int, bool]] = field(default_factory=dict)
    _by_edge: dict[tuple[Flags, bool, str], list[Affix]] = field(default_factory=dict)
    # The flags of suffixes, and those of prefixes.
    _flags_at: tuple[set[str], set[str]] = field(default_factory=lambda: (set(), set()))
    _tables: set[str] = field(default_factory=set)

    def declare(self, line: str) -> None:
        """Take in one line of the file. Directives for suggestions and compounds say nothing of a word's forms."""
        name, *values = re.split("[ \t]+", line)
        name = "NEEDAFFIX" if name == "PSEUDOROOT" else name
        if name in ("PFX", "SFX"):
            self._affix(name, values)
        elif name in ("AF", "AM", "OCONV") and name not in self._tables:
            # A table's first line is its length.
            self._tables.add(name)
        elif name == "AF":
            self.flag_aliases.append("".join(values[:1]))
        elif name == "AM":
            self.field_aliases.append(tuple(values))
        elif name == "OCONV" and len(values) > 1:
            self.output[values[0]] = values[1]
        elif name in _MARKERS and values:
            self.markers[name] = self._flag(values[0])
        elif name == "FLAG" and values:
            self.flag_type = values[0]
        elif name == "IGNORE" and values:
            self.ignored = values[0]
        self.full_strip |= name == "FULLSTRIP"
        self.complex_prefixes |= name == "COMPLEXPREFIXES"

    def _affix(self, name: str, values: list[str]) -> None:
        if len(values) < 3:
            raise Problem(MALFORMED, f"a {name} line has a flag and at least two more fields; complete it")
        flag = self._flag(values[0])
        left, combines = self._open.get((name, flag), (0, False))
        if not left:
            if not (values[2].isascii() and values[2].isdigit() and len(values[2]) < 9):
                raise Problem(
                    MALFORMED, f"the class {quoted(flag)} has more rules than its first line says; correct it"
                )
            self._open[name, flag] = int(values[2]), values[1] == "Y"
            return
        self._open[name, flag] = left - 1, combines
        written, _, flags = values[2].partition("/")
        strip, append = ("" if text == "0" else self.without_ignored(text) for text in (values[1], written))
        steps = [
            f"[{negated}{re.escape(listed)}]" if listed else "." if letter == "." else re.escape(letter)
            for negated, listed, letter in _CONDITION.findall("".join(values[3:4]))
        ]
        condition, fields = re.compile("".join(steps)), self.fields(values[4:])
        is_prefix = name == "PFX"
        edge = re.compile("".join(steps[:1] if is_prefix else steps[-1:]))
        self._flags_at[is_prefix].add(flag)
        self.by_flag[flag].append(
            Affix(is_prefix, flag, combines, strip, append, condition, len(steps), edge, self.flags(flags), fields)
        )

    def flags(self, written: str) -> Flags:
        if self.flag_aliases and written.isdecimal():
            written = "".join(self.flag_aliases[int(written[:9]) - 1 :][:1])
        return frozenset(self._split(written))

    def _flag(self, written: str) -> str:
        return "".join(self._split(written)[:1])

    def _split(self, written: str) -> list[str]:
        """Unless the file says otherwise, a flag is a byte or two, even where the words are in UTF-8."""
        if self.flag_type == "num":
            return [flag.lstrip("0") or "0" for flag in written.split(",") if flag]
        if self.flag_type.upper() != "UTF-8":
            written = written.encode(self.encoding.removesuffix("-sig"), ESCAPING).decode("latin-1")
        return re.findall(".." if self.flag_type == "long" else ".", written)

    def fields(self, written: list[str]) -> tuple[str, ...]:
        if self.field_aliases and written and written[0].isdecimal():
            return next(iter(self.field_aliases[int(written[0][:9]) - 1 :]), ())
        return tuple(item for item in written if item[2:3] == ":")

    def without_ignored(self, text: str) -> str:
        return text.translate(dict.fromkeys(map(ord, self.ignored))) if self.ignored else text

    def shown(self, text: str) -> str:
        """A dictionary may keep its words in a spelling of its own, and say how they are shown."""
        if not self.output:
            return text
        return self._converted.sub(lambda found: self.output[found[0]], text)

    @cached_property
    def _converted(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, sorted(self.output, key=len, reverse=True))))

    def has(self, flags: Flags, *markers: str) -> bool:
        return any(self.markers.get(marker) in flags for marker in markers)

    def expand(self, stem: str, flags: Flags) -> Iterator[AffixedWord]:
        """Every word that Hunspell would accept as the stem with one affix or more."""
        return filter(self._is_whole, self._candidates(AffixedWord(stem), flags))

    def _candidates(self, stem: AffixedWord, flags: Flags) -> Iterator[AffixedWord]:
        # Two affixes may stand at the inner end, and one at the outer.
        inner, outer = self.complex_prefixes, not self.complex_prefixes
        outer_rules = self._flags_at[outer]
        outer_flags = flags & outer_rules
        yield from self._applied(stem, flags, outer)
        # An outer affix may itself allow inner ones that the stem does not.
        lent = {flag for affix in self._rules(flags, outer) if affix.combines for flag in affix.flags} - flags
        for once in self._applied(stem, flags | lent, inner):
            for word in (once, *self._applied(once, once.affixes[0].flags, inner)):
                is_lent = once.affixes[0].flag in lent
                if not is_lent:
                    yield word
                if once.affixes[0].combines and word.affixes[-1].combines:
                    allowed = outer_flags.union(*(outer_rules & affix.flags for affix in word.affixes))
                    for whole in self._applied(word, allowed, outer):
                        last = whole.affixes[-1]
                        if last.combines and (not is_lent or once.affixes[0].flag in last.flags):
                            yield whole

    def _rules(self, flags: Flags, is_prefix: bool) -> Iterator[Affix]:
        classes = (self.by_flag[flag] for flag in sorted(flags & self._flags_at[is_prefix]))
        return (affix for rules in classes for affix in rules if affix.is_prefix == is_prefix)

    def _fitting(self, flags: Flags, is_prefix: bool, letter: str) -> list[Affix]:
        """The few rules, of perhaps thousands, that may apply to a word with this letter at their end."""
        if (key := (flags, is_prefix, letter)) not in self._by_edge:
            self._by_edge[key] = [
                affix
                for affix in self._rules(flags, is_prefix)
                if (affix.strip[:1] if is_prefix else affix.strip[-1:]) in ("", letter) and affix.edge.match(letter)
            ]
        return self._by_edge[key]

    def _applied(self, word: AffixedWord, flags: Flags, is_prefix: bool) -> Iterator[AffixedWord]:
        text = word.text
        for affix in self._fitting(flags, is_prefix, text[:1] if is_prefix else text[-1:]):
            kept = len(text) - len(affix.strip)
            if (kept < 1 and not self.full_strip) or affix.length > len(text):
                continue
            if is_prefix and text.startswith(affix.strip) and affix.condition.match(text):
                yield AffixedWord(affix.append + text[len(affix.strip) :], (*word.affixes, affix))
            elif not is_prefix and text.endswith(affix.strip) and affix.condition.match(text, len(text) - affix.length):
                yield AffixedWord(text[:kept] + affix.append, (*word.affixes, affix))

    def _is_whole(self, word: AffixedWord) -> bool:
        if all(self.has(affix.flags, "NEEDAFFIX") for affix in word.affixes):
            return False
        if any(self.has(affix.flags, "ONLYINCOMPOUND", "FORBIDDENWORD", "SUBSTANDARD") for affix in word.affixes):
            return False
        # A circumfix needs both its ends.
        return len({affix.is_prefix for affix in word.affixes if self.has(affix.flags, "CIRCUMFIX")}) != 1
