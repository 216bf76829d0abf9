"""`worldlink.Client`."""

from typing import Any, Self

from worldlink.app import limits
from worldlink.app.client.connection import Connection, segment
from worldlink.app.client.jobs import get_job, wait_for
from worldlink.app.client.world import RemoteWorld
from worldlink.app.library.arguments import ColumnsLike, DictionaryLike
from worldlink.app.schemas.jobs import Job, JobPage, Status
from worldlink.app.schemas.worlds import WorldInfo, WorldList
from worldlink.app.settings import Settings, reveal


class Client:
    """A running service. Threads may share one."""

    def __init__(
        self,
        url: str,
        key: str | None = None,
        *,
        timeout: float = 600,
        patience: float = 120,
        progress: bool | None = None,
    ) -> None:
        """
        `key` defaults to WORLDLINK_API_KEY, then WORLDLINK_READ_KEY.
        `timeout` is the seconds to wait for a reply, and `patience` those to spend between a call's attempts.
        `progress` says whether a job shows a bar. By default it does on a terminal and in a notebook.
        """
        if key is None:
            settings = Settings.read()
            key = reveal(settings.api_key or settings.read_key)
        self._connection, self._progress = Connection(url, key, timeout, patience), progress

    def worlds(self) -> list[WorldInfo]:
        return self._connection.fetch(WorldList, "GET", "/worlds").worlds

    def world(self, name: str) -> RemoteWorld:
        """Sends nothing, so the world need not exist yet."""
        return RemoteWorld(self._connection, name, self._progress)

    def create_world(self, name: str, dictionary: DictionaryLike, *, columns: ColumnsLike = None) -> RemoteWorld:
        """Returns when the world is ready to link."""
        world = self.world(name)
        world.create(dictionary, columns=columns)
        return world

    def jobs(self, *, world: str | None = None, status: Status | None = None) -> list[Job]:
        """The newest thousand."""
        query = {"world": world, "status": status, "limit": limits.PAGE_ITEMS}
        return self._connection.fetch(JobPage, "GET", "/jobs", params={k: v for k, v in query.items() if v}).jobs

    def job(self, job_id: str) -> Job:
        return get_job(self._connection, job_id)

    def wait(self, job_id: str) -> Job:
        """Returns the job when it has succeeded, or raises its error."""
        return wait_for(self._connection, self.job(job_id), self._progress)

    def cancel(self, job_id: str) -> Job:
        return self._connection.fetch(Job, "POST", f"/jobs/{segment(job_id)}/cancel")

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()
