"""Opens a store of this release or an earlier one, and refuses a later one untouched."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import func, select

from worldlink.app.settings import Settings
from worldlink.app.store.database import Database
from worldlink.index.errors import InputError

# The layout of the data folder. The schema has its own version, in the database.
FOLDER_FORMAT = "1"
_MARKER = "format"
_MIGRATION_LOCK = 0x776F726C646C6E6B


def is_new_folder(settings: Settings) -> bool:
    return not (settings.data / _MARKER).exists()


def open_database(settings: Settings) -> Database:
    """Safe while other processes do the same."""
    marker = settings.data / _MARKER
    found = "" if is_new_folder(settings) else marker.read_text().strip()
    if found not in ("", FOLDER_FORMAT):
        raise _too_new(f"The data folder {settings.data}", found)
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = Database(settings)
    try:
        with FileLock(settings.data / "lock"):
            _migrate(database)
            if not found:
                marker.write_text(FOLDER_FORMAT + "\n")
    except BaseException:
        database.close()
        raise
    return database


def _migrate(database: Database) -> None:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    with database.write() as connection:
        if not database.is_sqlite:
            # A migration may be long, so this connection has no timeout and never goes back to the pool.
            connection.connection.driver_connection.patience = None  # type: ignore[union-attr]
            connection.detach()
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        current = MigrationContext.configure(connection).get_current_revision()
        if current is not None and current not in known:
            raise _too_new("The database", current)
        if current != known[0]:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _too_new(what: str, version: str) -> InputError:
    detail = f"{what} has format {version}, from a later release of worldlink. It is untouched. Upgrade worldlink."
    return InputError("newer_format", detail)
