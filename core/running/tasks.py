"""Define what a job and its workers say to each other."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from queue import SimpleQueue
from typing import Any, Protocol

import cloudpickle

from .. import limits

SHORT_SECONDS = 0.3


@dataclass(frozen=True)
class Task:
    """A task stands for the call `function(shared, *args)`.

    The function must be pure, and live at the top level of a `core` module.
    """

    function: Callable[..., Any]
    args: tuple[Any, ...]
    fits: int
    seconds: float  # a rough guess, the same on every machine
    cost_is_known: bool = True  # if not, as with a user's estimator, the guess may be far off

    def __call__(self, shared: Any) -> Any:
        """Run the task. Running out of memory comes back as a `Failed`, and any other error is raised."""
        try:
            return self.function(shared, *self.args)
        except MemoryError:
            return OUT_OF_MEMORY


@dataclass(frozen=True)
class Failed:
    """This takes the place of a result when a task hung, ran out of memory, or killed its worker again and again."""

    reason: str


@dataclass(frozen=True)
class Raised:
    """This takes the place of a result when a task raised an error, which the job raises in its turn."""

    error: BaseException


OUT_OF_MEMORY = Failed("The fit ran out of memory. Use fewer rows or columns, or a smaller model.")
KILLS_WORKERS = Failed("The fit crashed its worker again and again, perhaps for lack of memory. Try a smaller model.")


@dataclass(frozen=True)
class Allowance:
    """An allowance is the time and memory that a task may use before it is stopped."""

    seconds: float
    nbytes: int

    @classmethod
    def of(cls, task: Task) -> "Allowance":
        """Allow a task the time limit of one fit or, for a long batch, ten times its guess."""
        batch_seconds = min(10 * task.seconds, task.fits * limits.FIT_SECONDS)
        return cls(max(limits.FIT_SECONDS, batch_seconds), limits.WORKER_BYTES)

    def breach(self, seconds: float, nbytes: int) -> Failed | None:
        """Say why a task that has used this much must stop, or return None if it may go on."""
        remedy = "Use fewer rows or columns, or a smaller model."
        if seconds > self.seconds:
            return Failed(f"The fit was stopped after {self.seconds:,.0f} seconds. {remedy}")
        if nbytes > self.nbytes:
            return Failed(f"The fit was stopped for using over {self.nbytes // limits.MB:,} MB of memory. {remedy}")
        return None


class Parcel:
    """A parcel packs the data that some tasks share. A worker that knows its key does not need it again."""

    def __init__(self, shared: Any) -> None:
        self.packed: bytes = cloudpickle.dumps(shared)
        self._name = type(shared).__name__, getattr(shared, "shipping_key", None)

    @cached_property
    def key(self) -> str:
        """Identify the data by its own key if it has one, which saves hashing all of it."""
        kind, key = self._name
        return f"{kind}-{key or hashlib.sha256(self.packed).hexdigest()}"


class Line(Protocol):
    """A line carries one run of tasks through a pool or a cluster."""

    results: SimpleQueue[tuple[int, Any]]
    place: int | None

    def capacity(self) -> int:
        """Return how many tasks to have under way."""

    def submit(self, position: int, task: Task) -> None:
        """Hand over a task. Its result will arrive in `results`, under this position."""

    def close(self) -> None:
        """Drop the tasks that wait, and stop those that go on running."""
