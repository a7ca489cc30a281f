"""What a job and its workers say to each other."""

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
    """Stands for `function(shared, *args)`. The function is pure and lives at the top level of a `core` module."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    fits: int
    seconds: float  # a rough guess, the same on every machine
    foreign: bool = False  # it runs a user's estimator, so the guess may be far off

    def __call__(self, shared: Any) -> Any:
        """Running out of memory comes back as a `Failed`; any other error is raised."""
        try:
            return self.function(shared, *self.args)
        except MemoryError:
            return OUT_OF_MEMORY


@dataclass(frozen=True)
class Failed:
    """In place of a result: the task hung, ran out of memory, or killed its worker again and again."""

    reason: str


@dataclass(frozen=True)
class Raised:
    """In place of a result: an error for the job to raise."""

    error: BaseException


OUT_OF_MEMORY = Failed("The fit ran out of memory. Use fewer rows or columns, or a smaller model.")
KILLS_WORKERS = Failed("The fit crashed its worker again and again, perhaps for lack of memory. Try a smaller model.")


@dataclass(frozen=True)
class Allowance:
    """The time and memory that a task may use before it is stopped."""

    seconds: float
    nbytes: int

    @classmethod
    def of(cls, task: Task) -> "Allowance":
        """The limit for one fit or, for a long batch, ten times its guess."""
        batch_seconds = min(10 * task.seconds, task.fits * limits.FIT_SECONDS)
        return cls(max(limits.FIT_SECONDS, batch_seconds), limits.WORKER_BYTES)

    def breach(self, seconds: float, nbytes: int) -> Failed | None:
        """Why a task that has used this much must stop, if it must."""
        remedy = "Use fewer rows or columns, or a smaller model."
        if seconds > self.seconds:
            return Failed(f"The fit was stopped after {self.seconds:,.0f} seconds. {remedy}")
        if nbytes > self.nbytes:
            return Failed(f"The fit was stopped for using over {self.nbytes // limits.MB:,} MB of memory. {remedy}")
        return None


class Parcel:
    """The data that a run of tasks shares, packed. A worker that knows the key does not need it again."""

    def __init__(self, shared: Any) -> None:
        self.packed: bytes = cloudpickle.dumps(shared)
        self._name = type(shared).__name__, getattr(shared, "shipping_key", None)

    @cached_property
    def key(self) -> str:
        """The data's own key if it has one, which saves hashing all of it."""
        kind, key = self._name
        return f"{kind}-{key or hashlib.sha256(self.packed).hexdigest()}"


class Line(Protocol):
    """One run of tasks on its way through a pool or a cluster."""

    results: SimpleQueue[tuple[int, Any]]
    place: int | None

    def capacity(self) -> int:
        """How many tasks to have under way."""

    def submit(self, position: int, task: Task) -> None:
        """Its result will arrive in `results`, under this position."""

    def close(self) -> None:
        """Drop the tasks that wait, and stop those that go on running."""
