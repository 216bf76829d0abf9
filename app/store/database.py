"""Transactions, and what the database's failures mean to a user."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, PoolProxiedConnection, create_engine, event, exc, make_url, select

from worldlink.app.errors import DiskFullError
from worldlink.app.settings import Settings, reveal
from worldlink.index.errors import InputError, UnavailableError

_POOL = {"pool_size": 8, "max_overflow": 16, "hide_parameters": True}
# Waiting for SQLite's one writer is no outage, so it gets longer than a silent server does.
_SQLITE_LOCK_SECONDS = 30


class Database:
    def __init__(self, settings: Settings) -> None:
        url = _url(settings)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        if self.is_sqlite:
            self.engine = _sqlite_engine(url)
        else:
            from worldlink.app.store.postgresql import postgresql_engine

            self.engine = postgresql_engine(url, settings.database_timeout, **_POOL)
        self._watcher: PoolProxiedConnection | None = None
        self._is_watched, self._watcher_lock = self.is_sqlite, threading.Lock()

    def version(self) -> int | None:
        """Differs after a commit by any process, at a tenth of a query's cost. None where only a query can tell."""
        with self._watcher_lock, suppress(sqlite3.Error, exc.SQLAlchemyError):  # The query then explains the failure.
            if not self._is_watched:
                return None
            if self._watcher is None:
                # SQLite's number is one connection's own, and leaves out that connection's commits.
                self._watcher = self.engine.raw_connection()
                self._watcher.detach()
            cursor = self._watcher.cursor()
            cursor.execute("PRAGMA data_version")
            return cursor.fetchall()[0][0]
        return None

    def read(self) -> AbstractContextManager[Connection]:
        """For statements that need not agree with each other."""
        return self._transaction(None)

    def snapshot(self) -> AbstractContextManager[Connection]:
        """Every statement sees the same moment."""
        return self._transaction("BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def write(self) -> AbstractContextManager[Connection]:
        """Durable once it has ended. To avoid deadlock, lock a world before its jobs."""
        return self._transaction("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")

    def ping(self) -> None:
        with self.read() as connection:
            connection.execute(select(1))

    def erase_log(self) -> None:
        """SQLite's write-ahead log keeps old pages, and so deleted text, until they happen to be overwritten."""
        if self.is_sqlite:
            with self.read() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._watcher_lock:
            if self._watcher:
                self._watcher.close()
            self._watcher, self._is_watched = None, False  # A new connection's numbers would repeat the old one's.
        self.engine.dispose()

    @contextmanager
    def _transaction(self, begin: str | None) -> Iterator[Connection]:
        # Both drivers are in autocommit: a read costs one round trip, and each transaction says how it begins.
        try:
            with self.engine.begin() as connection:
                if begin:
                    connection.exec_driver_sql(begin)
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError) as error:
            raise _explain(getattr(error, "orig", error)) from error


def _explain(cause: BaseException) -> Exception:
    code = getattr(cause, "sqlite_errorcode", None) or getattr(cause, "sqlstate", None)
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE, "53100"):
        return DiskFullError("the database")
    reason = str(cause).partition("\n")[0]
    return UnavailableError("database_unavailable", f"The database did not answer ({reason}). Retry when it is back.")


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(Path(settings.data, "worldlink.db").absolute()))
    remedy = "Set WORLDLINK_DATABASE_URL to postgresql://USER@HOST:PORT/DATABASE or sqlite:///FILE."
    try:
        url = make_url(settings.database_url.get_secret_value())
    except exc.ArgumentError, ValueError:
        raise InputError("invalid_setting", f"The database's address is not a URL. {remedy}") from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg", password=reveal(settings.database_password))
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise InputError("invalid_setting", f"The database must be PostgreSQL or an SQLite file. {remedy}")


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(url, connect_args={"isolation_level": None, "timeout": _SQLITE_LOCK_SECONDS}, **_POOL)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        if connection.execute("PRAGMA page_count").fetchone() == (0,):
            connection.execute("PRAGMA auto_vacuum = FULL")  # A deleted world gives its space back.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA secure_delete = ON")  # The default depends on who built SQLite.
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA journal_size_limit = {8 * 2**20}")

    return engine
