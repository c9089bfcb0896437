"""Who is looking at a page, and proof that a form which they send came from this site."""

import hashlib
import hmac
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import FormData

from lexicode_registry.browse.languages import languages
from lexicode_registry.people import accounts
from lexicode_registry.people.accounts import Account
from lexicode_registry.service import Shared
from lexicode_registry.support.refusals import RefusalError
from lexicode_registry.web.rendering import link, render

_COOKIE = "lexicode_session"
_MAX_FIELDS = 20_000


class Visit:
    def __init__(self, request: Request, service: Shared) -> None:
        self.request, self.service = request, service
        self.secret = request.cookies.get(_COOKIE, "")
        with service.snapshot() as snapshot:
            self.account = accounts.session_account(snapshot.connection, self.secret) if self.secret else None
            self.languages = {language.tag: language for language in languages(snapshot)}
        request.scope.update(visit=self, account=self.account and self.account.name)

    @property
    def csrf(self) -> str:
        """Made from the cookie, which no other site can read."""
        return hmac.new(self.secret.encode(), b"form", hashlib.sha256).hexdigest() if self.secret else ""

    def render(self, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
        return render(self.request, template, status, **context)

    def check_origin(self, form: FormData) -> None:
        own_site = self.request.headers.get("Sec-Fetch-Site", "same-origin") in ("same-origin", "none")
        if not (own_site and self.secret and hmac.compare_digest(text(form, "csrf").encode(), self.csrf.encode())):
            raise RefusalError(
                403, "stale-form", "the form is out of date or not from this site; reload it and try again"
            )

    def writer(self, form: FormData, role: str) -> Account:
        self.check_origin(form)
        if self.account is None:
            raise RefusalError(403, "unauthorized", "your session has ended; sign in, then send the form again")
        return self.service.admit(self.account, role)

    def to_sign_in(self) -> Response:
        here = self.request.url
        return see(link("/sign-in", next=f"{here.path}?{here.query}".rstrip("?")))

    def keep(self, response: Response) -> Response:
        """Set the cookie to this visit's secret, or clear it if there is none."""
        lifetime = int(accounts.SESSION_LIFETIME.total_seconds()) if self.secret else 0
        secure = self.request.scope["scheme"] == "https"
        response.set_cookie(_COOKIE, self.secret, lifetime, secure=secure, httponly=True, samesite="lax")
        return response


def see(path: str) -> Response:
    return RedirectResponse(path, 303)


def text(form: FormData, name: str) -> str:
    value = form.get(name)
    # Browsers send every line end of a text area as CRLF.
    return value.replace("\r\n", "\n") if isinstance(value, str) else ""


async def _form(request: Request) -> AsyncIterator[FormData]:
    async with request.form(max_files=1, max_fields=_MAX_FIELDS) as form:
        yield form


Visiting = Annotated[Visit, Depends()]
Posted = Annotated[FormData, Depends(_form)]
