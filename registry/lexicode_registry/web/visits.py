"""Who is looking at a page and at which release, and proof that a form which they send came from this site."""

import hashlib
import hmac
import secrets
from contextlib import AbstractContextManager, suppress
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from lexicode_registry import releases
from lexicode_registry.browse.languages import languages
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.people import accounts
from lexicode_registry.people.accounts import Account
from lexicode_registry.proposals import drafts, triage
from lexicode_registry.service import Shared
from lexicode_registry.support.refusals import RefusalError
from lexicode_registry.web.forms import Form
from lexicode_registry.web.rendering import address, render

_COOKIE = "lexicode_session"

PageNumber = Annotated[int, Query(ge=1, le=100_000)]


class Visit:
    def __init__(self, request: Request, service: Shared) -> None:
        self.request, self.service = request, service
        self.secret = request.cookies.get(_COOKIE, "")
        # Where the page can be asked for again. A form that is sent elsewhere and comes back sets it.
        self.path, self.query = request.scope["path"], dict(request.query_params)
        self.release = ""
        with service.snapshot() as snapshot:
            connection = snapshot.connection
            self.account = accounts.session_account(connection, self.secret) if self.secret else None
            self.languages = {language.tag: language for language in languages(snapshot)}
            self.edits = drafts.size(connection, self.owner) if self.secret else 0
            self.news = triage.news(connection, self.account.name) if self.account else 0
            if chosen := self.query.get("release"):
                with suppress(releases.UnknownReleaseError):
                    self.release = releases.find(connection, chosen.replace(" ", "+")).version
        request.scope.update(visit=self, account=self.account and self.account.name)

    @property
    def owner(self) -> str:
        """Whose draft this visit adds to."""
        return drafts.owner(self.account, self.secret)

    def snapshot(self) -> AbstractContextManager[Snapshot]:
        """The release that the address names, or else the catalogue as it is now."""
        return self.service.snapshot(self.query.get("release"))

    def link(self, path: str, /, **query: object) -> str:
        """A chosen release is kept."""
        return address(path, **{"release": self.release} | query)

    def again(self, **changed: object) -> str:
        return address(self.path, **self.query | changed)

    def csrf(self) -> str:
        """Made from the cookie, which no other site can read. A visitor gets one with their first form."""
        self.secret = self.secret or secrets.token_urlsafe(32)
        return hmac.new(self.secret.encode(), b"form", hashlib.sha256).hexdigest()

    def render(self, template: str, form: Form | None = None, /, **context: Any) -> Response:
        form = form or Form()
        page = render(self.request, template, form.status, form=form, **context)
        return page if self.secret == self.request.cookies.get(_COOKIE, "") else self.keep(page)

    def check_origin(self, form: Form) -> None:
        own_site = self.request.headers.get("Sec-Fetch-Site", "same-origin") in ("same-origin", "none")
        if not (own_site and self.secret and hmac.compare_digest(form["csrf"].encode(), self.csrf().encode())):
            message = "this form was out of date or came from another site; check it, and send it again"
            raise RefusalError(403, "stale-form", message)

    def drafter(self, form: Form) -> str:
        """Let anyone, signed in or not, make one change to their own draft."""
        self.check_origin(form)
        client = self.request.client.host if self.request.client else ""
        self.service.writes.count(self.account.name if self.account else f"({client})")
        return self.owner

    def writer(self, form: Form, role: str) -> Account:
        self.check_origin(form)
        if self.account is None:
            raise RefusalError(403, "unauthorized", "you are not signed in; sign in, then send this again")
        return self.service.admit(self.account, role)

    def to_sign_in(self) -> Response:
        return see(address("/sign-in", next=self.again()))

    def keep(self, response: Response) -> Response:
        """Set the cookie to this visit's secret, or clear it if there is none."""
        lifetime = int(accounts.SESSION_LIFETIME.total_seconds()) if self.secret else 0
        secure = self.request.scope["scheme"] == "https"
        response.set_cookie(_COOKIE, self.secret, lifetime, secure=secure, httponly=True, samesite="lax")
        return response


def see(path: str) -> Response:
    return RedirectResponse(path, 303)


Visiting = Annotated[Visit, Depends()]
