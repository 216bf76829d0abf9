"""Adapted models on this machine's disk: copies of those in the store, and the checkpoints of those in the making."""

import io
import shutil
from pathlib import Path
from zipfile import ZipFile

from filelock import FileLock

from worldlink.app.store import blobs, jobs, models
from worldlink.app.store.database import Database


class ModelFiles:
    """A model has the id of its job, and both have the folder of that name."""

    def __init__(self, data: Path, database: Database) -> None:
        self._root, self._database = data / "models", database

    def workshop(self, job_id: str) -> Path:
        """Outlasts an attempt, so that the next one on this machine resumes."""
        folder = self._root / job_id / "training"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def store(self, folder: Path, names: list[str], blob_id: str) -> None:
        packed, writer = io.BytesIO(), blobs.BlobWriter(self._database, blob_id)
        with ZipFile(packed, "w") as archive:
            for name in names:
                archive.write(folder / name, name)
        packed.seek(0)
        while piece := packed.read(blobs.CHUNK_BYTES):
            writer.write(piece)
        writer.flush()

    def fetch(self, model_id: str) -> Path:
        folder = self._root / model_id / "model"
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                with self._database.read() as connection:
                    blob_id = models.blob_of(connection, model_id)
                if blob_id is None:
                    raise blobs.BlobGoneError
                with ZipFile(io.BytesIO(b"".join(blobs.read(self._database, blob_id)))) as archive:
                    archive.extractall(folder.with_suffix(".partial"))
                folder.with_suffix(".partial").rename(folder)
        return folder

    def prune(self) -> None:
        folders = list(self._root.glob("*"))  # Listed first, so that one begun meanwhile is not taken for unused.
        with self._database.snapshot() as connection:
            made, running = set(models.all_ids(connection)), set(jobs.active_ids(connection))
        for folder in folders:
            if folder.name not in running:
                shutil.rmtree(folder / "training" if folder.name in made else folder, ignore_errors=True)
