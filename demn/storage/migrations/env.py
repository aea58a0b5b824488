"""Alembic's entry point. `Database` passes in a connection with an open transaction."""

from alembic import context

from demn.storage.database import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
