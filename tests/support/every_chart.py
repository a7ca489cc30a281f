"""One figure from every function that draws one, each as its page hands it over."""

from dataclasses import replace
from functools import cache

from core import evaluate, score
from core.charts import data, evaluation, models, scorecard, search, shapes, sites, trio, truth
from core.charts.coefficients import coefficient_chart
from core.charts.heading import titled
from core.experiments.coefficients.inquiry import Inquiry
from core.experiments.decisions import Decision
from core.experiments.evaluate.trio import lanes_of
from core.experiments.follow_ups.curves import ErrorAnalysis, ValidationCurve
from core.experiments.follow_ups.drawn_tree import DrawnTree
from core.experiments.follow_ups.effects import effects_of
from core.experiments.follow_ups.importance import Importance
from core.experiments.follow_ups.shapes import Shapes
from core.inference import diagnostics
from core.inference.methods import METHODS
from core.inference.thresholds import Rule
from core.running.runner import Runner
from core.studies.result import StudyResult
from core.studies.verdicts import KOHAVI_FOLDS, kfold_label
from tests.support.awkward_workspace import awkward_frame, full_workspace, results_of


def _of_the_lab(findings):
    """The one method that was studied stands in for all, since only their names and number matter to a chart."""

    def of(labels):
        return replace(findings, records=tuple(replace(findings.records[0], label=label) for label in labels))

    every = of(method.label for method in METHODS.values())
    folds = of(kfold_label(k, is_stratified) for k in KOHAVI_FOLDS for is_stratified in (False, True))
    return {
        "truth.errors_chart": truth.errors_chart(every),
        "truth.coverage_chart": truth.coverage_chart(every),
        "truth.cost_chart": truth.cost_chart(every),
        "truth.ladder_chart": truth.ladder_chart(findings, findings.records[0]),
        "truth.folds_chart": truth.folds_chart(folds, True),
        "truth.hawkins_chart": truth.hawkins_chart(of("ABCD")),
        "truth.studies_chart": truth.studies_chart({"Study 1": of("AB"), "Study 2": of("AB")}),
    }


@cache
def every_chart():
    """By module and function. Where one function draws several, a space and the title follow."""
    results = results_of(full_workspace())
    latest = full_workspace().history.latest
    assessment, board, tuning = results.assessment, results.leaderboard, results.search
    scorer, entry, card = board.scorer, board.entries[0], board.scorecards[0]
    frame = awkward_frame()
    amounts = evaluate(frame[["<script>", "amount"]], "amount", methods=["kfold"]).scorecard
    in_sites = frame[["<script>", "amount"]].assign(site=[f"<b>${row % 4}$" for row in range(len(frame))])
    slices = diagnostics.slices(scorer, entry.run, frame["名前"], board.comparison.plan)
    kfold, bootstrap = (assessment.estimate_by(METHODS[name]) for name in ("kfold", "bootstrap-oob"))
    (learned,) = Inquiry(assessment.evaluation, assessment.evaluation.candidate).run(Runner())
    shaped = Shapes.ask(board.comparison, latest(Importance).experiment.candidates[0]).completed()
    completed_by_their_pages = {
        "data.target_distribution": data.target_distribution(results.dataset.problem),
        "evaluation.fold_scores": evaluation.fold_scores(kfold, assessment.scorer),
        "evaluation.distribution": evaluation.distribution(bootstrap, assessment.scorer),
        "trio.lanes_chart": trio.lanes_chart(lanes_of(assessment), assessment.scorer),
        "models.confusion_matrix": models.confusion_matrix(scorer.problem, entry.run),
        "models.slice_bars": models.slice_bars(scorer, slices, "名前"),
        "models.learning_chart": models.learning_chart(scorer, latest(ErrorAnalysis).curve),
        "models.decomposition_bars": models.decomposition_bars(scorer.problem, latest(ErrorAnalysis).decomposition),
        "scorecard.threshold_chart": scorecard.threshold_chart(Decision(card, Rule())),
        **{
            f"scorecard.curve_charts {name}": each for name, each in scorecard.curve_charts(board.scorecards, 1).items()
        },
        **{f"scorecard.amount_charts {name}": each for name, each in scorecard.amount_charts(amounts).items()},
    }
    return {name: titled(each, table=results.dataset) for name, each in completed_by_their_pages.items()} | {
        "evaluation.interval_bars": evaluation.interval_bars(assessment),
        "coefficients.coefficient_chart": coefficient_chart(learned.scored, results.dataset, 0.95),
        "trio.side_by_side": trio.side_by_side(assessment),
        "sites.forest_plot": sites.forest_plot(evaluate(in_sites, "amount", group="site", methods="kfold").by_site),
        "models.leaderboard": models.leaderboard(board),
        "models.paired_lines": models.paired_lines(board),
        "models.final_test_bars": models.final_test_bars(results.final_tests[-1], results.view),
        "models.prediction_bars": models.prediction_bars(score(frame, "amount", ["<script>", "grade"])),
        "scorecard.importance_bars": scorecard.importance_bars(latest(Importance), scorer.metric),
        "search.trial_scatter": search.trial_scatter(tuning),
        "search.score_against": search.score_against(tuning, "n_neighbors"),
        "search.best_so_far": search.best_so_far(tuning),
        "search.parallel_coordinates": search.parallel_coordinates(tuning),
        "search.importance_bars": search.importance_bars(tuning, {"n_neighbors": 1.0}),
        "search.validation_chart": search.validation_chart(tuning, "n_neighbors", latest(ValidationCurve).curve),
        "shapes.tree_chart": shapes.tree_chart(DrawnTree.of(shaped)),
        "shapes.effect_chart": shapes.effect_chart(effects_of(shaped)[0]),
        **_of_the_lab(latest(StudyResult).findings),
    }
