"""One worker's attempt at one job."""

import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from worldlink.app.errors import AbandonedError
from worldlink.app.schemas.jobs import JobResult
from worldlink.app.store import jobs, worlds
from worldlink.app.store.jobs import JobRow
from worldlink.app.store.worlds import WorldRow
from worldlink.app.worlds.storage import Storage


class Attempt:
    def __init__(self, storage: Storage, job: JobRow) -> None:
        self.storage = storage
        self.job = job
        self.progress: dict[str, Any] | None = None
        self.abandoned = threading.Event()

    @property
    def scratch(self) -> Path:
        """Inside the folder of the generation that this attempt builds, so a failed or killed one leaves nothing."""
        return self.storage.generations.folder(self.job.attempt, "scratch")

    def free_disk(self) -> None:
        """On a full disk, makes the room that the store needs to record the failure."""
        shutil.rmtree(self.storage.generations.folder(self.job.attempt), ignore_errors=True)

    def report(self, stage: str, done: int, total: int | None = None, **figures: float | None) -> None:
        """Cheap enough to call for every entity. Raises if the job is no longer this attempt's."""
        if self.abandoned.is_set():
            raise AbandonedError
        self.progress = {"stage": stage, "done": done, "total": total, **figures}

    def counting[T](self, stage: str, items: Iterable[T], total: int | None = None) -> Iterator[T]:
        for done, item in enumerate(items, 1):
            self.report(stage, done, total)
            yield item

    @contextmanager
    def writing(self) -> Iterator[tuple[Connection, WorldRow]]:
        """A transaction on the job's world, which begins only if the job is still this attempt's."""
        with self.storage.database.write() as connection:
            world = worlds.lock(connection, self.job.world_id)
            if world is None or not jobs.is_held(connection, self.job):
                raise AbandonedError
            yield connection, world

    def world(self) -> WorldRow:
        with self.writing() as (_, world):
            return world

    def succeed(self, connection: Connection, result: JobResult) -> None:
        """Call this in the transaction that makes the job's work visible, so that it is done exactly once."""
        jobs.end(connection, self.job, "succeeded", progress=self.progress, result=result.model_dump(mode="json"))
