"""Who is looking at a page and at which release, and proof that a form which they send came from this site."""

import hashlib
import hmac
import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from lexicode.words.tags import describe, tag_of
from lexicode_registry import releases
from lexicode_registry.browse.languages import languages
from lexicode_registry.browse.lookup import Preferences, preferences
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.browse.views import LanguageView
from lexicode_registry.people import accounts
from lexicode_registry.people.accounts import Account
from lexicode_registry.proposals import drafts, triage
from lexicode_registry.service import Shared
from lexicode_registry.support.refusals import RefusalError
from lexicode_registry.web.forms import PostedForm
from lexicode_registry.web.rendering import address, render

_COOKIE = "lexicode_session"
_LANGUAGE_COOKIE = "lexicode_language"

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
            self.amending = drafts.amending(connection, self.account) if self.account else None
            self.draft = drafts.edits(connection, self.owner) if self.secret else []
            self.languages = {
                language.tag: language for language in (*_drafted_languages(self.draft), *languages(snapshot))
            }
            self.chosen = chosen if (chosen := request.cookies.get(_LANGUAGE_COOKIE, "")) in self.languages else ""
            self.news = triage.news(connection, self.account.name) if self.account else 0
            if version := self.query.get("release"):
                with suppress(releases.UnknownReleaseError):
                    self.release = releases.find(connection, version.replace(" ", "+")).version
        request.scope.update(visit=self, account=self.account and self.account.name)

    @property
    def owner(self) -> str:
        """Whose draft this visit adds to."""
        return drafts.owner(self.account, self.secret, amending=self.amending is not None)

    @property
    def preferred(self) -> Preferences:
        return preferences(self.request.headers.get("Accept-Language", ""), self.chosen, self.languages)

    def choose(self, language: str | None) -> None:
        """Remember the language that the visitor chose last."""
        if language in self.languages:
            self.chosen = language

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

    def render(self, template: str, form: PostedForm | None = None, /, **context: Any) -> Response:
        form = form or PostedForm()
        page = render(self.request, template, form.status, form=form, **context)
        return self.keep(page)

    def check_origin(self, form: PostedForm) -> None:
        own_site = self.request.headers.get("Sec-Fetch-Site", "same-origin") in ("same-origin", "none")
        if not (own_site and self.secret and hmac.compare_digest(form["csrf"].encode(), self.csrf().encode())):
            message = "this form was out of date or came from another site; check it, and send it again"
            raise RefusalError(403, "stale-form", message)

    def drafter(self, form: PostedForm) -> str:
        """Let anyone, signed in or not, make one change to their own draft."""
        self.check_origin(form)
        client = self.request.client.host if self.request.client else ""
        self.service.writes.count(self.account.name if self.account else f"({client})")
        return self.owner

    def writer(self, form: PostedForm, role: str) -> Account:
        self.check_origin(form)
        if self.account is None:
            raise RefusalError(403, "unauthorized", "you are not signed in; sign in, then send this again")
        return self.service.admit(self.account, role)

    def to_sign_in(self) -> Response:
        return see(address("/sign-in", next=self.again()))

    def keep(self, response: Response) -> Response:
        """Set the cookies that have changed, and clear one that has become empty."""
        for name, value in ((_COOKIE, self.secret), (_LANGUAGE_COOKIE, self.chosen)):
            if value != self.request.cookies.get(name, ""):
                lifetime = int(accounts.SESSION_LIFETIME.total_seconds()) if value else 0
                secure = self.request.scope["scheme"] == "https"
                response.set_cookie(name, value, lifetime, secure=secure, httponly=True, samesite="lax")
        return response


def _drafted_languages(draft: list[drafts.Edit]) -> Iterator[LanguageView]:
    for change in (change for edit in draft for change in edit.changes if change["op"] == "add_language"):
        known = describe(tag_of(change["tag"]))
        said = {name: change[name] for name in ("name", "scripts", "direction") if change.get(name)}
        yield LanguageView.model_validate(known._asdict() | {"scripts": known.scripts.split()} | said)


def see(path: str) -> Response:
    return RedirectResponse(path, 303)


Visiting = Annotated[Visit, Depends()]
