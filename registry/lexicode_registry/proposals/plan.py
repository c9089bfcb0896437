"""What validating a proposal gives: its problems, and the writes that accepting it would make."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from lexicode.words.problems import Problem
from lexicode_registry.browse.views import Difference
from lexicode_registry.catalogue import facts
from lexicode_registry.proposals.changes import NewForm
from lexicode_registry.proposals.scope import Node, Scope
from lexicode_registry.support.refusals import Finding

MAX_FACTS = 50_000


class Preview(BaseModel):
    valid: bool
    problems: list[Finding]
    forms: list[list[NewForm]] = Field(description="For each change, the forms that it adds")


@dataclass
class Step:
    """The effect of one change."""

    unit: Node | None = None
    stated: list[facts.Fact] = field(default_factory=list)


@dataclass
class WritePlan:
    scope: Scope
    # The changes were valid when they were written, so one that someone else has made since then is no fault.
    rechecking: bool = False
    steps: list[Step] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    withdrawn_forms: list[tuple[int, str, str]] = field(default_factory=list)  # unit, text, inflection
    withdrawn_links: list[tuple[int, str, int]] = field(default_factory=list)  # unit, relation, target
    # The units whose components change; their whole list is written again.
    rebuilt: dict[int, Node] = field(default_factory=dict)
    statuses: dict[int, str] = field(default_factory=dict)  # of the units that are reinstated
    retired: set[int] = field(default_factory=set)
    restored: list[Difference] = field(default_factory=list)  # by a revert
    size: int = 0
    _path: tuple[str | int, ...] = ()

    @property
    def valid(self) -> bool:
        return all(finding.severity == "warning" for finding in self.findings)

    def state(self, fact: facts.Fact) -> None:
        self.size += 1
        self.steps[-1].stated.append(fact)

    def warn(self, code: str, message: str) -> None:
        self.findings.append(self._finding(code, message).model_copy(update={"severity": "warning"}))

    def agree(self, node: Node, done: str) -> None:
        self.warn("agreed", f"{node} has been {done} already, so this line agrees and changes nothing")

    @contextmanager
    def at(self, *members: str | int) -> Iterator[None]:
        """Problems raised in the block point at these members of the change."""
        outer, self._path = self._path, (*self._path, *members)
        yield
        # Not restored after a problem, so that whoever catches it knows where it was raised.
        self._path = outer

    @contextmanager
    def checking(self, *members: str | int) -> Iterator[None]:
        """As `at`, but a problem is recorded and ends only the block."""
        outer = self._path
        try:
            with self.at(*members):
                yield
        except Problem as problem:
            self.findings.append(self._finding(problem.code, problem.message))
            self._path = outer

    def preview(self) -> Preview:
        forms = [
            [
                NewForm(text=fact.text, features=fact.inflection)
                for fact in step.stated
                if isinstance(fact, facts.StatedForm)
            ]
            for step in self.steps
        ]
        return Preview(valid=self.valid, problems=self.findings, forms=forms)

    def _finding(self, code: str, message: str) -> Finding:
        change = len(self.steps) - 1
        pointer = "/".join(map(str, ("/changes", change, *self._path)))
        return Finding(code=code, pointer=pointer, change=change, message=message)
