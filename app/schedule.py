"""Background chores, which outlive an outage of what they depend on."""

import logging
import threading
from collections.abc import Callable

from worldlink.app.errors import Problem

log = logging.getLogger(__name__)


def try_chore(chore: Callable[[], None]) -> bool:
    """For work that will come round again, so that a failure is only logged."""
    try:
        chore()
    except Exception as error:
        problem = Problem.of(error)
        log.warning(
            "background work failed, and will be retried",
            exc_info=problem.status == 500,
            extra={"fields": {"code": problem.code}},
        )
        return False
    return True


def repeat(chore: Callable[[], None], seconds: float, stop: threading.Event) -> None:
    pause = 0.0
    while not stop.wait(pause):
        pause = seconds if try_chore(chore) else max(seconds, 1)
