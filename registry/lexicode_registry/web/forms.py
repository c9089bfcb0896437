"""A form as it was typed, with what is wrong with it. Every refusal goes back to its form this way."""

import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile

from lexicode.errors import InputError
from lexicode_registry.service.limits import MAX_BODY_BYTES
from lexicode_registry.support.refusals import Finding, RefusalError, malformed

Model = TypeVar("Model", bound=BaseModel)

_MAX_FIELDS = 20_000
_REFUSALS = (RefusalError, InputError, ValidationError)
# Refusals with these statuses are about who sends a form or when, and not about any of its fields.
_OF_THE_WHOLE = (403, 409, 429)


class PostedForm:
    def __init__(self, typed: Mapping[str, object] | None = None) -> None:
        given = typed or {}
        # Browsers send every line end of a text area as CRLF.
        self.typed = {name: value.replace("\r\n", "\n") for name, value in given.items() if isinstance(value, str)}
        self.upload = next((value for value in given.values() if isinstance(value, UploadFile)), None)
        # By field; under "" those of the whole form.
        self.problems: dict[str, list[Finding]] = defaultdict(list)
        self.status = 200

    def __getitem__(self, name: str) -> str:
        return self.typed.get(name, "")

    @property
    def first_faulty(self) -> str | None:
        """The field that gets the focus, and so comes into view."""
        return next((name for name, problems in self.problems.items() if problems), None)

    def number(self, name: str) -> int:
        """Of a hidden field; 0 if it holds none."""
        return int(self[name]) if self[name].isdecimal() and len(self[name]) < 9 else 0

    def has(self, code: str) -> bool:
        return any(problem.code == code for problems in self.problems.values() for problem in problems)

    def quoting(self, finding: Finding, names: Sequence[str]) -> str:
        """Of these fields, the one whose text a finding quotes, or else the first that is filled."""
        filled = [name for name in names if self[name].strip()]
        quoted = (name for name in filled if repr(self[name].strip())[1:40].rstrip("'\"") in finding.message)
        return max(quoted, key=lambda name: len(self[name]), default=next(iter(filled or names), ""))

    def read(self, model: type[Model]) -> Model:
        """An empty field counts as one that was left out."""
        return model.model_validate({name: self[name] for name in model.model_fields if self[name]})

    def request_key(self, *content: object) -> str:
        """The same for a form that is sent twice, but not if its sender went back and typed something else."""
        return hashlib.sha256(ascii((self["key"], content)).encode()).hexdigest()

    @contextmanager
    def checking(self, otherwise: str | Callable[[Finding], str] = "") -> Iterator[None]:
        """A refusal ends the block and is kept: beside the field that it points at, or else the one named here."""
        try:
            yield
        except _REFUSALS as error:
            refused = _refusal(error)
            self.status = refused.status
            if refused.status in _OF_THE_WHOLE:
                self.problems[""].append(Finding(code=refused.code, pointer="", message=str(refused)))
            else:
                self.report(_findings(refused), otherwise)

    def report(self, findings: list[Finding], otherwise: str | Callable[[Finding], str] = "") -> None:
        for finding in findings:
            if finding.severity == "error":
                name = finding.pointer[1:].replace("/", ".")
                if name not in self.typed:
                    name = otherwise(finding) if callable(otherwise) else otherwise
                self.problems[name].append(finding)


@contextmanager
def about(field: str) -> Iterator[None]:
    """Refusals in the block point at this field."""
    try:
        yield
    except _REFUSALS as error:
        refused = _refusal(error)
        problems = [found.model_copy(update={"pointer": f"/{field}{found.pointer}"}) for found in _findings(refused)]
        raise RefusalError(refused.status, refused.code, str(refused), problems) from error


def _refusal(error: Exception) -> RefusalError:
    if isinstance(error, ValidationError):
        return malformed(error.errors())
    return (
        error if isinstance(error, RefusalError) else RefusalError(422, getattr(error, "code", "bad-input"), str(error))
    )


def _findings(refused: RefusalError) -> list[Finding]:
    return refused.problems or [Finding(code=refused.code, pointer="", message=str(refused))]


async def _posted(request: Request) -> AsyncIterator[PostedForm]:
    async with request.form(max_files=1, max_fields=_MAX_FIELDS, max_part_size=MAX_BODY_BYTES) as sent:
        yield PostedForm(sent)


async def _asked(request: Request) -> PostedForm:
    return PostedForm(request.query_params)


Posted = Annotated[PostedForm, Depends(_posted)]
Asked = Annotated[PostedForm, Depends(_asked)]
