"""Connections to PostgreSQL that never hang."""

import math
from typing import Any

import psycopg
from sqlalchemy import URL, Engine, create_engine, event

# A replica that froze inside a transaction would otherwise keep a world locked for ever.
_IDLE_TRANSACTION_SECONDS = 60


class ImpatientConnection(psycopg.Connection[Any]):
    """Keeps the time itself: `statement_timeout` does nothing when the server is frozen or cut off."""

    patience: float | None = None

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or self.patience)
        except psycopg.OperationalError as error:
            if error.sqlstate is None:  # The server gave no verdict, so the protocol's state is unknown.
                self.pgconn.finish()
            raise


def postgresql_engine(url: URL, timeout: float, **pool: Any) -> Engine:
    engine = create_engine(url, pool_pre_ping=True, pool_timeout=timeout, **pool)

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: Any, _record: Any, arguments: Any, options: dict[str, Any]) -> ImpatientConnection:
        options.setdefault("connect_timeout", math.ceil(timeout))
        options.setdefault("application_name", "worldlink")
        connection = ImpatientConnection.connect(*arguments, autocommit=True, **options)
        connection.patience = timeout
        connection.execute(f"SET idle_in_transaction_session_timeout = '{_IDLE_TRANSACTION_SECONDS}s'")
        return connection

    return engine
