"""Why the service turns a request down. Each refusal has an HTTP status and a code that programs can test."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field

from lexicode.errors import LexicodeError

_MAX_FAULTS = 100
_UNION_ARMS = ("constrained-", "Identity")
# Pydantic's faults, by their types, in words for whoever filled in the field.
_PLAIN = {
    "missing": "this is needed; fill it in",
    "string_too_short": "this is needed; fill it in",
    "string_too_long": "this is too long; use {max_length:,} characters at most",
    "string_pattern_mismatch": "this is not written as it must be; check it for stray characters",
    "too_short": "this needs at least {min_length:,}; add more",
    "too_long": "this takes at most {max_length:,}; send the rest separately",
    "float_parsing": "this is not a number; write one such as 3.5",
    "finite_number": "this is not a number; write one such as 3.5",
    "int_parsing": "this is not a whole number; write one such as 2",
    "greater_than_equal": "this is too small; use {ge:g} or more",
    "less_than_equal": "this is too large; use {le:g} or less",
    "literal_error": "there is no such choice; use {expected}",
}


class Finding(BaseModel):
    """One fault, or one warning, in a request's body."""

    code: str = Field(examples=["duplicate-unit"])
    severity: Literal["error", "warning"] = "error"
    pointer: str = Field(description="A JSON pointer into the request", examples=["/changes/0/text"])
    change: int | None = Field(default=None, description="The index of the change at fault")
    message: str

    def moved(self, places: int) -> "Finding":
        """As if its change stood this many places later."""
        if self.change is None:
            return self
        pointer = self.pointer.replace(f"/changes/{self.change}", f"/changes/{self.change + places}", 1)
        return self.model_copy(update={"change": self.change + places, "pointer": pointer})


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
    return Finding(code=code, pointer=pointer, change=change, message=_plain(fault))


def _plain(fault: Mapping[str, Any]) -> str:
    plain = _PLAIN.get(fault["type"])
    return plain.format_map(fault.get("ctx", {})) if plain else str(fault["msg"])[:500]
