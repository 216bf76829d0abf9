"""The queue of jobs.

A worker holds a job by a lease that it renews. Whatever it writes is conditional on the id of its attempt, so a worker
that has lost a job, to a cancellation or to another worker, can change nothing.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, insert, select, update

from worldlink.app.errors import StatusError, quoted
from worldlink.app.schemas.jobs import ACTIVE, Kind, Status
from worldlink.app.store import blobs, worlds
from worldlink.app.store.tables import Now, jobs, new_id
from worldlink.app.store.worlds import WorldRow

# In a lane, one world's jobs run one at a time, in order. Lanes have their own threads and never wait for each other.
LANES: Mapping[Kind, str] = {
    "onboard": "dictionary",
    "replace": "dictionary",
    "merge": "dictionary",
    "reindex": "dictionary",
    "dry_run": "preview",
    "adapt": "training",
}
IS_ACTIVE = jobs.c.status.in_(ACTIVE)
_IRREVOCABLE = "irrevocable"


@dataclass(frozen=True, slots=True)
class JobRow:
    number: int
    id: str
    kind: Kind
    lane: str
    status: Status
    world: str | None
    world_id: str
    revision: int
    upload: str
    parameters: dict[str, Any]
    attempts: int
    attempt: str
    not_before: float
    progress: dict[str, Any] | None
    result: dict[str, Any] | None
    error: dict[str, Any] | None
    created_at: float
    ended_at: float | None


def submit(
    connection: Connection,
    kind: Kind,
    world: WorldRow | None,
    upload: str | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> JobRow:
    """The world must be locked, so that the order of its jobs is that of their revisions."""
    values = {"id": new_id(), "kind": kind, "lane": LANES[kind], "status": "queued", "attempts": 0, "not_before": 0}
    if world:
        values |= {"world": world.name, "world_id": world.id, "revision": world.revision}
    if upload:
        blobs.release(connection, upload)
    statement = insert(jobs).values(upload=upload, parameters=parameters or {}, created_at=Now(), **values)
    return JobRow(**connection.execute(statement.returning(jobs)).one()._mapping)


def submit_once(connection: Connection, kind: Kind, world: WorldRow) -> None:
    if not is_pending(connection, kind, world):
        submit(connection, kind, world)


def is_pending(connection: Connection, kind: Kind, world: WorldRow) -> bool:
    return bool(connection.scalar(select(exists().where(jobs.c.world_id == world.id, jobs.c.kind == kind, IS_ACTIVE))))


def get(connection: Connection, job_id: str) -> JobRow:
    row = connection.execute(select(jobs).where(jobs.c.id == job_id)).first() if job_id.isalnum() else None
    if row is None:
        raise StatusError(404, "job_not_found", f"There is no job {quoted(job_id)}. GET /jobs lists them.")
    return JobRow(**row._mapping)


def page(connection: Connection, *, offset: int, limit: int, **equal: str | None) -> tuple[list[JobRow], int]:
    """The newest first, and how many there are in all. A condition of None is left out."""
    conditions = [jobs.c[name] == value for name, value in equal.items() if value is not None]
    rows = connection.execute(
        select(jobs).where(*conditions).order_by(jobs.c.number.desc()).offset(offset).limit(limit)
    )
    found = [JobRow(**row._mapping) for row in rows]
    return found, connection.execute(select(func.count()).select_from(jobs).where(*conditions)).scalar_one()


def active_ids(connection: Connection) -> Sequence[str]:
    return connection.scalars(select(jobs.c.id).where(IS_ACTIVE)).all()


def check_room(connection: Connection, most: int) -> None:
    if len(active_ids(connection)) >= most:
        raise StatusError(429, "queue_full", "The queue of jobs is full. Retry when some have ended.")


def census(connection: Connection) -> dict[tuple[Kind, str], int]:
    """How many jobs there are of each kind and status."""
    groups = (jobs.c.kind, jobs.c.status)
    rows = connection.execute(select(*groups, func.count()).group_by(*groups))
    return {(kind, status): count for kind, status, count in rows}


_ahead = jobs.alias("ahead")
_NEXT = (
    select(jobs)
    .where(
        IS_ACTIVE,
        jobs.c.not_before <= Now(),
        jobs.c.kind.in_(bindparam("kinds", expanding=True)),
        ~exists().where(
            _ahead.c.world_id == jobs.c.world_id,
            _ahead.c.lane == jobs.c.lane,
            _ahead.c.number < jobs.c.number,
            _ahead.c.status.in_(ACTIVE),
        ),
    )
    .order_by(jobs.c.number)
    .limit(1)
)


def next_due(connection: Connection, kinds: Collection[Kind]) -> JobRow | None:
    """The oldest job that is queued, or whose worker has fallen silent."""
    row = connection.execute(_NEXT, {"kinds": list(kinds)}).first()
    return None if row is None else JobRow(**row._mapping)


def claim(connection: Connection, job: JobRow, lease_seconds: float) -> JobRow | None:
    """None if another worker was quicker."""
    taken = {"status": "running", "attempt": new_id(), "attempts": job.attempts + 1, "progress": None}
    statement = update(jobs).where(held(job), jobs.c.not_before <= Now())
    row = connection.execute(statement.values(not_before=Now() + lease_seconds, **taken).returning(jobs)).first()
    return None if row is None else JobRow(**row._mapping)


def held(job: JobRow) -> ColumnElement[bool]:
    """True while the job is active and nobody has begun another attempt."""
    return (jobs.c.id == job.id) & IS_ACTIVE & (jobs.c.attempt == job.attempt)


def is_held(connection: Connection, job: JobRow) -> bool:
    """If so, it stays so until the transaction ends."""
    return connection.scalar(select(jobs.c.id).where(held(job)).with_for_update()) is not None


def renew(connection: Connection, job: JobRow, lease_seconds: float, progress: Mapping[str, Any] | None) -> bool:
    statement = update(jobs).where(held(job)).values(not_before=Now() + lease_seconds, progress=progress)
    return bool(connection.execute(statement).rowcount)


def put_back(connection: Connection, job: JobRow, *, attempts: int, pause_seconds: float = 0) -> None:
    values = {"status": "queued", "attempt": None, "attempts": attempts, "not_before": Now() + pause_seconds}
    connection.execute(update(jobs).where(held(job)).values(values))


def end(connection: Connection, job: JobRow, status: Status, **outcome: Any) -> None:
    """A cancellation ends whichever attempt is running. An onboarding that does not succeed frees its name."""
    world = worlds.lock(connection, job.world_id)
    which = (jobs.c.id == job.id) & IS_ACTIVE if status == "canceled" else held(job)
    ended = connection.execute(update(jobs).where(which).values(status=status, ended_at=Now(), **outcome)).rowcount
    if ended and world and world.generation is None:
        worlds.discard(connection, world)


def forbid_canceling(connection: Connection, job: JobRow) -> None:
    """For a job whose work has begun to show. Its world must be locked."""
    connection.execute(update(jobs).where(held(job)).values(parameters=job.parameters | {_IRREVOCABLE: True}))


def cancel(connection: Connection, job_id: str) -> None:
    worlds.lock(connection, get(connection, job_id).world_id)
    job = get(connection, job_id)
    if job.status in ACTIVE and job.parameters.get(_IRREVOCABLE):
        detail = "The job has begun to store the file's labels, so it will finish. Then replace the dictionary again."
        raise StatusError(409, "too_late_to_cancel", detail)
    end(connection, job, "canceled")


def forget_world(connection: Connection, world_id: str) -> None:
    """Cancels its jobs, and blanks what they say of its entities."""
    of_world = update(jobs).where(jobs.c.world_id == world_id)
    connection.execute(of_world.where(IS_ACTIVE).values(status="canceled", ended_at=Now()))
    connection.execute(of_world.values(parameters={}, result=None, error=None))
