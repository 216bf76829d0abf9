"""One JSON object a line on standard error, with no text of any user in it."""

import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

import orjson

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class JsonFormatter(logging.Formatter):
    """Adds the members of `extra={"fields": {...}}` to the line."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if current := request_id.get():
            line["request_id"] = current
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message may quote what a user sent; its type and frames cannot.
            line["exception"] = type(error).__qualname__
            line["traceback"] = [
                f"{f.filename}:{f.lineno} {f.name}" for f in traceback.extract_tb(error.__traceback__, -20)
            ]
        return orjson.dumps(line, default=str).decode()


def configure_logs(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    # Libraries log queries, and the values that they could not read, below the level of an error.
    logging.basicConfig(handlers=[handler], level=logging.ERROR, force=True)
    logging.captureWarnings(True)
    for name in ("worldlink", "uvicorn.error"):
        logging.getLogger(name).setLevel(level.upper())
