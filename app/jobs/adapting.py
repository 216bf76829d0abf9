"""The job that adapts a model. Training has a process of its own, so the worker holds neither torch nor a GPU."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from worldlink.app.errors import Problem, StatusError
from worldlink.app.jobs.attempt import Attempt
from worldlink.app.schemas.jobs import JobResult
from worldlink.app.schemas.models import AdaptedModel, AdaptRequest, Outcome
from worldlink.app.settings import Settings
from worldlink.app.store import models, worlds
from worldlink.index.errors import UnavailableError
from worldlink.models.adaptation.folder import MANIFEST, REPORT, write_whole
from worldlink.models.adaptation.report import Point, Report
from worldlink.models.weights_folder import CROSS_ENCODER, MEMORY

ORDER, POINT, PROBLEM = "order.json", "point.json", "problem.json"
_POLL_SECONDS = 0.2
# The last three are its defaults. Left out, they are warned of in the middle of the JSON log.
_ACCELERATE = (
    *("-m", "accelerate.commands.launch", "--multi_gpu"),
    *("--num_machines=1", "--mixed_precision=no", "--dynamo_backend=no"),
)


class Reading(BaseModel):
    name: str
    id: str
    revision: int


class Order(BaseModel):
    """What the training process finds in its folder. It leaves there its latest point, and a report or a problem."""

    request: AdaptRequest
    worlds: list[Reading]
    """The target, and then the sources."""
    rival: str
    """The model in use, which the new one has to beat."""
    began_at: float

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / ORDER).read_bytes())


def adapt(attempt: Attempt) -> None:
    job, files = attempt.job, attempt.storage.models
    folder = files.workshop(job.id)
    if not (folder / REPORT).exists():
        write_whole(folder / ORDER, _order(attempt))
        _train(attempt, folder)
    files.store(folder, [name for name in (MANIFEST, CROSS_ENCODER, MEMORY) if (folder / name).exists()], job.attempt)
    order, report = Order.read(folder), Report.model_validate_json((folder / REPORT).read_bytes())
    with attempt.writing() as (connection, world):
        outcome = _outcome(order, report, world.model)
        model = models.add(connection, world, job.id, job.attempt, outcome.model_dump(mode="json"))
        if outcome.went_live:
            world = worlds.revise(connection, world, model=model.id)
        result = JobResult(entity_count=world.entity_count, revision=world.revision, model=AdaptedModel.of(model))
        attempt.succeed(connection, result)


def _order(attempt: Attempt) -> Order:
    job = attempt.job
    readings = [_begin_reading(attempt, world_id) for world_id in (job.world_id, *job.parameters["sources"])]
    return Order(request=job.parameters["request"], worlds=readings, rival=attempt.world().model, began_at=time.time())


def _begin_reading(attempt: Attempt, world_id: str) -> Reading:
    with attempt.storage.database.write() as connection:
        if (world := worlds.lock(connection, world_id)) is None:
            raise StatusError(404, "world_not_found", "A source world has been deleted. Send the job again without it.")
        return Reading(name=world.name, id=world.id, revision=models.begin_reading(connection, attempt.job.id, world))


def _train(attempt: Attempt, folder: Path) -> None:
    order = Order.read(folder)
    seconds = round(order.request.max_seconds)
    (folder / PROBLEM).unlink(missing_ok=True)
    with _training_process(attempt.storage.settings, folder) as process:
        while process.poll() is None:
            if (folder / POINT).exists():
                point = Point.model_validate_json((folder / POINT).read_bytes())
                figures = point.model_dump(exclude={"stage", "seconds"})
                attempt.report(point.stage, min(round(point.seconds), seconds), seconds, **figures)
            else:
                attempt.report("preparing", min(round(time.time() - order.began_at), seconds), seconds)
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
    launcher = [*_ACCELERATE, f"--num_processes={gpus}"] if gpus > 1 else []
    command = [sys.executable, "-P", *launcher, "-m", "worldlink.app.jobs.training", str(folder)]
    environment = os.environ | settings.environment()
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, start_new_session=True) as process:
        yield process


def _outcome(order: Order, report: Report, in_use: str) -> Outcome:
    request, (goes_live, reason) = order.request, report.verdict()
    if request.activate != "auto":
        goes_live, reason = request.activate == "always", f"`activate` was `{request.activate}`. {reason}"
    elif in_use != order.rival:
        goes_live, reason = False, f"The world's model was changed during the job, and that choice stands. {reason}"
    return Outcome(went_live=goes_live, reason=reason, source_worlds=request.source_worlds, report=report)
