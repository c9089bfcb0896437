"""Who may write: bearer tokens with a role, and the browser sessions opened with them. Only digests are stored."""

import hashlib
import re
import secrets
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from lexicode.errors import InputError
from lexicode_registry.people import audit
from lexicode_registry.people.models import AccountToken, BrowserSession
from lexicode_registry.support.refusals import RefusalError

ROLES = ("contributor", "reviewer", "admin")
SESSION_LIFETIME = timedelta(days=14)

_NAME = re.compile(r"\w[^\s\x00-\x1f\x7f<>\ud800-\udfff]*( [^\s\x00-\x1f\x7f<>\ud800-\udfff]+)*")
_MAX_NAME = 64
_VALID = select(AccountToken.account, AccountToken.role, AccountToken.id).where(AccountToken.revoked.is_(None))


class Account(NamedTuple):
    name: str
    role: str
    token: int

    def may(self, role: str) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def require(self, role: str) -> None:
        if not self.may(role):
            raise RefusalError(403, "forbidden", f"this needs the role {role}, not {self.role}; ask an admin for it")


class Issued(NamedTuple):
    id: int
    account: str
    role: str
    created: datetime
    revoked: datetime | None


def issue_token(connection: Connection, name: str, role: str) -> str:
    if len(name) > _MAX_NAME or not _NAME.fullmatch(name):
        raise InputError(f"{name[:80]!r} cannot name an account; use up to {_MAX_NAME} characters, a letter first")
    # `Ana` and `ana` are one person, who must not be able to review their own work.
    name = (
        connection.scalar(select(AccountToken.account).where(func.lower(AccountToken.account) == func.lower(name)))
        or name
    )
    secret = f"lxc_{secrets.token_urlsafe(32)}"
    made = insert(AccountToken).values(account=name, role=role, digest=_digest(secret)).returning(AccountToken.id)
    audit.record(connection, audit.OPERATOR, "token.issue", f"account/{name}", role=role, token=connection.scalar(made))
    return secret


def issued_tokens(connection: Connection) -> list[Issued]:
    listed = select(
        AccountToken.id, AccountToken.account, AccountToken.role, AccountToken.created, AccountToken.revoked
    ).order_by(AccountToken.id)
    return [Issued(*row) for row in connection.execute(listed)]


def revoke_tokens(connection: Connection, name: str, role: str | None = None) -> int:
    """Revoke an account's tokens, of one role or of all. Their browser sessions end with them."""
    held = [
        token
        for token in issued_tokens(connection)
        if token.account.lower() == name.lower() and not token.revoked and role in (None, token.role)
    ]
    if not held:
        raise InputError(f"{name[:80]!r} has no such token; `lexicode-registry token --list` shows them")
    numbers = [token.id for token in held]
    connection.execute(update(AccountToken).where(AccountToken.id.in_(numbers)).values(revoked=func.now()))
    audit.record(connection, audit.OPERATOR, "token.revoke", f"account/{held[0].account}", tokens=numbers)
    return len(held)


def authenticate(connection: Connection, secret: str) -> Account:
    found = connection.execute(_VALID.where(AccountToken.digest == _digest(secret.strip()))).first()
    if found is None:
        cause = "the token is unknown or revoked" if secret else "writing needs a bearer token"
        message = f"{cause}; the registry's owner makes one with `lexicode-registry token NAME --role ROLE`"
        raise RefusalError(401, "unauthorized", message, headers={"WWW-Authenticate": "Bearer"})
    return Account(*found)


def open_session(connection: Connection, account: Account) -> str:
    secret = secrets.token_urlsafe(32)
    connection.execute(delete(BrowserSession).where(BrowserSession.expires < func.now()))
    expires = func.now() + SESSION_LIFETIME
    connection.execute(insert(BrowserSession).values(digest=_digest(secret), token=account.token, expires=expires))
    audit.record(connection, account.name, "session.open", f"account/{account.name}")
    return secret


def session_account(connection: Connection, secret: str) -> Account | None:
    live = BrowserSession.digest == _digest(secret), BrowserSession.expires > func.now()
    found = connection.execute(
        _VALID.join(BrowserSession, BrowserSession.token == AccountToken.id).where(*live)
    ).first()
    return Account(*found) if found else None


def close_session(connection: Connection, account: Account, secret: str) -> None:
    connection.execute(delete(BrowserSession).where(BrowserSession.digest == _digest(secret)))
    audit.record(connection, account.name, "session.close", f"account/{account.name}")


def _digest(secret: str) -> str:
    # A secret has 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
