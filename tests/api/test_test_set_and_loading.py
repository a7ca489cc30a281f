"""Any share of the rows can be sealed, looks at them are counted, and `load` gives saved results back."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

from core import InputError, compare, evaluate, load, tune
from core.api import follow_up_log
from core.experiments.compare.comparison import Comparison
from core.experiments.tune.tuned import TunedCandidate
from core.reporting.scripts.script import search_script
from core.workspace.file.opening import open_workspace
from core.workspace.homework.refitting import departures
from tests.api.test_asking_a_result import FEATURES, OWN, table

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(autouse=True)
def no_earlier_looks(monkeypatch):
    monkeypatch.setattr(follow_up_log, "LOOKS_OF_THIS_PROCESS", [])


def knn(frame, neighbours, **options):
    return tune(frame, "ill", "knn", "grid", space={"n_neighbors": neighbours}, k=3, **options)


def reopened(result, folder):
    result.save(folder / "work.zip")
    return load(folder / "work.zip")[-1]


@pytest.mark.parametrize(("share", "sealed"), [(0, 0), (0.4, 36)])
def test_a_share_holds_in_the_result_the_script_and_the_file(share, sealed, tmp_path, capsys, monkeypatch):
    result = knn(table(), [1, 9], test_share=share)
    result.plot("validation-curve")  # a follow-up is saved with its search
    again = reopened(result, tmp_path)
    assert len(again._log.history.results) == 2
    assert result.to_dict()["test_rows"] == 90 - len(result.predictions()) == sealed
    assert again.to_dict() == result.to_dict() and departures(again.search) == []

    monkeypatch.chdir(tmp_path)
    source = again.search.experiment.dataset.source
    Path(source.table.name).write_bytes(source.file)
    exec(search_script(again.search), {"__name__": "__main__"})
    assert f"{result.to_dict()['best']['score']:.4f}" in capsys.readouterr().out


@pytest.mark.once
def test_with_nothing_sealed_nothing_speaks_of_sealed_rows(tmp_path):
    for result in (knn(table(), [1, 9], test_share=0), compare(table(), "ill", ["naive-bayes"], test_share=0)):
        result = reopened(result, tmp_path)
        result.report(tmp_path / "report.html", appendix=True)
        text = repr(result) + (tmp_path / "report.html").read_text("utf-8")
        assert not [words for words in ("outside the test set", "sealed as", "After setting") if words in text]
        with pytest.raises(InputError, match="no test set was sealed"):
            result.open_test_set()


def test_a_model_that_was_tuned_on_all_rows_is_never_given_a_test_set():
    on_all, on_most = (TunedCandidate.of(knn(table(), [1, 9], test_share=share).search) for share in (0, 0.2))
    dataset = on_all.search.experiment.dataset
    assert Comparison.ask(dataset, [on_all]).experiment.sealed is None
    with pytest.raises(InputError, match="different test shares"):
        Comparison.ask(dataset, [on_all, on_most])


@pytest.mark.parametrize("share", [1, 20, -0.1, "half", None, float("nan"), 0.97])
def test_a_share_that_cannot_be_sealed_is_refused(share):
    with pytest.raises(InputError, match="share"):
        compare(table(), "ill", ["naive-bayes"], test_share=share)


@pytest.mark.once
def test_the_test_sets_score_is_scikit_learns():
    frame = table()
    result = compare(frame, "ill", {"mine": OWN})
    is_seen = np.isin(np.arange(90), result.predictions().row)
    model = clone(OWN).fit(frame[FEATURES][is_seen], frame.ill[is_seen])
    X, y = frame[FEATURES][~is_seen], frame.ill[~is_seen]
    assert result.open_test_set().to_frame().score[0] == pytest.approx(model.score(X, y))
    at_cut = result.open_test_set(threshold=0.05)
    assert at_cut.to_frame().score[0] == pytest.approx(np.mean((model.predict_proba(X)[:, 1] >= 0.05) == (y == "yes")))
    assert at_cut.looks == 1


@pytest.mark.once
def test_a_look_with_another_model_is_counted_wherever_the_result_goes(tmp_path):
    private = table().assign(secret=np.arange(90) % 4)
    assert knn(private, [1, 3]).open_test_set().looks == knn(private, [1, 3]).open_test_set().looks == 1
    second = knn(table(), [7, 9])
    assert second.open_test_set().looks == 2
    second.report(tmp_path / "report.html")
    for text in (second, reopened(second, tmp_path)):
        assert "opened 2 times" in repr(text)
    assert "opened 2 times" in (tmp_path / "report.html").read_text("utf-8")

    workspace, remarks = open_workspace((tmp_path / "work.zip").read_bytes())
    looks = workspace.history.looks_at(workspace.dataset)
    assert [look.experiment.problem.features for look in looks] == [(), ("a", "b")] and not remarks
    assert departures(looks[-1]) == []


def test_a_loaded_own_model_keeps_its_predictions_and_importance_and_is_not_fitted_again(tmp_path):
    result = evaluate(table(), "ill", OWN, methods="kfold", k=3)
    importance = result.importance()
    again = reopened(result, tmp_path)
    assert importance.index.tolist() == FEATURES and again.importance().equals(importance)
    assert again.predictions().equals(result.predictions().reset_index(drop=True))
    for ask in (again.refit, lambda: again.plot("learning-curve")):
        with pytest.raises(InputError, match="not its code"):
            ask()


@pytest.mark.once
@pytest.mark.parametrize("path", sorted(FIXTURES.glob("workspace-v?.zip")), ids=lambda path: path.stem)
def test_every_format_loads_and_a_loaded_comparison_can_be_saved_again(path, tmp_path):
    results = {type(result).__name__: result for result in load(path)}
    assert {"TuneResult", "EvaluateResult", "CompareResult"} <= results.keys()
    board = results["CompareResult"]
    assert reopened(board, tmp_path).predictions().equals(board.predictions())


def test_what_is_no_workspace_is_refused(tmp_path):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    for path in (tmp_path / "table.csv", tmp_path / "gone.zip", tmp_path, table()):
        with pytest.raises(InputError):
            load(path)
