"""Signing in with a token, and signing out. The cookie holds a session's secret, never the token."""

import re
import secrets
from typing import Annotated

from fastapi import APIRouter, Query, Response

from lexicode_registry.people import accounts
from lexicode_registry.support.refusals import RefusalError
from lexicode_registry.web.visits import Posted, Visiting, see, text

router = APIRouter()

# A path of this site. Browsers read `//host` and `/\host` as another site.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/sign-in")
def sign_in_form(visit: Visiting, then: Annotated[str, Query(alias="next")] = "/") -> Response:
    # The form needs a cookie to be bound to, or another site could sign the visitor in as someone else.
    visit.secret = visit.secret or secrets.token_urlsafe(32)
    return visit.keep(visit.render("sign_in.html", then=then, refused=None))


@router.post("/sign-in")
def sign_in(visit: Visiting, form: Posted) -> Response:
    visit.check_origin(form)
    then = text(form, "next")
    try:
        with visit.service.transaction() as connection:
            account = visit.service.admit(accounts.authenticate(connection, text(form, "token")), "contributor")
            visit.secret = accounts.open_session(connection, account)
    except RefusalError as refused:
        return visit.render("sign_in.html", refused.status, then=then, refused=refused)
    return visit.keep(see(then if _OWN_PATH.fullmatch(then) else "/"))


@router.post("/sign-out")
def sign_out(visit: Visiting, form: Posted) -> Response:
    visit.check_origin(form)
    if visit.account:
        with visit.service.transaction() as connection:
            accounts.close_session(connection, visit.account, visit.secret)
    visit.secret = ""
    return visit.keep(see("/"))
