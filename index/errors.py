"""The failures that callers are expected to handle. Each message names the cause, the place and the remedy."""


class WorldlinkError(Exception):
    """A failure with a stable, machine-readable `code`."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class InputError(WorldlinkError):
    """What the user sent cannot be used as it is."""


class UnavailableError(WorldlinkError):
    """Something that worldlink depends on did not answer, or answered only in part."""
