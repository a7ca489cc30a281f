"""The visitor's results as the pages show them, and whether they still belong to the present data."""

from core.data.problem import Problem
from core.experiments.comparison import Comparison
from core.experiments.evaluation import Evaluation
from core.experiments.search import Search
from core.inference.scorer import View
from core.predictions.metrics import metrics_for

from .data import current_problem, derived
from .state import workspace


def result_of(slot: str) -> object:
    job = workspace().jobs.get(slot)
    return None if job is None else job.result


def current_view(problem: Problem, learner: Learner) -> View:
    """The chosen metric, if this model can be scored on it, and the chosen intervals."""
    settings = workspace().settings
    metric = settings.get(f"metric.{problem.task}")
    chosen = {name: settings[name] for name in ("level", "holdout_interval", "kfold_interval") if settings.get(name)}
    return View(metric if metric in metrics_for(problem.task, learner.gives(problem.task)) else None, **chosen)


def read(comparison: Comparison) -> Evaluation:
    view = current_view(comparison.problem, comparison.learner)
    return derived("evaluation", (comparison, view), lambda: comparison.read(view))


def current_evaluation() -> Evaluation | None:
    comparison = result_of("compare")
    return read(comparison) if isinstance(comparison, Comparison) else None


def current_standings() -> Standings | None:
    contest = result_of("models")
    if not isinstance(contest, Contest):
        return None
    view = current_view(contest.problem, contest.least_giving)
    rope = workspace().settings.get(f"rope.{view.metric}")
    return derived("standings", (contest, view, rope), lambda: contest.read(view, rope))


def _finished(slot: str) -> object:
    """Take a job's result out of its slot once it has ended. A failure stays, to be shown."""
    jobs = workspace().jobs
    job = jobs.get(slot)
    if job is None or job.running or job.state == "failed":
        return None
    if job.result is None or (isinstance(job.result, Search) and not job.result.scored):
        return None
    return jobs.pop(slot, job).result


def searches() -> list[Search]:
    """Every search so far, oldest first."""
    space = workspace()
    if isinstance(search := _finished("search"), Search):
        space.searches.append(search)
        space.settings.update({"search.shown": len(space.searches) - 1, "models.new_winner": True})
    if isinstance(repeated := _finished("outer"), Search):
        space.searches[:] = [repeated if search.trials is repeated.trials else search for search in space.searches]
    return space.searches


def number_of(search: Search) -> int:
    """Its place in the history, from 1. Repeating it in outer splits makes a new record with the same trials."""
    return next(number for number, kept in enumerate(searches(), 1) if kept.trials is search.trials)


def current_search() -> Search | None:
    history = searches()
    shown = workspace().settings.get("search.shown")
    return (
        (history[shown] if isinstance(shown, int) and 0 <= shown < len(history) else history[-1]) if history else None
    )


def openings(problem: Problem) -> list[Opening]:
    """Looks at a test set of these rows and this target. Other features or another seed do not undo a look."""
    space = workspace()
    if isinstance(opening := _finished("test"), Opening):
        space.test_openings.append(opening)
    return [opening for opening in space.test_openings if opening.concerns(problem)]


def search_that_tuned(learner: Learner, rows: Problem) -> Search | None:
    return search_behind(learner, [search for search in searches() if search.rows.fingerprint == rows.fingerprint])


def rows_for(learner: Learner) -> Problem:
    """A tuned model is compared on the rows outside the test set, which stays sealed."""
    search = search_behind(learner, [search for search in searches() if not is_stale(search)])
    return search.rows if search else current_problem()


def is_stale(result: Comparison | Search | Contest | Opening) -> bool:
    """The table, or what is learned from it, has changed since."""
    present = rows_for(result.learner) if isinstance(result, Comparison) else current_problem()
    return result.problem.fingerprint != present.fingerprint
