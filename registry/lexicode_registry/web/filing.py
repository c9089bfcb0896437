"""Filing a word as a form of another: the lemmas and the cells that are offered, and the edit that a choice makes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from lexicode.words.features import is_bundle
from lexicode_registry.browse import analogies
from lexicode_registry.browse.analogies import Offer, Pattern, Precedent
from lexicode_registry.browse.cells import part_of_speech, usual_cells
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.browse.views import UnitSummary
from lexicode_registry.proposals import drafts, edits
from lexicode_registry.proposals.changes import Identity
from lexicode_registry.proposals.validation import validate
from lexicode_registry.support.refusals import RefusalError
from lexicode_registry.web.forms import PostedForm, about
from lexicode_registry.web.visits import Visit

# The choice of a word that is no form, but the same word in another spelling.
SAME_WORD = "same"

_FITTING, _OTHERS, _LEMMAS = 4, 40, 4


class CellChoices(NamedTuple):
    fitting: list[Precedent]  # in which the lemma would be spelled as the word is
    others: list[Precedent]  # with no lemma or form where the language has none yet


class Filing:
    """What is known of how one language inflects, with what a visitor's draft adds to that."""

    def __init__(self, visit: Visit, snapshot: Snapshot, language: str) -> None:
        self._visit, self._snapshot, self._language = visit, snapshot, language
        filed = [change for edit in visit.draft for change in edit.changes if edits.is_filing(change, language)]
        words = snapshot.units(edits.unit_id(change) for change in filed)
        examples = [Precedent(c["into"]["text"], words[edits.unit_id(c)].text, c["features"]) for c in filed]
        self._patterns: list[Pattern] = analogies.patterns(visit.service.figures, snapshot, language, examples)

    def offers(self, words: Sequence[UnitSummary]) -> dict[int, list[Offer]]:
        """For each word, its likeliest few lemmas, each with its likeliest cell."""
        drafted = edits.new_lemmas(self._visit.draft, self._language)
        found = analogies.offers(self._snapshot, self._language, [word.text for word in words], self._patterns, drafted)
        best = {word.id: {offer.lemma: offer for offer in reversed(found[word.text])} for word in words}
        return {word.id: sorted(best[word.id].values(), key=found[word.text].index)[:_LEMMAS] for word in words}

    def cells(self, word: str, lemma: str) -> CellChoices:
        fitting, others = analogies.cells_for(word, lemma, self._patterns)
        named = [example for example in (*fitting[_FITTING:], *others) if is_bundle(example.inflection)][:_OTHERS]
        listed = {example.inflection for example in (*fitting, *named)}
        usual = usual_cells(self._visit.service.figures, self._snapshot, self._language)
        # A form may also say only what kind of word its lemma is.
        bare = [*(cell for cells in usual.values() for cell in cells if not named), "N", "V", "ADJ"]
        named += [Precedent("", "", cell) for cell in bare if cell not in listed]
        return CellChoices(fitting[:_FITTING], sorted(named, key=lambda example: part_of_speech(example.inflection)))


def chosen_cell(form: PostedForm) -> str:
    """A cell from the longer list goes before a marked one, as it takes more to choose it."""
    if not (cell := form["other"] or form["cell"]):
        with about("cell"):
            raise RefusalError(422, "empty", "say which form it is")
    return "" if cell == SAME_WORD else cell


def file_under(connection: Connection, owner: str, word: UnitSummary, lemma: str, cell: str, *, may_add: bool) -> None:
    """A lemma that neither the catalogue nor the draft has is added only if that was asked for."""
    drafts.wait_for_turn(connection, owner)
    if not lemma.strip():
        raise RefusalError(422, "empty", "this is needed; fill it in")
    into: dict[str, Any] = {"language": word.language, "text": lemma.strip()}
    scope = validate(Snapshot(connection), drafts.flattened(drafts.edits(connection, owner))).scope
    if scope.find(scope.key_to_add(Identity(**into))[0]) is None:
        if not may_add:
            raise RefusalError(
                422, "new-lemma", "there is no such word yet; check its spelling, or add it as a new word"
            )
        drafts.put(connection, owner, edits.new_word(into))
    drafts.put(connection, owner, edits.merge(word, into, cell))
