"""What a table of encoder 2 holds beyond its rows and listed forms."""

import json
import re
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicode.compiler.languages import Languages
from lexicode.compiler.respellings import Respelled, check, marks_of, respell
from lexicode.formats import sections
from lexicode.formats.profile import Profile
from lexicode.formats.records import KINDS, Respelling
from lexicode.formats.sections import ADDED_MEANING, CELL_SHIFT, Rules
from lexicode.support.arrays import Numbers, Records, records

Meaning = dict[str, NDArray[Any]]

# Costs and weights are in bands: tenths of a power of ten.
_RULES = Rules(switch_cost=40, evidence_floor=20, minor_cost=9, passage=4096, own_case=1, final_dots=1, fragments=1)
# A passage is less likely to be in any language but the first, and less again each time that its weight halves. The
# steps grow, since the rarest languages are far rarer than their weights say, and their short lists give high bands.
_ENTRY_COSTS = (3, 6, 9, 12, 21, 30)
# Programs are written in English, so their words, operators and indentation speak for it. Otherwise `size` alone on a
# line would be Turkish, and an identifier's id would change from line to line.
_CODE_LANGUAGE = "en"
_CODE_WEIGHTS = {re.compile(r"[=_{}\\]|\(\)|\):"): 45, re.compile(r"^(   |\t)"): 35}
_MAX_AFTER = (1 << sections.ENDING_SHIFT - sections.AFTER_SHIFT) - 1
_RESPELLED_RANK = 1 << 15


def complete(
    meaning: Meaning,
    languages: Languages,
    profile: Profile,
    respellings: Mapping[str, list[Respelling]],
    borrowings: Records,
) -> Meaning:
    """Takes and returns sections with their end records. `borrowings` has none."""
    by_language = [[], *(respellings.get(tag, []) for tag in languages.tags[1:-1])]
    of_words = np.isin(meaning["rows"]["kind"], sections.WORD_KINDS)[meaning["forms"]["row"][borrowings["form"]]]
    for own in by_language:
        check(own)
    _weigh_code(meaning)
    added = {
        "rules": np.array([_rules(meaning, languages.tags, profile)], ADDED_MEANING["rules"]),
        "languages": _languages(meaning, languages.weights[:-1], by_language),
        "borrowings": borrowings[of_words],
        "ranges": _with_line_breaks(meaning["ranges"][:-1]),
        "after": _within_lines(meaning, meaning["after"][:-1])[:_MAX_AFTER],
    }
    meaning = meaning | {name: np.append(section, np.zeros(1, section.dtype)) for name, section in added.items()}
    return _with_respelled(meaning, _respelled(meaning, by_language))


def _text(meaning: Meaning, offset: int, length: int) -> str:
    return meaning["text"][offset : offset + length].tobytes().decode("utf-16-le")


def _rules(meaning: Meaning, tags: list[str], profile: Profile) -> Rules:
    """The margins are the rows that follow the controls. Attached words take the bits of a prefix."""
    rows = meaning["rows"]
    first = int(np.argmax(rows["kind"] != KINDS.index("control")))
    following = rows[first : first + len(sections.PREFIXES) + len(sections.ENDINGS)]
    labels = [_text(meaning, *label) for label in following[["label", "label_length"]].tolist()]
    prefixes = len([*takewhile(sections.PREFIXES.__contains__, labels)])
    endings = len([*takewhile(sections.ENDINGS.__contains__, labels[prefixes:])])
    if profile.share == "surface":  # which is for comparing with plain tokenizers, where a line end is a token
        endings = 0
    if profile.attach:
        first, prefixes = first + prefixes, 0
    code_language = tags.index(_CODE_LANGUAGE) if _CODE_LANGUAGE in tags else sections.NEUTRAL
    return _RULES._replace(code_language=code_language, first_margin=first, prefixes=prefixes, endings=endings)


def _languages(meaning: Meaning, weights: list[int], respellings: list[list[Respelling]]) -> Records:
    languages = records(ADDED_MEANING["languages"], len(weights))
    for number, weight in enumerate(weights[2:], 2):
        halvings = (max(weights[1:]) // max(weight, 1)).bit_length() - 1
        languages["entry_cost"][number] = _ENTRY_COSTS[min(max(halvings, 0), len(_ENTRY_COSTS) - 1)]
    # A language's script is the group that most of its forms start in.
    pairs = meaning["forms"]["language"].astype(np.int32) << 8 | _first_groups(meaning)
    languages["group"] = np.bincount(pairs, minlength=len(weights) << 8).reshape(-1, 256).argmax(axis=1)
    for number, marks in enumerate(map(marks_of, respellings)):
        languages["marks"][number, : len(marks)] = marks
    return languages


def _first_groups(meaning: Meaning) -> Numbers:
    """Of each form. One that starts beyond the first plane counts as a symbol."""
    ranges = meaning["ranges"][:-1]
    groups = np.repeat(ranges["group"], ranges["last"] - ranges["first"] + 1)
    return np.asarray(groups[meaning["text"][meaning["forms"]["text"]]])


def _weigh_code(meaning: Meaning) -> None:
    forms = meaning["forms"]
    marks = np.isin(_first_groups(meaning), (sections.SYMBOL, sections.BLANK)) & (forms["language"] == sections.NEUTRAL)
    for number in np.flatnonzero(marks).tolist():
        text = _text(meaning, *forms[["text", "length"]][number].tolist())
        forms["weight"][number] = max(weight * bool(sign.search(text)) for sign, weight in _CODE_WEIGHTS.items())


def _with_line_breaks(ranges: Records) -> Records:
    """LF and CR get a group of their own, so that a line's end is a chunk."""
    breaks = [ord("\n"), ord("\r")]
    firsts = np.union1d(ranges["first"], [*breaks, *(point + 1 for point in breaks)])
    ranges = np.take(ranges, np.searchsorted(ranges["first"], firsts, "right") - 1)
    ranges["first"], ranges["last"][:-1] = firsts, firsts[1:] - 1
    ranges["group"][np.isin(firsts, breaks)] = sections.LINE_BREAK
    return ranges


def _within_lines(meaning: Meaning, attachments: Records) -> Records:
    places = meaning["forms"][attachments["form"]][["text", "length"]].tolist()
    return np.asarray(attachments[np.array(["\n" not in _text(meaning, *place) for place in places], bool)])


def _respelled(meaning: Meaning, respellings: list[list[Respelling]]) -> list[Respelled]:
    forms = meaning["forms"]
    is_word = (forms["roles"] & (sections.WORD | sections.CLAIMS) > 0) & (forms["row"] < len(meaning["rows"]) - 2)
    languages = forms["language"] * is_word
    order = np.argsort(languages, kind="stable")
    bounds = np.searchsorted(languages[order], np.arange(len(respellings) + 1))
    capitals = {point: upper for point, _, upper in meaning["casings"][:-1].tolist()}
    return [
        respelled
        for own, start, stop in zip(respellings, bounds, bounds[1:], strict=False)
        for respelled in respell(forms, meaning["text"], order[start:stop], own, capitals)
    ]


def _with_respelled(meaning: Meaning, respelled: list[Respelled]) -> Meaning:
    """Each respelled form follows its listed one, and every cell makes room for the number of a rule."""
    used = sorted({each.rule for each in respelled})
    schema = json.loads(meaning["schema"][:-1].tobytes()) | {"respellings": [sections.RESPELLINGS[n] for n in used]}
    meaning["schema"] = np.frombuffer(json.dumps(schema, separators=(",", ":")).encode() + b"\0", np.uint8)
    if not respelled:
        return meaning
    bits, listed = len(used).bit_length(), meaning["forms"]
    listed["cell"][listed["row"] < len(meaning["rows"]) - 2] <<= bits
    meaning["rows"]["baked"] <<= bits
    meaning["settings"]["language_shift"][0] += bits

    sources = np.concatenate([each.forms for each in respelled])
    fresh = listed[sources]
    values = np.repeat([used.index(each.rule) + 1 for each in respelled], [len(each.forms) for each in respelled])
    fresh["cell"] |= values.astype(np.uint32) << CELL_SHIFT
    fresh["rank"] |= _RESPELLED_RANK
    fresh["roles"][fresh["roles"] & sections.CLAIMS == 0] &= sections.WORD | sections.TURKIC
    meaning["text"] = _store_texts(meaning["text"], fresh, [text for each in respelled for text in each.texts])
    order = np.argsort(sources, kind="stable")
    meaning["forms"] = np.insert(listed, sources[order] + 1, fresh[order])
    _renumber_forms(meaning, sources[order])
    return meaning


def _store_texts(pool: Numbers, forms: Records, texts: list[str]) -> Numbers:
    units = np.frombuffer(("\0".join(texts) + "\0").encode("utf-16-le"), "<u2")
    lengths = np.diff(np.flatnonzero(units == 0), prepend=-1) - 1
    forms["text"], forms["length"] = len(pool) - 1 + lengths.cumsum() - lengths, lengths
    return np.concatenate([pool[:-1], units[units != 0], pool[-1:]])


def _renumber_forms(meaning: Meaning, sources: Numbers) -> None:
    """`sources` are the sorted numbers of the forms after which one was put."""
    references = [meaning[name]["form"][:-1] for name in ("before", "after", "borrowings")]
    for numbers in (*references, meaning["parts"][:-1], meaning["rows"]["first_form"]):
        moved = numbers != sections.END_OF_PARTS
        numbers[moved] += np.searchsorted(sources, numbers[moved]).astype(np.uint32)
