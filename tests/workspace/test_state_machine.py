"""Random sequences of all that a user can do, from two tabs, with the promises that must hold after each step."""

import threading
from collections import Counter
from dataclasses import asdict, replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from core import InputError, evaluate, read_table
from core.experiments.compare.comparison import Comparison
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.follow_ups.final_test import FinalTest
from core.experiments.tune.search import Search
from core.experiments.tune.tuned import TunedCandidate, searches_behind
from core.inference import methods, nested
from core.resampling.settings import Settings
from core.running import fits, runner
from core.search.settings import SearchSettings
from core.workspace import questions
from core.workspace import table_actions as actions
from core.workspace.actions import Choose
from core.workspace.choices import Pick
from core.workspace.desk import Desk
from core.workspace.file.opening import open_workspace
from core.workspace.file.saving import shown_figures
from tests.support.awkward_workspace import file_of
from tests.support.described import described


def table(seed, **renamed):
    random = np.random.default_rng(seed)
    x = random.normal(size=36).round(2)
    frame = pd.DataFrame({"x": x, "code": random.integers(3, size=36), "sex": random.choice(["f", "m"], 36)})
    frame["ward"] = [f"w{row // 3}" for row in range(36)]
    frame["grade"] = np.digitize(x + random.normal(size=36), [-0.5, 0.5]) + 3
    frame["y"] = np.where(x + random.normal(size=36) > 0, "yes", "no")
    return frame.rename(columns=renamed).to_csv(index=False).encode()


FILES = {"first.csv": table(0), "corrected.csv": table(1), "other.csv": table(2, x="dose", ward="site")}
NO_TABLES = {"photo.png": b"\x89PNG\r\n", "header.csv": b"a,b\n"}
ASKS = {Evaluation: questions.evaluation, Search: questions.search, Comparison: questions.comparison}
CHOICES = [
    (("seed",), 1), (("seed",), 0), (("level",), 0.9), (("splits", "k"), 4), (("splits", "k"), 99),
    (("classification", "metric"), "roc-auc"), (("classification", "metric"), "f1"), (("regression", "metric"), "mae"),
    (("methods",), ("holdout", "loocv")), (("search", "strategy"), "grid"), (("classification", "metric"), "rmse"),
    (("classification", "params", "logistic", "C"), 0.1), (("classification", "model"), Pick("tree")),
]  # fmt: skip
TABS = st.sampled_from(["left", "right"])
ROLES = {}
COLUMNS = st.integers(0, 5)


def flattened(value, path=()):
    if isinstance(value, dict):
        return {key: leaf for name, item in value.items() for key, leaf in flattened(item, (*path, name)).items()}
    return {path: value}


@cache
def controls_of(source, roles_as_text):
    roles = ROLES[roles_as_text]
    frame = source.table.frame
    # While a column is the target, the group or the time, it is lent; it must come back as it was.
    spec = replace(roles, group=None, time=None).spec(frame)
    return {
        "reading": asdict(source.options),
        "roles": asdict(roles) | {"left_out": None, "taken_in": None},
        "features": {name: name in spec.features for name in frame if name != spec.target},
    }


def on_show(workspace):
    """Each control's value, by its path."""
    ROLES.update({repr(each.roles): each.roles for each in workspace.tables})
    tables = {each.key: controls_of(each.source, repr(each.roles)) for each in workspace.tables}
    return flattened({"in use": workspace.table.key, "choices": asdict(workspace.choices), "tables": tables})


class Fits:
    """Notes the rows of every fit, and can hold a job before one of them."""

    def __init__(self):
        self.fit = fits.fit_and_predict
        self.start()

    def start(self, held_after=None):
        self.trained, self.tested, self.left = set(), set(), held_after
        self.held, self.released = threading.Event(), threading.Event()

    def __call__(self, problem, recipe, splits, *more):
        for train, test in splits:
            self.trained |= set(problem.rows[train].tolist())
            self.tested |= set(problem.rows[test].tolist())
        if self.left == 0:
            self.held.set()
            assert self.released.wait(60)
        self.left = self.left and self.left - 1
        return self.fit(problem, recipe, splits, *more)


class Visitor(RuleBasedStateMachine):
    fits: Fits
    happened: Counter

    @initialize()
    def arrive(self):
        self.desk, self.results, self.checked = Desk(), (), set()
        self.desk.act(actions.Upload("first.csv", FILES["first.csv"]))
        self.desk.act(Choose(("methods",), ("kfold", "bootstrap-oob")))
        self.desk.act(Choose(("splits",), Settings(k=3, rounds=4)))
        self.desk.act(Choose(("search",), SearchSettings(trials=3, k=2)))
        for task, model in (("classification", "logistic"), ("regression", "ridge")):
            self.desk.act(Choose((task, "rivals"), (Pick(model),)))
        self.desk.draw("left"), self.desk.draw("right")

    def act(self, tab, action, *asked):
        """Nothing changes unasked: only the controls under the paths `asked` may differ afterwards."""
        workspace = self.desk.workspace
        before = on_show(workspace)
        is_upload = isinstance(action, actions.Upload)
        is_behind = getattr(action, "key", workspace.table.key) != workspace.table.key
        try:
            self.desk.act(action, tab)
        except InputError:
            assert self.desk.workspace is workspace
            self.happened["old tab" if is_behind else "refusal"] += 1
        else:
            assert not (is_behind and isinstance(action, actions.TableAction))
            after = on_show(self.desk.workspace)
            changed = {path for path in before.keys() & after.keys() if before[path] != after[path]}
            assert all(any(path[: len(prefix)] == prefix for prefix in asked) for path in changed), changed
            assert {each.key for each in workspace.tables} <= {each.key for each in self.desk.workspace.tables}
            if self.desk.workspace != workspace:
                self.desk.undo()
                uploaded = {path: value for path, value in after.items() if path not in before and is_upload}
                assert on_show(self.desk.workspace) == before | uploaded
                self.desk.redo()
                assert on_show(self.desk.workspace) == after
        self.desk.draw(tab)

    def shown(self, tab, position):
        seen = self.desk.seen_in(tab).table
        return seen, seen.source.table.frame.columns[position]

    @rule(tab=TABS, name=st.sampled_from([*FILES, *NO_TABLES]))
    def upload(self, tab, name):
        self.act(tab, actions.Upload(name, (FILES | NO_TABLES)[name]), ("in use",))

    @rule(tab=TABS, position=COLUMNS, kind=st.sampled_from(["categorical", "numeric"]))
    def retype(self, tab, position, kind):
        seen, name = self.shown(tab, position)
        own = ("tables", seen.key)
        self.act(tab, actions.Retype(seen.key, name, kind), (*own, "reading", "kinds", name), (*own, "features", name))

    @rule(tab=TABS, role=st.sampled_from(["group", "target"]), position=COLUMNS, clear=st.booleans())
    def regroup(self, tab, role, position, clear):
        seen, name = self.shown(tab, position)
        change = {role: None if clear and role == "group" else name}
        self.act(tab, actions.ChangeRoles(seen.key, change), ("tables", seen.key, "roles", role))

    @rule(tab=TABS, change=st.sampled_from([{"task": "classification"}, {"task": "regression"}, {"positive": "no"}]))
    def pose(self, tab, change):
        seen = self.desk.seen_in(tab).table
        self.act(tab, actions.ChangeRoles(seen.key, change), ("tables", seen.key, "roles", f"{next(iter(change))}s"))

    @rule(tab=TABS, position=COLUMNS)
    def toggle_feature(self, tab, position):
        seen, name = self.shown(tab, position)
        features = seen.spec.features
        wanted = [each for each in features if each != name] if name in features else [*features, name]
        self.act(tab, actions.change_features(seen.key, features, wanted), ("tables", seen.key, "features", name))

    @rule(tab=TABS, choice=st.sampled_from(CHOICES))
    def choose(self, tab, choice):
        path, value = choice
        self.act(tab, Choose(path, value), ("choices", *path))

    def start(self, tab, ask, held_after=None):
        """Run what a tab shows, and check that no fit saw a sealed row."""
        before = on_show(self.desk.workspace)
        self.fits.start(held_after)
        try:
            asked = ask(self.desk.seen_in(tab))
            job = self.desk.start(asked)
        except InputError:
            return None
        while not job.wait(0.002):
            if self.fits.held.is_set():
                job.cancel()
                self.fits.released.set()
        ended = self.desk.draw(tab).history.results[-1]
        assert ended.experiment is asked.experiment and on_show(self.desk.workspace) == before
        assert job.exception is None or isinstance(job.exception, InputError)
        search = next(iter(searches_behind(asked.experiment.candidates)), None)
        if sealed := (search.experiment if search else asked.experiment).sealed:
            rows = set(asked.experiment.problem.rows[sealed.split.test].tolist())
            assert rows and not rows & self.fits.trained
            assert isinstance(asked, FinalTest) or not rows & self.fits.tested
        self.happened[f"{ended.status} {ended.kind}{' of a winner' if search else ''}"] += 1
        return ended

    @rule(tab=TABS, kind=st.sampled_from(list(ASKS)), held_after=st.sampled_from([None, None, None, 0, 2]))
    def run_or_cancel(self, tab, kind, held_after):
        seen = self.desk.seen_in(tab)
        if ended := self.start(tab, ASKS[kind], held_after):
            # A tuned model keeps its search's reading of the file, which a later one may only equal.
            searches = searches_behind(ended.experiment.candidates)
            source = searches[0].experiment.dataset.source if searches else seen.table.source
            assert ended.experiment.dataset.source is source and ended.experiment.dataset.is_same_as(seen.dataset)
            assert ended.experiment.seed == seen.choices.seed

    @rule(tab=TABS, kind=st.sampled_from([Evaluation, Comparison, FinalTest, Search]), seed=st.integers(0, 1))
    def carry_a_winner(self, tab, kind, seed):
        search = self.desk.draw(tab).shown(Search) or self.start(tab, questions.search)
        if not (search and search.best):
            return
        task, pick = search.rows.task, questions.pick_of(search, search.best)
        self.act(tab, Choose(("seed",), seed), ("choices", "seed"))
        self.act(tab, Choose((task, "model"), pick), ("choices", task, "model"))
        self.act(tab, Choose((task, "rivals"), (pick,)), ("choices", task, "rivals"))
        follow_ups = {
            FinalTest: lambda _: FinalTest.ask(search, [TunedCandidate.of(search)]),
            Search: lambda _: search.nested(),
        }
        self.start(tab, (ASKS | follow_ups)[kind])

    @precondition(lambda self: self.desk.workspace.history.results)
    @rule()
    def save_and_open(self):
        saved = self.desk.snapshot()
        opened, remarks = open_workspace(file_of(saved))
        assert described(opened) == described(saved) and not remarks
        self.desk.replace_with(opened)
        with pytest.raises(InputError, match="since been replaced"):
            self.desk.seen_in("left")
        self.desk.draw("left"), self.desk.draw("right")
        self.results = opened.history.results
        self.happened["reopening"] += 1

    @invariant()
    def no_result_is_ever_lost(self):
        results = self.desk.workspace.history.results
        assert results[: len(self.results)] == self.results
        self.results = results

    @invariant()
    def every_number_is_that_of_a_fresh_run_of_its_own_experiment(self):
        self.fits.start()
        for result in self.desk.workspace.history.results:
            if result.status == "complete" and result.title not in self.checked:
                self.checked.add(result.title)
                assert shown_figures(type(result)(result.experiment).completed(), 0.95) == shown_figures(result, 0.95)
                if isinstance(result, Evaluation) and not result.candidate.is_tuned:
                    assert by_the_public_function(result.experiment) == assess(result).to_dict()["estimates"]


def by_the_public_function(experiment):
    """From the uploaded bytes, sharing nothing with the workspace."""
    source, (recipe,) = experiment.dataset.source, experiment.recipes
    options = asdict(experiment.problem.spec) | asdict(experiment.design.settings)
    asked = {
        "methods": ["recommended", *experiment.design.methods],
        "metric": experiment.metric,
        "seed": experiment.seed,
    }
    read = read_table(source.file, **asdict(source.options))
    return evaluate(read, model=recipe.name, params=recipe.params, **asked, **options).to_dict()["estimates"]


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(runner, "shared_pool", lambda: None)
    monkeypatch.setattr(nested, "REPEATS", 1)
    monkeypatch.setattr(methods, "CORRECTED_T_SPLITS", 3)
    monkeypatch.setattr(Visitor, "fits", Fits(), raising=False)
    monkeypatch.setattr(Visitor, "happened", Counter(), raising=False)
    monkeypatch.setattr(fits, "fit_and_predict", Visitor.fits)


@pytest.mark.once
def test_the_promises_hold_whatever_a_user_does(quick):
    seeded = settings(
        max_examples=20,
        stateful_step_count=20,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Visitor, settings=seeded)
    assert any(event.startswith("complete") for event in Visitor.happened)


def test_a_walk_through_every_rule_and_every_ending(quick):
    visitor = Visitor()
    visitor.arrive()
    steps = [
        (visitor.upload, "left", "photo.png"), (visitor.regroup, "left", "group", 2, False),
        (visitor.regroup, "left", "group", 3, False), (visitor.retype, "left", 1, "categorical"),
        (visitor.run_or_cancel, "left", Evaluation, None), (visitor.run_or_cancel, "left", Evaluation, 0),
        (visitor.choose, "right", (("seed",), 1)), (visitor.run_or_cancel, "left", Comparison, None),
        (visitor.run_or_cancel, "left", Search, 2), (visitor.carry_a_winner, "left", Evaluation, 0),
        (visitor.carry_a_winner, "left", Comparison, 0), (visitor.carry_a_winner, "left", FinalTest, 1),
        (visitor.carry_a_winner, "left", Search, 1), (visitor.upload, "right", "other.csv"),
        (visitor.toggle_feature, "left", 0), (visitor.pose, "left", {"positive": "no"}), (visitor.save_and_open,),
    ]  # fmt: skip
    for step, *arguments in steps:
        step(*arguments)
        visitor.no_result_is_ever_lost()
        visitor.every_number_is_that_of_a_fresh_run_of_its_own_experiment()
    assert visitor.happened.keys() >= {
        "refusal", "old tab", "reopening", "complete comparison", "cancelled search", "complete model comparison",
        "complete comparison of a winner", "complete model comparison of a winner", "complete final test of a winner",
        "complete search",
    }  # fmt: skip
