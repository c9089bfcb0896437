"""The rule that cuts text into chunks before a byte-level BPE merges within them.

Most bases cut at every space and every vowel sign, so no merge could make a Vietnamese or a Sinhala word. llama.cpp
runs only the rules that it has by name, and each of those also cuts other scripts or code otherwise than the base did.
So the new rule is the base's own, widened for the new languages' letters alone, and names the nearest of llama.cpp's.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain

import numpy as np

from lexicode.fitting.merging import BREAK
from lexicode.stock import english
from lexicode.stock.bpe import Bpe, Json, as_bytes, steps
from lexicode.stock.usage import commonest

BASE, MARKS, PHRASES, NEWEST = "base", "marks", "superbpe", "k2-horizon"

_WORD = r"\p{L}[\p{L}\p{M}\x{200C}\x{200D}]*"
_OTHER = r"[^\p{L}\p{N}]"
# Looking no further than a hundred digits ahead keeps the time linear.
_THOUSANDS = r"\p{N}{1,3}(?=(?:\p{N}{3}){0,33}(?!\p{N}))|\p{N}{3}"
_ENDINGS = "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_BLANKS = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
_LLAMA3 = _ENDINGS + r"|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|" + _BLANKS
_CAPITALS, _SMALL = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD = r"[^\r\n\p{L}\p{N}]?"


def _cased(endings: str, digits: str) -> str:
    words = f"{_LEAD}{_CAPITALS}*{_SMALL}+{endings}|{_LEAD}{_CAPITALS}+{_SMALL}*{endings}"
    return rf"{words}|\p{{N}}{digits}| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|{_BLANKS}"


# By llama.cpp's name for them, each as the patterns that it applies in turn.
RULES: dict[str, tuple[str, ...]] = {
    "gpt-2": (_GPT2,),
    "smollm": (r"\p{N}", _GPT2),
    "llama-bpe": (_LLAMA3,),
    "qwen2": (_LLAMA3.replace("{1,3}", ""),),
    # llama.cpp cuts only digits, in threes from the right. Also cutting after a run of words keeps chunks short, and
    # changes nothing, since no token spans such a place.
    PHRASES: (rf"{_OTHER}*{_WORD}(?:[ '’]{_WORD})*|{_OTHER}+|{_THOUSANDS}",),
    "qwen35": (_ENDINGS + r"|[^\r\n\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|" + _BLANKS,),
    "deepseek-v3": (
        r"\p{N}{1,3}",
        "[一-龥\u3040-ゟ゠-ヿ]+",
        r"[!-/:-@\[-`{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|" + _BLANKS,
    ),
    "tekken": (_cased("", ""),),
    "gpt-4o": (_cased(f"{_ENDINGS}?", "{1,3}"),),
    NEWEST: (_LLAMA3.replace(r"\p{L}+", r"[\p{L}\p{M}\x{200C}\x{200D}]+"),),
}
# llama.cpp looks a whole chunk up in the vocabulary before it merges, under these rules alone.
LOOK_UP_CHUNKS = ("llama-bpe", "tekken")
# llama.cpp's copies of these rules leave the marks out of a word.
CUT_AT_MARKS = ("tekken", "gpt-4o")
# In transformers 5 GPT2Tokenizer builds its own rule. It cannot take this setting, so it fails and gives no wrong ids.
REFUSED_BY_GPT2 = {"add_prefix_space": None}
_NAMING = "(?#nearest in llama.cpp: {})"
_NEAREST = re.compile(r"\(\?#nearest in llama\.cpp: ([\w-]+)\)")
WIDER = (PHRASES, "qwen35", "deepseek-v3", NEWEST)

_MOST_CHANGED = 0.005
_LEAST_SAVED = 0.05
_SAMPLE = 3000


def choose(base: Bpe, uses: Mapping[str, float]) -> tuple[str, Bpe]:
    """The rule for these words, by name, and the base with that rule."""
    if base.byte_level:
        common = list(commonest({text: uses[text] for text in uses if any(map(str.isalpha, text))}, _SAMPLE))
        weights = np.array([uses[text] for text in common])

        def chunks(bpe: Bpe) -> float:
            cuts = bpe.cut(common)
            return float(weights[cuts.texts[cuts.symbols == BREAK]].sum())

        if not any(map(_has_letter_runs, steps(base.spec["pre_tokenizer"]))):
            marked = weights @ [*map(has_marks, common)] > _MOST_CHANGED * weights.sum()
            return BASE, _with_stand_in(base) if marked else base
        enough = chunks(base) * (1 - _LEAST_SAVED)
        for name in (*WIDER, MARKS) if weights.sum() < enough else ():
            other = with_rule(base, name)
            if chunks(other) < enough and _keeps_english(base, other):
                return name, _widened(base, name, uses)
    return BASE, base


def has_marks(text: str) -> bool:
    return any(unicodedata.category(character)[0] == "M" for character in text)


def _has_letter_runs(step: Json) -> bool:
    """Only such a rule can be widened. Those that go by letter case, as Tekken's does, keep marks already."""
    return bool(step.get("use_regex")) or r"\p{L}+" in step.get("pattern", {}).get("Regex", "")


def _with_stand_in(base: Bpe) -> Bpe:
    """The base's rule as it is. If llama.cpp's copy of it cuts at marks, it names one that does not."""
    others = (name for name in WIDER if name != PHRASES and _keeps_english(base, with_rule(base, name)))
    if llama_cpp_name(base) not in CUT_AT_MARKS or not (name := next(others, None)):
        return base
    first, *rest = steps(base.spec["pre_tokenizer"])
    noted = first | {"pattern": {"Regex": first["pattern"]["Regex"] + _NAMING.format(name)}}
    return base.changed(pre_tokenizer=_sequence([noted, *rest]))


def with_rule(base: Bpe, name: str) -> Bpe:
    if name == BASE:
        return base
    old = steps(base.spec["pre_tokenizer"])
    to_bytes = next(step for step in old if step["type"] == "ByteLevel") | {"use_regex": False}
    if name == MARKS:
        return _with_words(base, _WORD)
    model: Json = {"merges": _blanks_last(base)} if name == PHRASES else {}
    return base.changed(model, pre_tokenizer=_sequence([*map(_split, RULES[name]), to_bytes]))


def _widened(base: Bpe, name: str, uses: Mapping[str, float]) -> Bpe:
    """The base's rule, in which a word of these scripts goes on as far as under the rule of that name."""
    seen = {character for text in commonest(dict(uses), 10 * _SAMPLE) for character in text}
    marks = {character for character in seen if has_marks(character)}
    marks |= seen & {"\u200c", "\u200d"} if name in (PHRASES, NEWEST, MARKS) else set()
    blocks = sorted({ord(character) >> 7 for character in seen if character.isalpha()})
    first = "".join(rf"\x{{{block << 7:X}}}-\x{{{block << 7 | 127:X}}}" for block in blocks)
    inside = "".join(rf"\x{{{ord(mark):X}}}" for mark in sorted(marks))
    word = rf"(?=[{first}])\p{{L}}[\p{{L}}{inside}]*"
    words = f"{word}(?: {word})*" if name == PHRASES else word
    return _with_words(base, rf"(?:{words}|\p{{L}}+)" + _NAMING.format(name) * (name != MARKS))


def _with_words(base: Bpe, word: str) -> Bpe:
    """The base's own steps, with this pattern for a run of letters."""
    old = steps(base.spec["pre_tokenizer"])
    to_bytes = next(step for step in old if step["type"] == "ByteLevel") | {"use_regex": False}
    return base.changed(pre_tokenizer=_sequence([*_replacing_letters(old, word), to_bytes]))


def nearest_in_llama_cpp(bpe: Bpe) -> str | None:
    """The rule that stands in there for one that was widened."""
    named = _NEAREST.findall(
        "".join(step.get("pattern", {}).get("Regex", "") for step in steps(bpe.spec["pre_tokenizer"]))
    )
    return named[0] if named else None


def llama_cpp_name(bpe: Bpe) -> str | None:
    """llama.cpp's name for this tokenizer's rule, if it has one."""
    patterns = []
    for step in steps(bpe.spec["pre_tokenizer"]):
        if step["type"] == "Digits" and step["individual_digits"]:
            patterns.append(r"\p{N}")
        elif step["type"] == "Split" and (step["behavior"], step["invert"]) in (("Isolated", False), ("Removed", True)):
            patterns.append(step["pattern"].get("Regex"))
        elif step["type"] == "ByteLevel" and not step["add_prefix_space"]:
            patterns += [_GPT2] * step["use_regex"]
        else:
            return None
    return next((name for name, rule in RULES.items() if list(rule) == patterns), None)


def _keeps_english(base: Bpe, other: Bpe) -> bool:
    """Whether a sample of prose and code keeps all its tokens, but for a few that are blank."""
    before, after = (Counter(chain.from_iterable(bpe.encode(english.FITTED))) for bpe in (base, other))
    lost = before - after
    blank = all(base.spellings[token].isspace() for token in lost)
    return blank and lost.total() <= _MOST_CHANGED * before.total()


def _replacing_letters(splitters: list[Json], word: str) -> Iterator[Json]:
    for step in splitters:
        if step["type"] == "ByteLevel":
            yield from [_split(_GPT2.replace(r"\p{L}+", word))] * step["use_regex"]
        elif pattern := step.get("pattern", {}).get("Regex"):
            yield step | {"pattern": {"Regex": pattern.replace(r"\p{L}+", word)}}
        else:
            yield step


def _blanks_last(base: Bpe) -> list[list[str]]:
    """The base's merges, in an order that does for blanks what GPT-2's rule did by cutting.

    That rule leaves an indentation's last space to the word after it, so blanks are joined only after all else. It
    also cuts before the last of several line ends, so no blank token may end in one; the others are then made from
    any two parts.
    """
    blanks, line_ends = as_bytes(b" \t\r\n"), tuple(as_bytes(b"\r\n"))
    merges = [merge for merge in base.model["merges"] if "".join(merge).strip(blanks)]
    made = set(blanks)
    for token in base.tokens:
        if len(token) > 1 and not token.strip(blanks) and not token.endswith(line_ends):
            made.add(token)
    for token in base.tokens:
        if token in made:
            merges += [[token[:at], token[at:]] for at in range(1, len(token)) if {token[:at], token[at:]} <= made]
    return merges


def _split(pattern: str) -> Json:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


def _sequence(splitters: list[Json]) -> Json:
    return {"type": "Sequence", "pretokenizers": splitters}
