"""Compute scenes for a whole class at once."""

import threading
from dataclasses import replace
from typing import Any

from ..notices import InputError
from ..running.runner import Failed, Runner, Task
from .catalogue import LESSONS
from .lesson import Result

_WORTH_A_WORKER = 0.5  # seconds: declared as this long, a task never runs in the calling thread
_computing = threading.Lock()


def _compute(_: None, slug: str, label: str, settings: dict[str, Any]) -> Result:
    # The facts are for tests, and may hold plans, which cannot travel between processes.
    return replace(LESSONS[slug].scene(label).run(settings), facts={})


def scene_result(slug: str, label: str, settings: dict[str, Any]) -> Result:
    """Compute a scene, in the server if that is computing no other.

    Further scenes go to the workers, or they would stall every visitor's page.
    """
    if _computing.acquire(blocking=False):
        try:
            return _compute(None, slug, label, settings)
        finally:
            _computing.release()
    ((_, result),) = Runner().map(None, [Task(_compute, (slug, label, settings), 1, _WORTH_A_WORKER)])
    if isinstance(result, Failed):
        raise InputError(f"{result.reason} Move a control to try again.")
    return result
