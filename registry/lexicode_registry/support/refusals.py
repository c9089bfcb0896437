"""Why the service turns a request down. Each refusal has an HTTP status and a code that programs can test."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field

from lexicode.errors import LexicodeError

_MAX_FAULTS = 100
_UNION_ARMS = ("constrained-", "Identity")


class Finding(BaseModel):
    """One fault, or one warning, in a request's body."""

    code: str = Field(examples=["duplicate-unit"])
    severity: Literal["error", "warning"] = "error"
    pointer: str = Field(description="A JSON pointer into the request", examples=["/changes/0/text"])
    change: int | None = Field(default=None, description="The index of the change at fault")
    message: str


class RefusalError(LexicodeError):
    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        problems: Sequence[Finding] = (),
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.problems, self.headers = status, code, list(problems), dict(headers or {})


def summary(problems: Sequence[Finding]) -> str:
    """The first error in one line, and how many follow it."""
    first, *others = (problem for problem in problems if problem.severity == "error")
    return f"{first.pointer}: {first.message}" + (f" (and {len(others)} more)" if others else "")


def malformed(faults: Sequence[Mapping[str, Any]]) -> RefusalError:
    """The refusal for pydantic's errors."""
    problems = [_finding(fault) for fault in faults[:_MAX_FAULTS]]
    return RefusalError(422, "invalid", summary(problems), problems)


def _finding(fault: Mapping[str, Any]) -> Finding:
    location = list(fault["loc"])
    change = location[1] if location[:1] == ["changes"] and location[1:] else None
    if change is not None:
        # Pydantic also names the change's `op` and the kind of reference that it tried, which are no JSON members.
        location[2:] = [step for step in location[3:] if not str(step).startswith(_UNION_ARMS)]
    pointer = "".join("/" + str(step).replace("~", "~0").replace("/", "~1")[:100] for step in location)
    code = "too-many" if fault["type"] == "too_long" else "schema"
    return Finding(code=code, pointer=pointer, change=change, message=fault["msg"][:500])
