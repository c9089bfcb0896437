"""What a reviewer should weigh, though it does not stand in a proposal's way."""

import re
from collections.abc import Callable, Iterator

import regex
from sqlalchemy import select

from lexicode import Tokenizer
from lexicode.formats.records import Source
from lexicode.formats.sections import MAX_PHRASE_CHUNKS
from lexicode.reasons import obstacle
from lexicode.words.problems import quoted
from lexicode_registry.catalogue import facts
from lexicode_registry.proposals.plan import Step, WritePlan
from lexicode_registry.store.models import State
from lexicode_registry.support.refusals import Finding

# A release is given to anyone, for any use, and is changed by whoever mirrors it.
_RESTRICTED = re.compile(r"\b(NC|ND|non-?commercial|no-?deriv\w*|proprietary|rights reserved|research only)\b", re.I)
# Such a spelling can always be one token, so most proposals need no table to be compiled.
_PLAIN = regex.compile(rf"[\p{{L}}\p{{M}}\u200c\u200d '’-]{{1,{MAX_PHRASE_CHUNKS}}}")


def cautions(plan: WritePlan, source: Source | None, tokenizer: Callable[[], Tokenizer | None]) -> Iterator[Finding]:
    """`tokenizer` gives that of the newest release, or None while there is none."""
    if source and _RESTRICTED.search(source.license):
        message = f"the licence {quoted(source.license)} forbids uses that a release allows; ask for another source"
        yield Finding(code="restricted-licence", severity="warning", pointer="/source", message=message)
    root, encoder = plan.scope.snapshot.connection.execute(select(State.root, State.encoder)).one()
    for number, step in enumerate(plan.steps):
        if step.unit and step.unit.key.kind in ("lemma", "phrase", "sentence"):
            # A mirror's own word gets a row whatever its frequency, as every accepted word does from encoder 2 on.
            unranked = _unranked(step) if root and encoder == 1 else ()
            for message in (*_obstacles(step, tokenizer), *unranked):
                pointer = f"/changes/{number}"
                yield Finding(code="no-token", severity="warning", pointer=pointer, change=number, message=message)


def _obstacles(step: Step, tokenizer: Callable[[], Tokenizer | None]) -> Iterator[str]:
    own = [step.unit.key.text] if step.unit and step.unit.id < 0 else []
    for text in (*own, *(fact.text for fact in step.stated if isinstance(fact, facts.StatedForm))):
        if _PLAIN.fullmatch(text):
            continue
        if (ready := tokenizer()) is None:
            yield f"whether {quoted(text)} can be one token is known once a table is compiled; look again in a minute"
        elif found := obstacle(ready, text):
            yield f"{quoted(text)} will get no token: {found.reason}"


def _unranked(step: Step) -> Iterator[str]:
    if (
        step.unit
        and step.unit.id < 0
        and any(isinstance(fact, facts.StatedUnit) and not fact.zipf for fact in step.stated)
    ):
        yield f"{step.unit} has no frequency, so it will get an id but no token; give it a frequency"
