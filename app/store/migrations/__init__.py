"""Alembic migrations, run at start. Each must work on both databases."""
