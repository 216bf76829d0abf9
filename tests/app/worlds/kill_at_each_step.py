"""Usage: kill_at_each_step.py DATA CHANGE

Makes CHANGE to copies DATA-1, DATA-2, ... of a data folder, each in a process that is killed one step later than the
last, until one lives. A step is a commit, or a file's renaming or removal. An acknowledged change leaves a mark.
"""

import os
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

from sqlalchemy import event

from worldlink.app.jobs.attempt import Attempt
from worldlink.app.jobs.worker import HANDLERS
from worldlink.app.settings import Settings
from worldlink.app.store import jobs
from worldlink.app.store.opening import open_database
from worldlink.app.worlds import editing, lifecycle
from worldlink.app.worlds.storage import Storage
from worldlink.index.dictionary import Dictionary
from worldlink.index.entity import Entity
from worldlink.index.formats import write_export
from worldlink.models.weights_folder import load_vectors

NEW = [Entity(title="Tin"), Entity(title="Zinc")]


def upload(storage, name, **options):
    file = lifecycle.Upload(filename="new.jsonl", force=True)
    lifecycle.submit_dictionary(storage.settings, storage.database, name, write_export(NEW, []), file, **options)


CHANGES = {
    "onboard": lambda storage: upload(storage, "new"),
    "replace": lambda storage: upload(storage, "w", replace=True),
    "edit": lambda storage: editing.put_entities(storage, "w", NEW),
    "delete": lambda storage: lifecycle.delete_world(storage.database, "w"),
}


def change(data, name, vectors, last_step):
    settings = Settings(data=data, merge_edits=2)
    storage = Storage(settings, open_database(settings), vectors)
    steps = count(1)

    def step(is_one):
        if is_one and next(steps) == last_step:
            os.kill(os.getpid(), signal.SIGKILL)

    event.listen(storage.database.engine, "commit", lambda c: step(c.connection.driver_connection.in_transaction))
    sys.addaudithook(lambda name, _: step(name in ("os.rename", "os.remove")))
    CHANGES[name](storage)
    (data / "acknowledged").touch()
    with storage.database.write() as connection:
        due = jobs.next_due(connection, list(jobs.LANES))
        job = due and jobs.claim(connection, due, lease_seconds=0)
    if job:
        HANDLERS[job.kind](Attempt(storage, job))
    storage.remove_unused()


def main(data, name):
    vectors = load_vectors()
    Dictionary.of(NEW, vectors).get("Tin")  # Compiled once, before the forks.
    for last_step in count(1):
        copy = Path(shutil.copytree(data, f"{data}-{last_step}"))
        if (child := os.fork()) == 0:
            change(copy, name, vectors, last_step)
            os._exit(0)
        if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            sys.exit(code)


if __name__ == "__main__":
    main(*sys.argv[1:])
