"""Takes jobs from the store, runs each in a thread, and renews their leases."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial

from worldlink.app.errors import AbandonedError, Problem, StatusError
from worldlink.app.jobs import adapting, building
from worldlink.app.jobs.attempt import Attempt
from worldlink.app.schedule import repeat, try_chore
from worldlink.app.store import jobs, sweep
from worldlink.app.store.jobs import JobRow, Kind
from worldlink.app.worlds.storage import Storage

log = logging.getLogger(__name__)

HANDLERS: Mapping[Kind, Callable[[Attempt], None]] = {
    "onboard": building.onboard,
    "replace": building.replace,
    "merge": building.merge,
    "dry_run": building.dry_run,
    "reindex": building.reindex,
    "adapt": adapting.adapt,
}
# Two for dictionaries, so that a small one does not wait for a huge one.
LANE_THREADS = {"dictionary": 2, "preview": 1, "training": 1}
_POLL_SECONDS = 0.05
_RENEW_SECONDS = 0.5
_RETRY_SECONDS = 2
_TIDY_SECONDS = 60


class Worker:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._settings = storage.settings
        self._database = storage.database
        self._running: dict[Attempt, threading.Thread] = {}
        self._renewed_at = 0.0

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set. Jobs that are then unfinished go back to the queue."""
        threading.Thread(target=repeat, args=(self._tidy, _TIDY_SECONDS, stop), daemon=True).start()
        repeat(self._step, _POLL_SECONDS, stop)
        try_chore(self._hand_back)
        deadline = time.monotonic() + self._settings.stop_seconds
        for thread in self._running.values():
            thread.join(max(deadline - time.monotonic(), 0))

    def _step(self) -> None:
        self._running = {attempt: thread for attempt, thread in self._running.items() if thread.is_alive()}
        if time.monotonic() - self._renewed_at >= _RENEW_SECONDS:
            self._renew()
        while job := self._claim():
            attempt = Attempt(self._storage, job)
            self._running[attempt] = threading.Thread(target=self._perform, args=(attempt,), daemon=True)
            self._running[attempt].start()

    def _renew(self) -> None:
        for attempt in self._running:
            with self._database.write() as connection:
                if not jobs.renew(connection, attempt.job, self._settings.job_lease_seconds, attempt.progress):
                    attempt.abandoned.set()
        if not self._running:
            self._database.ping()
        (self._settings.data / "worker.alive").touch()
        self._renewed_at = time.monotonic()

    def _claim(self) -> JobRow | None:
        busy = Counter(attempt.job.lane for attempt in self._running)
        kinds = [kind for kind, lane in jobs.LANES.items() if busy[lane] < LANE_THREADS[lane]]
        with self._database.read() as connection:
            due = jobs.next_due(connection, kinds)
        if due is None:
            return None
        with self._database.write() as connection:
            return jobs.claim(connection, due, self._settings.job_lease_seconds)

    def _perform(self, attempt: Attempt) -> None:
        job, start = attempt.job, time.perf_counter()
        fields: dict[str, object] = {"job": job.id, "kind": job.kind, "attempt": job.attempts}
        log.info("job started", extra={"fields": fields})
        try:
            if job.attempts > self._settings.job_attempts:
                raise _worker_lost(self._settings.job_attempts)
            HANDLERS[job.kind](attempt)
        except AbandonedError:
            log.info("job dropped", extra={"fields": fields})
        except Exception as error:
            problem = Problem.of(error)
            log.warning("job failed", exc_info=problem.status == 500, extra={"fields": fields | {"code": problem.code}})
            if problem.status == 507:
                attempt.free_disk()
            # If the store cannot be told, the lease runs out and the job is taken up again.
            try_chore(partial(self._fail, job, problem))
        else:
            log.info("job done", extra={"fields": fields | {"seconds": round(time.perf_counter() - start, 3)}})
        try_chore(self._storage.remove_unused)

    def _fail(self, job: JobRow, problem: Problem) -> None:
        with self._database.write() as connection:
            if problem.status == 503 and job.attempts < self._settings.job_attempts:
                jobs.put_back(connection, job, attempts=job.attempts, pause_seconds=_RETRY_SECONDS * job.attempts)
            else:
                jobs.end(connection, job, "failed", error=problem.model_dump())

    def _hand_back(self) -> None:
        for attempt in self._running:
            attempt.abandoned.set()
        for attempt in self._running:
            with self._database.write() as connection:
                jobs.put_back(connection, attempt.job, attempts=attempt.job.attempts - 1)

    def _tidy(self) -> None:
        sweep.sweep_history(self._database)
        self._storage.remove_unused()


def _worker_lost(attempts: int) -> StatusError:
    detail = f"A worker died each of the {attempts} times that it ran this job. Check its memory, then send it again."
    return StatusError(500, "worker_lost", detail)
