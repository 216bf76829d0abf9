"""Jobs and their results."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from worldlink.app.errors import Problem
from worldlink.app.schemas.models import AdaptedModel
from worldlink.index.formats import ReadReport

Status = Literal["queued", "running", "succeeded", "failed", "canceled"]
Kind = Literal["onboard", "replace", "merge", "reindex", "dry_run", "adapt"]
ACTIVE = ("queued", "running")

_Figure = Annotated[float | None, Field(exclude_if=lambda value: value is None)]


class Progress(BaseModel):
    stage: str = Field(examples=["indexing"])
    done: int = Field(examples=[5000])
    total: int | None = Field(description="Null while it is not known.", examples=[11865])
    loss: _Figure = Field(None, description="Of an adaptation, whose `done` and `total` are seconds.")
    masked_word_accuracy: _Figure = None


class Changes(BaseModel):
    """Counts of entities, by id."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    first_removed: list[str] = Field(default_factory=list)


class JobResult(BaseModel):
    entity_count: int = 0
    revision: int | None = Field(default=None, description="The world's, when the job ended.")
    reading: ReadReport | None = Field(default=None, description="How the file was read.")
    changes: Changes | None = Field(default=None, description="Against the dictionary that it replaces.")
    model: AdaptedModel | None = Field(default=None, description="What an adaptation made.")


class Job(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    kind: Kind
    world: str | None = Field(examples=["elements"])
    status: Status
    progress: Progress | None
    result: JobResult | None
    error: Problem | None
    attempts: int = Field(description="How many times a worker has begun it.")
    created_at: datetime
    ended_at: datetime | None


class JobPage(BaseModel):
    jobs: list[Job]
    total: int
