"""Alembic's entry point. It runs in the transaction of `open_database`, so a killed migration leaves nothing."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
