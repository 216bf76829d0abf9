"""Jobs."""

import asyncio
from typing import Annotated, Any

from fastapi import Query, Request, Response
from starlette.concurrency import run_in_threadpool

from worldlink.app.api.problems import problem_response
from worldlink.app.api.routing import Paging, TheService, router
from worldlink.app.errors import Problem, StatusError
from worldlink.app.schemas.jobs import ACTIVE, Job, JobPage, Status
from worldlink.app.schemas.worlds import Name
from worldlink.app.service import Service
from worldlink.app.store import jobs
from worldlink.app.store.jobs import JobRow

writing = router("Jobs", "write")
ROUTERS = (writing,)

Wait = Annotated[bool, Query(description="Answer when the job has ended, with its error if it failed.")]
STARTS_A_JOB: dict[str, Any] = {
    "status_code": 202,
    "response_model": Job,
    "response_description": "The job, whose address is in `Location`.",
    "responses": {200: {"model": Job, "description": "With `wait`: the job has succeeded."}},
}
_POLL_SECONDS = 0.05


async def job_response(request: Request, service: Service, started: JobRow, wait: bool) -> Response:
    """The job goes on if its client stops waiting."""
    job = Job.model_validate(started)
    headers = {"Location": f"{request.scope.get('root_path', '')}/jobs/{job.id}"}
    while wait and job.status in ACTIVE and not await request.is_disconnected():
        await asyncio.sleep(_POLL_SECONDS)
        job = await run_in_threadpool(get_job, job.id, service)
    if job.status == "canceled":
        error = StatusError(409, "job_canceled", f"The job {job.id} was canceled, or its world deleted. Send it again.")
        return problem_response(Problem.of(error), headers)
    if job.error:
        return problem_response(job.error, headers)
    return Response(job.model_dump_json(), 200 if job.status == "succeeded" else 202, headers, "application/json")


@writing.get("/jobs")
def list_jobs(page: Paging, service: TheService, world: Name | None = None, status: Status | None = None) -> JobPage:
    """The newest first. A job is kept for a week after it has ended."""
    with service.database.snapshot() as connection:
        found, total = jobs.page(connection, offset=page.offset, limit=page.limit, world=world, status=status)
    return JobPage(jobs=[Job.model_validate(job) for job in found], total=total)


@writing.get("/jobs/{id}")
def get_job(id: str, service: TheService) -> Job:
    with service.database.read() as connection:
        return Job.model_validate(jobs.get(connection, id))


@writing.post("/jobs/{id}/cancel")
def cancel_job(id: str, service: TheService) -> Job:
    """Takes effect at once. A job that has ended stays as it is: read `status` in the reply."""
    with service.database.write() as connection:
        jobs.cancel(connection, id)
        return Job.model_validate(jobs.get(connection, id))
