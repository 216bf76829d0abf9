"""Following a job."""

import time

from tqdm.auto import tqdm

from worldlink.app.client.connection import Connection, as_error, segment
from worldlink.app.errors import StatusError
from worldlink.app.schemas.jobs import ACTIVE, Job

FIRST_POLL_SECONDS, LAST_POLL_SECONDS = 0.05, 1.0


def get_job(connection: Connection, job_id: str) -> Job:
    return connection.fetch(Job, "GET", f"/jobs/{segment(job_id)}")


def wait_for(connection: Connection, job: Job, progress: bool | None) -> Job:
    """Raises the job's error. The job goes on if the wait is interrupted."""
    pause, stage = FIRST_POLL_SECONDS, None
    with tqdm(desc=job.status, leave=False, disable=None if progress is None else not progress) as bar:
        while job.status in ACTIVE:
            if now := job.progress:
                if now.stage != stage:
                    bar.reset()
                bar.total, bar.n, stage = now.total, now.done, now.stage
                bar.set_postfix(now.model_dump(exclude={"stage", "done", "total"}, exclude_none=True), refresh=False)
                bar.set_description(now.stage)
            time.sleep(pause)
            pause = min(1.5 * pause, LAST_POLL_SECONDS)
            job = get_job(connection, job.id)
    if job.status == "canceled":
        raise StatusError(409, "job_canceled", f"The job {job.id} was canceled, or its world deleted. Start it again.")
    if job.error:
        raise as_error(job.error)
    return job
