"""A desk holds one visitor's workspace, with all that cannot be a value: running jobs, caches, Undo and Redo."""

import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from .. import limits
from ..data.dataset import Dataset
from ..data.reading.read import takes_options
from ..experiments.coefficients.inquiry import Inquiry, Learned
from ..experiments.decisions import Cut
from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.evaluate.shuffles import Shuffles
from ..experiments.follow_ups.shapes import Shapes
from ..experiments.result import Result, Status
from ..experiments.timing import Forecaster
from ..learning.recipe import Recipe
from ..notices import InputError, quoted
from ..reporting.refitting.final_model import FinalModel, refit
from ..running.fits import Cache, Cost
from ..running.jobs import CANCEL_SECONDS, Job
from .actions import Action, begin, record, without_earlier_work
from .footprint import footprint
from .history import INTERRUPTED
from .showing import with_fitting_results
from .steps import Steps
from .table_actions import Upload, UseSecond
from .value import Workspace, first_workspace

Derived = TypeVar("Derived")

REMEMBERED_TABS = 16


def _as_it_stands(job: Job[Any]) -> Result:
    """Return a job's latest result, marked with how the job ended. A job that still runs counts as interrupted."""
    result: Result = job.result or job.inputs
    if result.status is Status.COMPLETE:
        return result
    if job.error:
        return replace(result, status=Status.FAILED, error=job.error)
    return replace(result, status=Status.CANCELLED, error=INTERRUPTED if job.running else "")


class Desk:
    """A desk keeps a visitor's workspace and runs its jobs.

    All tabs of one browser share it, each from its own thread.
    """

    def __init__(self, picked_up: Workspace | None = None) -> None:
        self.jobs: dict[str, Job[Any]] = {}  # by kind of result; each leaves as its result joins the history
        self.new_rows: tuple[str, bytes] | None = None  # the name and content of a file for the refitted model
        self._refit: Job[FinalModel] | None = (
            None  # a fitted model is no result: it can be made again, and is not saved
        )
        self.shuffling: Job[Shuffles] | None = None  # play, which is no result either
        self.inquiring: Job[Learned] | None = None  # coefficients, which are worked out again when asked for
        self._shapes: Job[Shapes] | None = None  # which are not saved either
        self.unread: Upload | None = None  # a file that could not be read, kept to be tried in another way
        self._workspace = picked_up or first_workspace()
        self._picked_up = weakref.ref(picked_up) if picked_up else lambda: None
        self._steps = Steps()
        self._refused = ""  # the name of a file, if the last thing that happened was that it was refused
        self._seen: dict[str, Workspace] = {}  # what each tab last drew
        self._forecasters: dict[str, Forecaster] = {}  # by kind of result
        self._fits: Cache = {}
        self._derived: dict[str, tuple[object, Any]] = {}
        self._lock = threading.RLock()

    @property
    def workspace(self) -> Workspace:
        """Return the present workspace, with every run that has ended in its history."""
        if not all(job.running for job in list(self.jobs.values())):
            with self._lock:
                for kind, job in list(self.jobs.items()):
                    if not job.running:
                        self._workspace = record(self._workspace, _as_it_stands(job))
                        del self.jobs[kind]
        return self._workspace

    def draw(self, tab: str) -> Workspace:
        """Return the present workspace, and note it as the one that this tab shows."""
        workspace = self.workspace
        others = [(other, seen) for other, seen in list(self._seen.items()) if other != tab]
        self._seen = dict([*others[1 - REMEMBERED_TABS :], (tab, workspace)])
        return workspace

    def seen_in(self, tab: str) -> Workspace:
        """Return the workspace that this tab shows, and that its Run button runs.

        Another tab may have changed the present workspace since.
        """
        if tab not in self._seen and self._workspace is self._picked_up():
            return self._workspace  # the tab has stayed open while its workspace was on the disk
        if (seen := self._seen.get(tab)) is None:
            raise InputError("This tab showed a workspace that has since been replaced, so nothing was run.")
        return seen

    def act(self, action: Action, tab: str = "") -> None:
        """Apply an action to the present workspace, or raise its refusal and change nothing."""
        with self._lock:
            before = self.workspace
            after = self._applied(action, before)
            if len(after.tables) > len(before.tables):
                self._require_room()
            if after.table is not before.table:
                self.unread = None
            if after != before and not action.leaves_results_on_screen:
                after = with_fitting_results(before, after)
            self._follow(tab, action, before, after)
            self._workspace = after
            self._refused = ""
            if after != before:
                self._steps.add(action.label, before, after)

    def _applied(self, action: Action, workspace: Workspace) -> Workspace:
        try:
            return action.apply(workspace)
        except InputError as error:
            if isinstance(action, Upload | UseSecond):
                self._refused = action.name
            if not isinstance(action, Upload):
                raise
            self.unread = action if takes_options(action.data, action.name) else None
            raise InputError(f"{error} The data already loaded stays as it was.") from None

    def _follow(self, tab: str, action: Action, before: Workspace, after: Workspace) -> None:
        """Update what this tab shows. It shows its own change at once, but another tab's only when drawn again."""
        seen = self._seen.get(tab)
        if seen is None:
            return
        if seen is before or after.table is not before.table:
            self._seen[tab] = after
        else:
            with suppress(InputError):
                self._seen[tab] = action.apply(seen)

    @property
    def undoable(self) -> str:
        """Name the change that Undo would take back, or return an empty string if there is none."""
        if self._refused:
            return f"the attempt to upload {quoted(self._refused)}"
        return self._steps.back[-1].label if self._steps.back else ""

    @property
    def redoable(self) -> str:
        """Name the change that Redo would make again, or return an empty string if there is none."""
        return self._steps.forward[-1].label if self._steps.forward else ""

    def undo(self, tab: str = "") -> None:
        """Take back the last action. Runs that have ended since stay in the history, and uploads in the list of tables.

        Right after a refused file, only the attempt is taken back, and not the good upload before it.
        """
        with self._lock:
            if self._refused:
                self._refused, self.unread = "", None
            else:
                self._walk(self._steps.undo, tab, "taken back")

    def redo(self, tab: str = "") -> None:
        """Make the change again that Undo last took back."""
        with self._lock:
            self._walk(self._steps.redo, tab, "redone")

    def _walk(self, take_step: Callable[[Workspace], Workspace], tab: str, done: str) -> None:
        present = self.workspace
        if replace(self._seen.get(tab, present), history=present.history) != present:
            raise InputError(f"Another tab has changed something since, so nothing was {done}.")
        self._workspace = take_step(present)
        if self._workspace.history.results is not present.history.results:
            self._seen = {}  # they show the results of another workspace
        self._refused, self.unread = "", None

    def start(self, asked: Result) -> Job[Any]:
        """Start a run in the background and return its job. Refuse what cannot run."""
        asked.cost()
        with self._lock:
            workspace = self.workspace
            if asked.kind in self.jobs:
                raise InputError(f"Another {asked.kind} is still running. Wait for it, or cancel it.")
            self._require_room()
            self._forecasters.get(asked.kind, Forecaster()).give_way()
            if self.shuffling and isinstance(asked, Evaluation):
                self.shuffling.cancel()
            self._workspace, numbered = begin(workspace, asked)
            self._refused = ""
            if self._steps.swap_workspaces:
                self._steps = Steps()  # going to the other side of a file's opening would erase this run
            job = self.jobs[asked.kind] = Job(asked.activity, partial(numbered.run, cache=self._fits), numbered)
            return job

    def start_refit(self, dataset: Dataset, recipe: Recipe, cut: Cut | None = None) -> None:
        """Start to fit a model on all rows, in place of any earlier refit."""
        if self._refit:
            self._refit.cancel()
        self.new_rows = None
        self._refit = Job("Refitting", partial(refit, dataset, recipe, cut=cut), (dataset, recipe, cut))

    def refit_of(self, dataset: Dataset, recipe: Recipe, cut: Cut | None = None) -> Job[FinalModel] | None:
        """Return the job that fits, or has fitted, this model on these rows, if there is one."""
        job = self._refit
        return job if job and job.inputs[0].is_same_as(dataset) and job.inputs[1:] == (recipe, cut) else None

    def inquire(self, inquiry: Inquiry) -> None:
        """Start to work out a model's coefficients, in place of any earlier model's."""
        with self._lock:
            if self.inquiring:
                self.inquiring.cancel()
            self.inquiring = Job("Reading the coefficients", inquiry.run, inquiry.key)

    def start_shapes(self, asked: Shapes) -> Job[Shapes]:
        """Start to ask a model what it learned, in place of any earlier such job."""
        with self._lock:
            if self._shapes:
                self._shapes.cancel()
            self._shapes = Job(asked.activity, asked.run, asked)
            return self._shapes

    def shapes_of(self, asked: Shapes) -> Job[Shapes] | None:
        """Return the job that answers this very question, if there is one."""
        job = self._shapes
        return job if job and job.inputs is asked else None

    def shuffles_of(self, evaluation: Evaluation) -> Shuffles:
        """Return an evaluation's shuffles so far. Only the evaluation that was shuffled last keeps its earlier ones."""
        job = self.shuffling
        return (job.result or job.inputs) if job and job.inputs.base is evaluation else Shuffles.of(evaluation)

    def _play(
        self, evaluation: Evaluation, label: str, step: Callable[..., Iterator[Shuffles]], amount: int
    ) -> Job[Shuffles]:
        with self._lock:
            shuffles = self.shuffles_of(evaluation)
            if self.shuffling:
                self.shuffling.cancel()
            self.shuffling = Job(label, partial(step, shuffles, amount), shuffles)
            return self.shuffling

    def shuffle(self, evaluation: Evaluation, times: int) -> Job[Shuffles]:
        """Draw an evaluation's splits again so many times, in the background."""
        return self._play(evaluation, "Shuffling", Shuffles.again, times)

    def resize(self, evaluation: Evaluation, size: int) -> Job[Shuffles]:
        """Run an evaluation again on a sample of so many rows or groups, in the background."""
        return self._play(evaluation, "Sampling", Shuffles.resized, size)

    def keep_sample_size(self, evaluation: Evaluation) -> Job[Shuffles] | None:
        """Start to sample another evaluation of the same rows at the size in use, so that the slider stays put."""
        if not (job := self.shuffling):
            return None
        earlier: Shuffles = job.result or job.inputs
        same_rows = earlier.base.experiment.rows.fingerprint == evaluation.experiment.rows.fingerprint
        if earlier.base is evaluation or not (earlier.is_sample and same_rows):
            return None
        return self.resize(evaluation, earlier.size) if evaluation.candidate.recipe.can_be_fitted else None

    def forecaster(self, asked: Result, cost: Cost) -> Forecaster:
        """Return what forecasts the time of this run."""
        with self._lock:
            forecaster = self._forecasters.setdefault(asked.kind, Forecaster())
            forecaster.consider(asked, cost)
            return forecaster

    def time_fits(self, kind: str) -> bool:
        """Time some fits in the background, for the forecast of this kind of run. Say whether it is settled."""
        with self._lock:
            forecaster = self._forecasters.get(kind, Forecaster())
            forecaster.start(self._fits)
            return forecaster.is_settled

    def _require_room(self) -> None:
        """Refuse to add to a full workspace if clearing earlier work would help. Nothing is dropped unasked."""
        workspace = self._workspace
        most = limits.WORKSPACES_BYTES // 2
        size = footprint(workspace)
        if size > most and footprint(without_earlier_work(workspace)) < 0.9 * size:
            raise InputError(
                f"This workspace holds {size / limits.MB:,.0f} MB, and the limit is {most // limits.MB:,} MB. On the "
                "Report page, save it if you need it, and then press **Clear earlier work**."
            )

    def clear_earlier_work(self) -> None:
        """Free the memory of all but the table in use and its latest results. There is no Undo for it."""
        with self._lock:
            self._stop_jobs()
            self._workspace = without_earlier_work(self.workspace)
            self.shuffling = None
            self.inquiring = None
            self._shapes = None
            self._steps = Steps()
            self._seen = {}
            self.drop_derived()

    def snapshot(self) -> Workspace:
        """Return the workspace to save. A run that is still going is in it as far as it has come."""
        with self._lock:
            workspace = self.workspace
            for job in self.jobs.values():
                workspace = record(workspace, _as_it_stands(job))
            return workspace

    def replace_with(self, opened: Workspace) -> None:
        """Take up the workspace of a file. Undo brings the present one back, until a run is started."""
        with self._lock:
            self._stop_jobs()
            before = self.workspace
            self._workspace = opened
            self._steps = Steps.after_opening(before, opened)
            self._seen = {}
            self._refused, self.unread = "", None

    def _stop_jobs(self) -> None:
        self.close()
        for job in list(self.jobs.values()):
            job.wait(2 * CANCEL_SECONDS)

    def derived(self, name: str, key: object, compute: Callable[[], Derived]) -> Derived:
        """Return what `compute` gives, and keep it under this name for as long as `key` stays equal."""
        kept = self._derived.get(name)
        if kept is None or kept[0] != key:
            kept = self._derived[name] = (key, compute())
        return kept[1]

    def drop_derived(self) -> None:
        """Free what can be computed again.

        The caches are replaced and not emptied, because a running job may be reading the old ones.
        """
        self._fits = {}
        self._derived = {}

    def _all_jobs(self) -> list[Job[Any]]:
        return [*self.jobs.values(), *filter(None, [self._refit, self.shuffling, self.inquiring, self._shapes])]

    @property
    def nbytes(self) -> int:
        """Count the bytes of memory that the desk holds, with its caches and its jobs' results."""
        return footprint(*vars(self).values(), *(job.result for job in self._all_jobs()))

    @property
    def busy(self) -> bool:
        """Say whether a job is running."""
        return any(job.running for job in self._all_jobs())

    @property
    def holds_work(self) -> bool:
        """Say whether the visitor has run, written or uploaded anything, so that losing it is worth a message."""
        workspace = self._workspace
        return bool(
            workspace.history.started or workspace.card or any(not each.source.sample for each in workspace.tables)
        )

    def close(self) -> None:
        """Cancel all of the desk's jobs."""
        for job in self._all_jobs():
            job.cancel()
        for forecaster in list(self._forecasters.values()):
            forecaster.stop()
        self._forecasters = {}
