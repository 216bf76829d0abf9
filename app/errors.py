"""The service's failures, and the one shape in which a request or a job reports them."""

import errno
from http import HTTPStatus
from typing import Self

from pydantic import BaseModel, Field

from worldlink.index.errors import InputError, UnavailableError, WorldlinkError


class StatusError(WorldlinkError):
    """A failure that has an HTTP status of its own."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.status = status


class DiskFullError(StatusError):
    def __init__(self, place: str) -> None:
        detail = f"There is no room to write to {place}. What was stored before is intact. Free some space and retry."
        super().__init__(507, "disk_full", detail)


class AbandonedError(StatusError):
    """Unwinds work whose result nobody is waiting for."""

    def __init__(self) -> None:
        super().__init__(499, "abandoned", "The work was dropped before it ended. Send the request again.")


class Problem(BaseModel):
    """An error, as in RFC 9457."""

    type: str = "about:blank"
    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    code: str = Field(description="Stable: branch on this.", examples=["world_not_found"])
    detail: str = Field(
        description="The cause, the place and the remedy.",
        examples=["There is no world named 'elemnts'. GET /worlds lists them."],
    )

    @classmethod
    def of(cls, error: BaseException) -> Self:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            error = DiskFullError("the data folder")
        match error:
            case StatusError():
                status, code, detail = error.status, error.code, error.detail
            case InputError():
                status, code, detail = 413 if error.code in _TOO_LARGE else 422, error.code, error.detail
            case UnavailableError():
                status, code, detail = 503, error.code, error.detail
            case _:
                status, code, detail = 500, "internal_error", "This is a bug in worldlink. Its log has the traceback."
        return cls(title=_PHRASES.get(status, "Error"), status=status, code=code, detail=detail)


_TOO_LARGE = ("file_too_large", "too_many_mentions")
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


def quoted(text: str) -> str:
    """A user's string as it appears in a message."""
    return repr(text if len(text) <= 80 else text[:80] + "…")
