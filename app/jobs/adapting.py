"""The job that adapts a model. Training has a process of its own, so the worker holds neither torch nor a GPU."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel

from worldlink.app.errors import Problem, StatusError
from worldlink.app.jobs.attempt import Attempt
from worldlink.app.schemas.jobs import JobResult
from worldlink.app.schemas.models import AdaptedModel, AdaptRequest, Outcome
from worldlink.app.settings import Settings
from worldlink.app.store import models, worlds
from worldlink.index.errors import UnavailableError
from worldlink.models.adaptation.folder import MANIFEST, REPORT
from worldlink.models.adaptation.report import Point, Report
from worldlink.models.weights_folder import CROSS_ENCODER, MEMORY

ORDER, POINT, PROBLEM = "order.json", "point.json", "problem.json"
_POLL_SECONDS = 0.2


class Reading(BaseModel):
    name: str
    id: str
    revision: int


class Order(BaseModel):
    """What the training process finds in its folder. It leaves there its latest point, and a report or a problem."""

    request: AdaptRequest
    worlds: list[Reading]
    """The target, and then the sources."""
    began_at: float


def adapt(attempt: Attempt) -> None:
    job, files = attempt.job, attempt.storage.models
    readings = [_begin_reading(attempt, world_id) for world_id in (job.world_id, *job.parameters["sources"])]
    order = Order(request=job.parameters["request"], worlds=readings, began_at=time.time())
    folder = files.workshop(job.id)
    if not (folder / REPORT).exists():
        _train(attempt, order, folder)
    files.store(folder, [name for name in (MANIFEST, CROSS_ENCODER, MEMORY) if (folder / name).exists()], job.attempt)
    outcome = _outcome(order.request, Report.model_validate_json((folder / REPORT).read_bytes()))
    with attempt.writing() as (connection, world):
        model = models.add(connection, world, job.id, job.attempt, outcome.model_dump(mode="json"))
        if outcome.went_live:
            world = worlds.revise(connection, world, model=model.id)
        result = JobResult(entity_count=world.entity_count, revision=world.revision, model=AdaptedModel.of(model))
        attempt.succeed(connection, result)


def _begin_reading(attempt: Attempt, world_id: str) -> Reading:
    with attempt.storage.database.write() as connection:
        if (world := worlds.lock(connection, world_id)) is None:
            raise StatusError(404, "world_not_found", "A source world has been deleted. Send the job again without it.")
        return Reading(name=world.name, id=world.id, revision=models.begin_reading(connection, attempt.job.id, world))


def _train(attempt: Attempt, order: Order, folder: Path) -> None:
    seconds = round(order.request.max_seconds)
    (folder / ORDER).write_text(order.model_dump_json())
    (folder / PROBLEM).unlink(missing_ok=True)
    with _training_process(attempt.storage.settings, folder) as process:
        while process.poll() is None:
            if (folder / POINT).exists():
                point = Point.model_validate_json((folder / POINT).read_bytes())
                figures = point.model_dump(exclude={"stage", "seconds"})
                attempt.report(point.stage, min(round(point.seconds), seconds), seconds, **figures)
            else:
                attempt.report("preparing", 0, seconds)
            attempt.abandoned.wait(_POLL_SECONDS)
    if (folder / PROBLEM).exists():
        problem = Problem.model_validate_json((folder / PROBLEM).read_bytes())
        raise StatusError(problem.status, problem.code, problem.detail)
    if not (folder / REPORT).exists():
        detail = f"Training died with exit status {process.returncode}. Check the worker's memory and its log."
        raise UnavailableError("training_lost", detail)


@contextmanager
def _training_process(settings: Settings, folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    """It ends when its standard input closes, so also when this process is killed."""
    gpus = settings.adapt_gpus
    launcher = ["-m", "accelerate.commands.launch", "--multi_gpu", f"--num_processes={gpus}"] if gpus > 1 else []
    command = [sys.executable, "-P", *launcher, "-m", "worldlink.app.jobs.training", str(folder)]
    environment = os.environ | settings.environment()
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, start_new_session=True) as process:
        yield process


def _outcome(request: AdaptRequest, report: Report) -> Outcome:
    is_better, reason = report.verdict()
    if request.activate != "auto":
        is_better, reason = request.activate == "always", f"`activate` was `{request.activate}`. {reason}"
    return Outcome(went_live=is_better, reason=reason, source_worlds=request.source_worlds, report=report)
