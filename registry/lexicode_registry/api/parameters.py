"""Parameters that several routes take."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Depends, Header, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from lexicode_registry.people import accounts
from lexicode_registry.people.accounts import Account
from lexicode_registry.proposals.changes import NO_NUL
from lexicode_registry.service import Shared
from lexicode_registry.support.paging import MAX_LIMIT

ReleaseName = Annotated[
    str | None, Query(description="A version or `latest`; by default the draft", examples=["latest"])
]
LanguageTag = Annotated[str | None, Query(description="A BCP 47 tag", examples=["en"])]
Cursor = Annotated[str | None, Query(description="The `next` of the page before")]
Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT)]
Word = Annotated[str | None, Query(max_length=200, pattern=NO_NUL)]
Number = Annotated[int, Path(ge=0, lt=1 << 31, examples=[1])]
RequestKey = Annotated[
    str | None,
    Header(alias="Idempotency-Key", max_length=200, pattern=NO_NUL, description="A retry with it files nothing new"),
]

_bearer = HTTPBearer(auto_error=False, description="Made by `lexicode-registry token NAME --role ROLE`")


def _holder(role: str) -> Callable[..., Any]:
    def account(
        request: Request, service: Shared, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
    ) -> Account:
        with service.reading() as connection:
            found = accounts.authenticate(connection, bearer.credentials if bearer else "")
        request.scope["account"] = found.name
        return service.admit(found, role)

    return account


Contributor = Annotated[Account, Depends(_holder("contributor"))]
Reviewer = Annotated[Account, Depends(_holder("reviewer"))]
Admin = Annotated[Account, Depends(_holder("admin"))]
