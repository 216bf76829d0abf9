"""Worlds, their logs, jobs, models and blobs."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

Id = sa.String(32)


def upgrade() -> None:
    op.create_table(
        "worlds",
        sa.Column("id", Id, primary_key=True),
        sa.Column("name", sa.String(63)),
        sa.Column("generation", Id),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("swept_revision", sa.BigInteger, nullable=False),
        sa.Column("entity_count", sa.BigInteger, nullable=False),
        sa.Column("document_count", sa.BigInteger, nullable=False),
        sa.Column("label_count", sa.BigInteger, nullable=False),
        sa.Column("file_columns", sa.JSON),
        sa.Column("model", Id, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("updated_at", sa.Double, nullable=False),
        sa.UniqueConstraint("name", name="uq_worlds_name"),
    )
    _create_log("edits", sa.Column("entity_id", sa.JSON, nullable=False), sa.Column("entity", sa.Text))
    _create_log(
        "documents",
        sa.Column("removed", sa.BigInteger),
        sa.Column("document", sa.Text, nullable=False),
        sa.Column("text_since", sa.BigInteger, nullable=False),
    )
    removed = sa.text("removed IS NOT NULL")
    op.create_index(
        "ix_documents_world_id_removed",
        "documents",
        ["world_id", "removed"],
        sqlite_where=removed,
        postgresql_where=removed,
    )
    op.create_table(
        "jobs",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("id", Id, nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("lane", sa.String(32), nullable=False),
        sa.Column("status", sa.String(16), nullable=False, index=True),
        sa.Column("world", sa.String(63)),
        sa.Column("world_id", Id, index=True),
        sa.Column("revision", sa.BigInteger),
        sa.Column("upload", Id),
        sa.Column("parameters", sa.JSON, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("attempt", Id),
        sa.Column("not_before", sa.Double, nullable=False),
        sa.Column("progress", sa.JSON),
        sa.Column("result", sa.JSON),
        sa.Column("error", sa.JSON),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("ended_at", sa.Double),
        sa.UniqueConstraint("id", name="uq_jobs_id"),
    )
    op.create_table(
        "models",
        sa.Column("id", Id, primary_key=True),
        sa.Column("world_id", Id, sa.ForeignKey("worlds.id", name="fk_models_world_id"), nullable=False, index=True),
        sa.Column("blob", Id, nullable=False),
        sa.Column("outcome", sa.JSON, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "readings",
        sa.Column("world_id", Id, primary_key=True),
        sa.Column("job_id", Id, primary_key=True, index=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("is_marked", sa.Boolean, nullable=False),
    )
    op.create_table(
        "blobs",
        sa.Column("id", Id, primary_key=True),
        sa.Column("chunk_count", sa.Integer, nullable=False),
        sa.Column("held_until", sa.Double, nullable=False),
    )
    op.create_table(
        "chunks",
        sa.Column("blob_id", Id, sa.ForeignKey("blobs.id", name="fk_chunks_blob_id", ondelete="CASCADE")),
        sa.Column("number", sa.Integer),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("blob_id", "number"),
    )


def _create_log(name: str, *columns: sa.Column) -> None:
    op.create_table(
        name,
        sa.Column("world_id", Id, sa.ForeignKey("worlds.id", name=f"fk_{name}_world_id"), primary_key=True),
        sa.Column("revision", sa.BigInteger, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("key", Id, nullable=False),
        *columns,
        sa.Index(f"ix_{name}_world_id_key", "world_id", "key"),
    )
