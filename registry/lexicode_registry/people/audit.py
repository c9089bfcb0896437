"""The audit log. An entry is written in the transaction of the write that it tells of, and is never changed."""

from sqlalchemy import Connection, insert

from lexicode_registry.people.models import AuditEntry

# Who acts through `lexicode-registry`. No account can have this name.
OPERATOR = "(operator)"


def record(connection: Connection, actor: str, action: str, subject: str, **detail: object) -> None:
    connection.execute(insert(AuditEntry), {"actor": actor, "action": action, "subject": subject, "detail": detail})
