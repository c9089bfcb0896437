"""Signing in with a token, and signing out. The cookie holds a session's secret, never the token."""

import re
from urllib.parse import parse_qsl, unquote

from fastapi import APIRouter, Response

from lexicode_registry.people import accounts
from lexicode_registry.proposals import drafts
from lexicode_registry.web.forms import Asked, Posted, PostedForm
from lexicode_registry.web.rendering import address
from lexicode_registry.web.visits import Visiting, see

router = APIRouter()

# A path of this site. Browsers read `//host` and `/\host` as another site.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/sign-in")
def sign_in_form(visit: Visiting, form: Asked) -> Response:
    return visit.render("sign_in.html", PostedForm({"next": form["next"]}))


@router.post("/sign-in")
def sign_in(visit: Visiting, form: Posted) -> Response:
    onward = see(form["next"] if _OWN_PATH.fullmatch(form["next"]) else "/")
    with form.checking("token"):
        if _is_signed_in_with(visit, form["token"]):
            return onward
        visit.check_origin(form)
        with visit.service.transaction() as connection:
            account = visit.service.admit(accounts.authenticate(connection, form["token"]), "contributor")
            drafts.hand_over(connection, drafts.owner(None, visit.secret), drafts.owner(account, ""))
            visit.secret = accounts.open_session(connection, account)
        return visit.keep(onward)
    form.typed["token"] = ""
    return visit.render("sign_in.html", form)


@router.post("/sign-in/keeping")
def sign_in_keeping(visit: Visiting, form: Posted) -> Response:
    """The link in the header sends the form that is open. Its page takes the same fields back from its address."""
    path, _, query = form["back"].partition("?")
    typed = {name: text for name, text in form.typed.items() if name not in ("back", "csrf", "key")}
    return visit.render("sign_in.html", PostedForm({"next": address(unquote(path), **dict(parse_qsl(query)) | typed)}))


@router.post("/sign-out")
def sign_out(visit: Visiting, form: Posted) -> Response:
    if visit.account:
        visit.check_origin(form)
        with visit.service.transaction() as connection:
            accounts.close_session(connection, visit.account, visit.secret)
        visit.secret = ""
        return visit.keep(see("/"))
    return see("/")


def _is_signed_in_with(visit: Visiting, token: str) -> bool:
    """As when the form is sent a second time, with the proof that belonged to the cookie before."""
    if not (visit.account and token):
        return False
    with visit.service.reading() as connection:
        return accounts.authenticate(connection, token) == visit.account
