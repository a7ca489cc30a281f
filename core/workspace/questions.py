"""Work out what each page's controls would run, from a workspace's choices and with defaults where it has none."""

from dataclasses import replace
from functools import lru_cache
from weakref import WeakKeyDictionary

from .. import limits
from ..data.problem import Problem
from ..experiments.compare.comparison import Comparison
from ..experiments.compare.leaderboard import Leaderboard, leaderboard_of
from ..experiments.decisions import Decision, decisions_for
from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.experiment import Candidate
from ..experiments.score.class_models import task_of_predictions
from ..experiments.score.prediction_table import PredictionTable
from ..experiments.score.scoring import Scoring
from ..experiments.tune import insights
from ..experiments.tune.design import SearchDesign
from ..experiments.tune.search import Search, Trial
from ..experiments.tune.tuned import TunedCandidate
from ..inference.methods import METHODS, RECOMMENDED, TRIO
from ..inference.scorer import View
from ..learning.models import BASELINE, models_for
from ..learning.own import PREFIX
from ..learning.recipe import Recipe
from ..notices import Notice, counted, quoted
from ..predictions.metrics import metrics_by_label, metrics_for
from ..reporting.results import Results
from ..search.space import Space, default_space
from ..studies import populations
from ..studies.designs import DESIGNS
from ..studies.result import StudyResult
from ..studies.study import Study
from .choices import ParamsByModel, Pick, TaskChoices
from .history import is_about
from .offered import offered_recipes
from .value import Workspace

_USUAL_RIVALS = ("tree", "forest")  # beside the task's first model

_simplest: "WeakKeyDictionary[Search, Trial | None]" = WeakKeyDictionary()


def task_of(workspace: Workspace) -> str:
    """Return the task of the table in use.

    Like every function here that needs the table's problem, it raises if the roles make no usable one.
    """
    return workspace.table.dataset.problem.task


def simplest_trial(search: Search) -> Trial | None:
    """Return the simplest trial within one standard error of the winner, or None if none is simpler than the winner.

    The answer is remembered, since every list of models asks for it.
    """
    if search not in _simplest:
        _simplest[search] = insights.simplest(search)
    return _simplest[search]


def pick_of(search: Search, trial: Trial) -> Pick:
    """Return the pick by which a choice names this trial."""
    return Pick(search.recipe.name, search.number, trial.number)


def offered_models(workspace: Workspace) -> dict[Pick, Candidate]:
    """Return the models to choose from: the untuned ones, and then what the searches of this dataset found."""
    recipes = offered_recipes(workspace, task_of(workspace))
    offered = {Pick(name): Candidate(recipe) for name, recipe in recipes.items()}
    for search in workspace.history.searches_of(workspace.table.dataset):
        for trial in filter(None, (search.best, simplest_trial(search))):
            offered[pick_of(search, trial)] = TunedCandidate.of(search, trial)
    return offered


def _why_it_waits(pick: Pick) -> str:
    if pick.search:
        model = f"The model tuned in search {pick.search}"
        return f"{model} belongs to other data. It comes back when that data is in use again."
    return f"This server was not started with the model {quoted(pick.model.removeprefix(PREFIX))}."


def waiting_picks(workspace: Workspace, picks: tuple[Pick | None, ...] | None) -> list[Notice]:
    """Return a notice for each chosen model that is not on offer for the data in use."""
    offered = offered_models(workspace)
    return [Notice("choice-waits", _why_it_waits(pick)) for pick in picks or () if pick and pick not in offered]


def _with_typed(recipe: Recipe, task: str, typed: ParamsByModel) -> Recipe:
    """Return the recipe with the parameters typed for it, in the catalogue's order whichever was typed first."""
    params = typed.get(recipe.name, {})
    tunable = recipe.model.tunable(task)
    in_order = {name: entry.as_meant(params[name]) for name, entry in tunable.items() if name in params}
    return replace(recipe, params=in_order | recipe.params)


def evaluated_pick(workspace: Workspace) -> Pick:
    """Return the pick that the Compare page would evaluate.

    A tuned model that is not on offer gives way to the same model untuned, and that to the task's usual one.
    """
    task = task_of(workspace)
    usual = Pick(models_for(task)[0])
    pick = workspace.choices.of(task).model or usual
    offered = offered_models(workspace)
    return next(each for each in (pick, Pick(pick.model), usual) if each in offered)


def evaluated_model(workspace: Workspace) -> Candidate:
    """Return the model that the Compare page would evaluate. An untuned one gets the parameters typed for it."""
    pick = evaluated_pick(workspace)
    candidate = offered_models(workspace)[pick]
    if pick.search:
        return candidate
    task = task_of(workspace)
    return Candidate(_with_typed(candidate.recipe, task, workspace.choices.of(task).params))


@metrics_by_label()
def evaluation(workspace: Workspace) -> Evaluation:
    """Return the evaluation that the Compare page would run."""
    choices = workspace.choices
    methods = None
    if choices.methods is not None:
        methods = [RECOMMENDED, *(name for name in METHODS if name in choices.methods)]
    return Evaluation.ask(
        workspace.table.dataset,
        evaluated_model(workspace),
        methods,
        choices.splits,
        choices.seed,
        choices.metric(task_of(workspace)),
        every_metric=True,
        second=workspace.table.second_table,
        always=TRIO,
    )


def searchable(workspace: Workspace) -> dict[str, Recipe]:
    """Return the models that have something to tune, or that a reopened search has tuned."""
    task = task_of(workspace)
    chosen = workspace.choices.of(task).searched_model
    return {
        name: each
        for name, each in offered_recipes(workspace, task).items()
        if each.model.tunable(task) or name == chosen
    }


def searched_recipe(workspace: Workspace) -> Recipe:
    """Return the model that the Search page would tune.

    An own model that this server lacks gives way to the usual one.
    """
    offered = searchable(workspace)
    return offered.get(workspace.choices.of(task_of(workspace)).searched_model) or offered[TaskChoices.searched_model]


def searched_space(workspace: Workspace) -> Space:
    """Return the chosen hyperparameters of the chosen model, each over its chosen or its usual range."""
    task = task_of(workspace)
    chosen = workspace.choices.of(task)
    recipe = searched_recipe(workspace)
    tunable = recipe.model.tunable(task)
    names = chosen.searched.get(recipe.name, [each.name for each in default_space(recipe.model, task)])
    ranges = chosen.ranges.get(recipe.name, {})
    space = (ranges.get(name, tunable[name].usual) for name in names if name in tunable)
    return tuple(replace(each, choices=tuple(map(tunable[each.name].as_meant, each.choices))) for each in space)


@metrics_by_label()
def search(workspace: Workspace) -> Search:
    """Return the search that the Search page would run."""
    dataset = workspace.table.dataset
    choices = workspace.choices
    task = task_of(workspace)
    recipe = searched_recipe(workspace)
    space = searched_space(workspace)
    earlier = workspace.history.searches_of(dataset)
    informed = any(other.recipe.name == recipe.name and other.space != space for other in earlier)
    design = SearchDesign(space, choices.search, informed)
    return Search.ask(dataset, recipe, design, choices.seed, choices.metric(task))


def offered_rivals(workspace: Workspace) -> dict[Pick, Candidate]:
    """Return the models that the Models page offers. The baseline is left out, since it always takes part."""
    return {pick: candidate for pick, candidate in offered_models(workspace).items() if pick.model != BASELINE}


def rival_picks(workspace: Workspace) -> list[Pick]:
    """Return the chosen models that the Models page would compare.

    Until the user chooses, they are up to three usual models and the winner of the latest search.
    """
    task = task_of(workspace)
    if (chosen := workspace.choices.of(task).rivals) is not None:
        offered = offered_rivals(workspace)
        return [pick for pick in chosen if pick in offered]
    latest = workspace.history.searches_of(workspace.table.dataset)[-1:]
    problem = workspace.table.dataset.problem
    affordable = [name for name in _USUAL_RIVALS if Recipe(name).seconds(problem) <= limits.FIT_SECONDS]
    usual = [Pick(name) for name in (models_for(task)[0], *affordable)]
    return usual + [pick_of(search, search.ranked[0]) for search in latest]


@metrics_by_label()
def comparison(workspace: Workspace) -> Comparison:
    """Return the comparison that the Models page would run."""
    offered = offered_rivals(workspace)
    candidates = [offered[pick] for pick in rival_picks(workspace)]
    choices = workspace.choices
    return Comparison.ask(workspace.table.dataset, candidates, choices.seed, choices.metric(task_of(workspace)))


def leaderboard(workspace: Workspace, models: Comparison) -> Leaderboard:
    """Read a comparison as a leaderboard, on the chosen metric if all its models can be scored on that."""
    view = workspace.choices.view(models.experiment.problem.task)
    return leaderboard_of(models, view, workspace.choices.ropes.get(models.experiment.metric_or_own(view.metric).name))


def scored_decisions(workspace: Workspace, scored: Scoring) -> list[Decision]:
    """Return the decisions at the thresholds that have been chosen for a scoring's columns."""
    return decisions_for(scored.by_rule, workspace.table.rules)


def scored_task(workspace: Workspace) -> str:
    """Return the task of the predictions in the table in use, as it was chosen or else as it is guessed."""
    table = workspace.table
    frame = table.source.table.frame
    return table.spec.task or task_of_predictions(frame, table.spec.target, table.predictions, table.class_columns)


def prediction_table(workspace: Workspace) -> PredictionTable | None:
    """Return the columns that the Predictions page scores, or None until they and the truth are chosen."""
    table = workspace.table
    if not table.predictions or table.scored.awaits_truth:
        return None
    task = scored_task(workspace)
    spec = replace(table.spec, task=task, features=table.predictions, time=None, keep_copies_together=False)
    percent = {name: said for name, said in table.scored.percent.items() if name in table.predictions}
    return PredictionTable.of(table.source, spec, percent, table.class_columns)


@metrics_by_label()
def scoring(workspace: Workspace) -> Scoring | None:
    """Return the scoring that the Predictions page shows, or None until its columns are chosen.

    A metric of the other task waits unused, as does another column's threshold.
    """
    if (predictions := prediction_table(workspace)) is None:
        return None
    scored = workspace.table.scored
    thresholds = {name: value for name, value in scored.fixed_thresholds.items() if name in predictions.cuttable}
    metric = scored.metric if scored.metric in metrics_for(predictions.problem.task) else None
    # Risks are seldom meant to be cut at 0.5. Where the outcome is rare, all of them would tie there.
    if metric is None and scored.risks_by_auc and len(predictions.cuttable) == len(predictions.forms):
        metric = "roc-auc"
    return Scoring.of(predictions, View(metric, workspace.choices.level), thresholds, workspace.choices.seed)


def studied_generator(workspace: Workspace) -> populations.Synthetic:
    """Return the generator of the Truth lab's synthetic population. The study's design may fix its task."""
    chosen = workspace.choices.study
    return replace(chosen.generator, task=DESIGNS[chosen.design].task or chosen.generator.task)


def studied_task(workspace: Workspace) -> str:
    """Return the task of the Truth lab's population."""
    return task_of(workspace) if workspace.choices.study.own_table else studied_generator(workspace).task


def studied_size(workspace: Workspace) -> int:
    """Return the number of rows or groups in one of the Truth lab's samples."""
    chosen = workspace.choices.study
    if chosen.own_table:
        largest = populations.largest_sample(workspace.table.dataset.problem)
    else:
        largest = studied_generator(workspace).largest_sample
    design = DESIGNS[chosen.design]
    usual = min(design.usual_size, max(largest // 2, populations.SMALLEST_SAMPLE))
    return design.size or chosen.size or usual


def studied_recipe(workspace: Workspace) -> Recipe:
    """Return the model that the Truth lab would study: the chosen one, or else the design's own."""
    task = studied_task(workspace)
    chosen = workspace.choices.of(task)
    design = DESIGNS[workspace.choices.study.design]
    offered = offered_recipes(workspace, task)
    model = next(name for name in (chosen.studied_models.get(design.name), design.model, *offered) if name in offered)
    return _with_typed(offered[str(model)], task, chosen.studied_params)


@lru_cache(maxsize=2)
def _generated(generator: populations.Synthetic, size: int, seed: int) -> Problem:
    return generator.population(size, seed)


@metrics_by_label()
def study(workspace: Workspace) -> StudyResult:
    """Return the study that the Truth lab would run."""
    choices = workspace.choices
    design = DESIGNS[choices.study.design]
    size = studied_size(workspace)
    if choices.study.own_table:
        dataset = workspace.table.dataset
        population = dataset.problem
        design.check(population)
        source = f"{dataset.table.name}, predicting {population.spec.target} ({counted(len(population), 'row')})"
    else:
        generator = studied_generator(workspace)
        population = _generated(generator, size, choices.seed)
        source = generator.describe()
    metric = choices.metric(population.task)  # the lab knows only the catalogue's
    asked = Study(
        design=design.name,
        recipe=studied_recipe(workspace),
        arms=design.arms_for(choices.study.methods),
        size=size,
        samples=choices.study.samples.get(design.name, design.samples),
        metric=design.metric or (metric if metric in metrics_for(population.task) else None),
        level=0.95 if design.arms else choices.level,
        seed=choices.seed,
        source=source,
    )
    return StudyResult.ask(asked, population)


def shown_study(workspace: Workspace) -> StudyResult | None:
    """Return the study that the Truth lab shows, which is always of the chosen design."""
    design = workspace.choices.study.design
    of_design = tuple(result for result in workspace.history.of(StudyResult) if result.design == design)
    return replace(workspace.history, results=of_design).shown(StudyResult, lambda _: True)


def report(workspace: Workspace) -> tuple[Results, list[str]]:
    """Return the results that the pages show for the data in use, and the titles of those shown for other data."""
    dataset = workspace.table.dataset
    evaluated = workspace.shown(Evaluation)
    searched = workspace.shown(Search)
    models = workspace.shown(Comparison)
    elsewhere = [result for result in (evaluated, searched, models) if result and not is_about(result, dataset)]
    view = workspace.choices.view(dataset.problem.task)
    results = Results(
        dataset,
        view,
        None if evaluated in elsewhere else evaluated,
        None if searched in elsewhere else searched,
        None if models in elsewhere or not (models and models.has_answer) else models,
        tuple(workspace.history.looks_at(dataset)),
        len(workspace.history.searches_of(dataset)),
        workspace.choices.ropes.get(str(view.metric)),
        workspace.table.rules,
    )
    return results, [result.title.lower() for result in elsewhere]
