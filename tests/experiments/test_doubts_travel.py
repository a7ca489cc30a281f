"""The command, the exports, the saved workspace and the pages all follow a doubt's verdict, and state it."""

import json

import numpy as np
import pytest

from core import compare, evaluate, read_table, tune
from core.cli import main as command
from core.experiments.compare.comparison import Comparison
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.experiment import Candidate
from core.experiments.tune.honest import honest_estimates
from core.experiments.tune.search import Search
from core.experiments.tune.tuned import TunedCandidate
from core.learning.recipe import Recipe
from core.lessons.tables import cautious_rows, own_table
from core.notices import InputError
from core.reporting.documents.card import model_card
from core.reporting.scripts.script import evaluation_script, search_script
from core.reporting.wording.methods_text import methods_with_references, result_sentence
from core.running.runner import Runner
from core.workspace import answers, questions
from core.workspace.actions import Choose
from core.workspace.choices import Pick
from core.workspace.desk import Desk
from core.workspace.file.opening import open_workspace
from core.workspace.table_actions import ChangeRoles, Upload
from tests.reporting.scripts.test_scripts import run, to_four_decimals
from tests.support.awkward_workspace import file_of, finish
from tests.support.described import described
from tests.support.faulty import drifting, noise, pasted, refunded, signal, visits
from tests.support.reports import report_words


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="t.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return str(tmp_path / name)

    return save


def desk_with(frame):
    desk = Desk()
    desk.act(Upload("t.csv", frame.to_csv(index=False).encode()))
    desk.act(Choose(("methods",), ("kfold",)))
    return desk


def test_the_gate_follows_the_choice(saved, capsys):
    flags = ["evaluate", saved(visits()), "--target", "y", "--model", "knn", "--method", "kfold", "--require", "0.8"]
    assert command(flags) == 1 and "on new patients" in capsys.readouterr().err
    assert command([*flags, "--accept", "possible-group", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["doubts"] == []


def test_the_gate_is_not_met_by_a_method_that_flatters_or_by_too_few_groups(saved, capsys):
    flags = ["evaluate", saved(signal().assign(site=np.arange(240) % 5)), "--target", "y", "--require", "0.5"]
    assert command([*flags, "--method", "bootstrap-naive"]) == 1 and "Optimistic" in capsys.readouterr().err
    assert command([*flags, "--method", "bootstrap-naive", "--method", "kfold"]) == 0
    assert command([*flags, "--method", "kfold", "--group", "site"]) == 1


UNEQUAL = signal().assign(site=np.r_[np.zeros(150, int), np.repeat(range(1, 10), 10)])
SCRIPTED = {
    "blank subjects and a leak": (refunded(visits()).assign(patient=lambda f: f.patient.mask(f.index % 50 == 0)), {}),
    "drift": (drifting(), {}),
    "unequal groups": (UNEQUAL, {"group": "site"}),
    "unequal groups by AUC": (UNEQUAL, {"group": "site", "metric": "roc-auc"}),
    "groups in time": (UNEQUAL.assign(week=np.arange(240) % 20), {"group": "site", "time": "week"}),
}


@pytest.mark.parametrize(("frame", "options"), SCRIPTED.values(), ids=SCRIPTED)
def test_the_script_prints_the_same_numbers(frame, options, saved):
    path = saved(frame)
    methods = ["kfold", "holdout", "bootstrap-naive", "bootstrap-oob", "bootstrap-632"]
    result = evaluate(read_table(path), "y", "knn", methods=methods, rounds=5, **options)
    script = evaluation_script(result, path)
    assert run(script)[1] == to_four_decimals({each.method: each.score for each in result.estimates})
    assert ("changed the answer" in script.replace("\n#", "")) == (not options)


def test_so_do_those_of_a_search_and_of_a_second_table_that_holds_training_rows(saved):
    path = saved(refunded(visits()))
    search = tune(read_table(path), "y", "knn", trials=3).search
    assert run(search_script(search, path))[1]["recommended"] == pytest.approx(
        honest_estimates(search)[0].score, abs=1e-4
    )

    first, second = saved(refunded(pasted())), saved(refunded(noise(160)), "second.csv")
    result = evaluate(read_table(first), "y", "tree", methods="holdout", test=read_table(second))
    assert len(result.external_scorer.problem) < 160 and result.external.score < 0.7
    assert run(evaluation_script(result, first, second))[1]["external"] == pytest.approx(
        result.external.score, abs=1e-4
    )


def test_the_documents_state_the_choice_and_a_yes_takes_the_other_answer():
    desk = desk_with(visits())
    desk.act(Choose(("classification", "model"), Pick("knn")))

    def documents():
        finish(desk, questions.evaluation(desk.workspace))
        results, _ = questions.report(desk.workspace)
        subject = results.subjects["Compare"]
        texts = [methods_with_references(subject), model_card(subject, {}, []), report_words(results, "Compare")]
        return subject, texts

    subject, texts = documents()
    assert all("on new patients" in text for text in [result_sentence(subject), *texts])
    desk.act(answers.rule_out(desk.workspace.table, subject.dataset.doubts[0]))
    subject, texts = documents()
    assert subject.estimate.score > 0.9
    assert all("The answer given was yes" in text and "on new patients" not in text for text in texts)
    desk.act(ChangeRoles(desk.workspace.table.key, {"target": "x0"}))
    assert desk.workspace.table.spec.accept == ()


@pytest.mark.parametrize("frame", [drifting(), refunded(visits())])
def test_a_cautious_result_is_not_stale_and_reopens_whole(frame):
    desk = desk_with(frame)
    desk.act(Choose(("methods",), None))
    desk.act(Choose(("search", "trials"), 3))
    asks = {Evaluation: questions.evaluation, Search: questions.search, Comparison: questions.comparison}
    desk.act(Choose((questions.task_of(desk.workspace), "rivals"), (Pick("knn"),)))
    for ask in asks.values():
        assert finish(desk, ask(desk.workspace)).experiment.problem.scope
    again, remarks = open_workspace(file_of(desk.workspace))
    assert described(again) == described(desk.workspace) and not remarks
    assert [again.shown(kind).differences(ask(again)) for kind, ask in asks.items()] == [[]] * 3


def test_a_result_of_the_library_is_saved_with_its_question(tmp_path):
    compare(refunded(visits()), "y", ["knn"]).save(tmp_path / "w.zip")
    workspace, _ = open_workspace((tmp_path / "w.zip").read_bytes())
    shown = workspace.shown(Comparison)
    assert (workspace.table.spec.group, shown.experiment.problem.spec.group) == (None, "patient")
    assert shown.differences(questions.comparison(workspace)) == []


def test_a_tuned_model_keeps_its_searchs_test_set_or_is_refused():
    frame = visits(patients=120, each=2)
    cautious = tune(frame, "y", "tree", trials=2).search
    models = Comparison.ask(cautious.experiment.dataset, [TunedCandidate.of(cautious)])
    assert models.completed(Runner(workers=False)).experiment.sealed is cautious.experiment.sealed

    table = refunded(noise())  # unscaled neighbours cannot see so small a leak
    blind = tune(table.assign(refund=table.refund / 1e6), "y", "knn", scale="none", trials=2).search
    rivals = [TunedCandidate.of(blind), Candidate(Recipe("tree"))]
    assert not blind.rows.scope
    with pytest.raises(InputError, match="must be scored without `refund`"):
        Comparison.ask(blind.experiment.dataset, rivals).completed()


def test_lessons_teach_on_the_cautious_rows():
    data = own_table(cautious_rows(desk_with(refunded(visits())).workspace.table.dataset))
    assert "refund" not in data.problem.features and "on new patients" in data.note
