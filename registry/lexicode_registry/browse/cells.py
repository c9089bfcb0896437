"""The cells that a language's words usually have, from which an empty paradigm is drawn."""

from collections import defaultdict

from lexicode.words.features import INVENTORY
from lexicode_registry.browse.figures import Figures
from lexicode_registry.browse.snapshot import Snapshot, holds

PARTS_OF_SPEECH = [
    feature.tag for feature in INVENTORY if feature.category == "part of speech" and not feature.alias_of
]

_SAMPLE = 2_000
_MAX_CELLS = 48
# A cell is usual if it is filled at least this often, beside the commonest one of its part of speech.
_USUAL = 0.2
# For a language that has no forms of these yet.
_FIRST_CELLS = {"N": ["N;SG", "N;PL"], "V": ["V;PRS", "V;PST", "V;FUT"], "ADJ": ["ADJ;CMPR", "ADJ;SPRL"]}

_FILLED = f"""
SELECT inflection, count(*) AS total
FROM (SELECT id FROM units u WHERE language = %(language)s AND kind = 'lemma' AND {holds("u")}
      ORDER BY zipf DESC, id LIMIT {_SAMPLE}) u,
LATERAL (SELECT DISTINCT inflection FROM forms f WHERE f.unit = u.id AND {holds("f")}) f
GROUP BY 1 ORDER BY 2 DESC, 1
"""


def part_of_speech(bundle: str) -> str:
    first = bundle.partition(";")[0]
    return first if first in PARTS_OF_SPEECH else ""


def usual_cells(figures: Figures, snapshot: Snapshot, language: str) -> dict[str, list[str]]:
    """By part of speech. They are those of the last release, unless that has no forms in the language."""
    released = snapshot.release_before()
    usual = figures.get(f"cells {language}", lambda: _usual(released, language), released) if released else {}
    return _FIRST_CELLS | (usual or _usual(snapshot, language))


def _usual(snapshot: Snapshot, language: str) -> dict[str, list[str]]:
    cells: dict[str, list[str]] = defaultdict(list)
    commonest: dict[str, int] = {}
    for bundle, total in snapshot.rows(_FILLED, prepare=False, language=language):
        part = part_of_speech(bundle)
        if part and bundle != part and total >= _USUAL * commonest.setdefault(part, total):
            cells[part].append(bundle)
    return {part: bundles[:_MAX_CELLS] for part, bundles in cells.items()}
