"""The jobs that give a world a new generation: onboarding, replacing and merging. Also dry runs, and a lost index."""

import shutil
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from worldlink.app.jobs.attempt import Attempt
from worldlink.app.jobs.comparison import Comparison
from worldlink.app.jobs.source import Source
from worldlink.app.schedule import try_chore
from worldlink.app.schemas.jobs import JobResult
from worldlink.app.store import documents, entities, jobs, worlds
from worldlink.app.store.blobs import BlobWriter
from worldlink.app.store.worlds import WorldRow
from worldlink.app.worlds.contents import Contents, overlay
from worldlink.app.worlds.editing import merge_if_due, read_contents
from worldlink.index.entity import Entity
from worldlink.index.snapshot import Snapshot


def onboard(attempt: Attempt) -> None:
    source = Source(attempt)
    snapshot = _build(attempt, source.entities())
    _save_documents(attempt, source)
    _switch(attempt, snapshot, JobResult(reading=source.report), file_columns=source.columns)


def replace(attempt: Attempt) -> None:
    world = attempt.world()
    source = Source(attempt, world.file_columns)
    comparison = Comparison(Contents(attempt.storage.generations.snapshot(world), _edits_before(attempt, world)))
    snapshot = _build(attempt, comparison.watch(source.entities(), force=source.upload.force))
    _save_documents(attempt, source)
    result = JobResult(reading=source.report, changes=comparison.changes)
    _switch(attempt, snapshot, result, file_columns=source.columns or world.file_columns)


def merge(attempt: Attempt) -> None:
    world = attempt.world()
    generation = entities.read_generation(attempt.storage.database, world.generation)
    merged = attempt.counting("merging", overlay(generation, _edits_before(attempt, world)), world.entity_count)
    _switch(attempt, _build(attempt, merged), JobResult())


def dry_run(attempt: Attempt) -> None:
    changes = None
    if attempt.job.world:
        world, contents = read_contents(attempt.storage, attempt.job.world)
        source, comparison = Source(attempt, world.file_columns), Comparison(contents)
        read, changes = comparison.watch(source.entities(), force=True), comparison.changes
    else:
        source = Source(attempt)
        read = source.entities()
    count = sum(1 for _ in map(entities.encode, read))
    for _ in source.documents():
        pass
    with attempt.storage.database.write() as connection:
        attempt.succeed(connection, JobResult(entity_count=count, reading=source.report, changes=changes))


def reindex(attempt: Attempt) -> None:
    world, generations = attempt.world(), attempt.storage.generations
    _index(attempt, world.generation, generations.snapshot(world))
    generations.publish(world.name, world.generation)
    with attempt.writing() as (connection, world):
        attempt.succeed(connection, JobResult(entity_count=world.entity_count, revision=world.revision))


def _edits_before(attempt: Attempt, world: WorldRow) -> entities.Edits:
    with attempt.storage.database.read() as connection:
        return entities.read_edits(connection, world.id, after=0, through=attempt.job.revision)


def _build(attempt: Attempt, source: Iterable[Entity]) -> Snapshot:
    """One pass over the entities fills both the store and the snapshot."""
    generation = attempt.job.attempt

    def stored() -> Iterator[Entity]:
        writer = BlobWriter(attempt.storage.database, generation)
        for entity in source:
            writer.write(entities.line(entity))
            yield entity
        writer.flush()

    snapshot = attempt.storage.generations.build_snapshot(generation, stored())
    _index(attempt, generation, snapshot)
    return snapshot


def _index(attempt: Attempt, generation: str, snapshot: Snapshot) -> None:
    progress = partial(attempt.report, "indexing", total=len(snapshot))
    progress(0)
    attempt.storage.generations.build_index(attempt.world().name, generation, snapshot, progress)
    progress(len(snapshot))


def _save_documents(attempt: Attempt, source: Source) -> None:
    # Saving twice changes nothing, so an attempt that was killed here does the next no harm.
    for batch in source.documents():
        with attempt.writing() as (connection, world):
            if attempt.job.kind == "replace":  # The world is in use, and too many labels for one transaction may come.
                jobs.forbid_canceling(connection, attempt.job)
            documents.save(connection, world, batch)


def _switch(attempt: Attempt, snapshot: Snapshot, result: JobResult, **columns: Any) -> None:
    """Edits acknowledged after the job was submitted stay in the log, and so apply to the new generation."""
    job = attempt.job
    shutil.rmtree(attempt.scratch)
    with attempt.writing() as (connection, world):
        later = entities.read_edits(connection, world.id, after=job.revision, through=world.revision)
        entities.drop_edits(connection, world.id, through=job.revision)
        update = worlds.change if job.kind == "merge" else worlds.revise
        count = len(Contents(snapshot, later))
        world = update(connection, world, generation=job.attempt, entity_count=count, **columns)
        attempt.succeed(connection, result.model_copy(update={"entity_count": count, "revision": world.revision}))
        merge_if_due(connection, attempt.storage.settings, world)
    try_chore(partial(attempt.storage.generations.publish, world.name, world.generation))
