"""Alembic's entry point. The registry runs it on a connection of its own, inside one transaction."""

from alembic import context

from lexicode_registry.people import models  # noqa: F401 (its tables join the metadata)
from lexicode_registry.store.models import Model

context.configure(connection=context.config.attributes["connection"], target_metadata=Model.metadata)
with context.begin_transaction():
    context.run_migrations()
