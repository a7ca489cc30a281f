"""Own estimators are one seam: other code asks a recipe for a trait, and never which kind it is."""

import re
from pathlib import Path

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from core import InputError, evaluate, tune
from core.reporting.documents.card import model_card
from core.reporting.wording.methods_text import methods_with_references
from core.workspace import questions
from core.workspace.file.opening import open_workspace
from tests.support.strangers import patients

ROOT = Path(__file__).parents[2]
NAMES_THE_KIND = re.compile(r"\bOwnRecipe\b|\bown import .*\bPREFIX\b|[\"']own:")
MAY_NAME = {
    # These make an own recipe, or write one to a file.
    "core/learning/own.py",
    "core/learning/named.py",
    "core/api/inputs.py",
    "core/workspace/offered.py",
    "core/workspace/file/saving.py",
    "core/workspace/file/unpacking.py",
    # These read the name of a chosen model that the server may not have, and so has no recipe to ask.
    "core/workspace/choices.py",
    "core/workspace/questions.py",
    # These pick one of two implementations, once for their folder.
    "core/running/unit.py",
    "core/reporting/scripts/model_code.py",
    "core/reporting/refitting/final_model.py",
    "pages/parts/choosing.py",
    # This is such an implementation.
    "core/running/own_fitter.py",
}


def test_no_other_code_asks_which_kind_of_recipe_it_has():
    patterns = ("core/**/*.py", "core/**/*.jinja", "pages/**/*.py")
    sources = [path for pattern in patterns for path in ROOT.glob(pattern)]
    naming = {path.relative_to(ROOT).as_posix() for path in sources if NAMES_THE_KIND.search(path.read_text("utf-8"))}
    assert naming == MAY_NAME, "Give `Recipe` the trait or the method that the code needs, and ask for that."


@pytest.mark.parametrize(
    ("model", "named", "rule"),
    [
        (
            "logistic",
            "logistic regression: scikit-learn's LogisticRegression",
            "the class with the highest probability",
        ),
        ("svm", "scikit-learn's SVC", "the class with the highest margin"),
        (
            DecisionTreeClassifier(),
            "“DecisionTreeClassifier”: DecisionTreeClassifier()",
            "the estimator's own `predict`",
        ),
    ],
)
def test_documents_describe_each_kind_in_its_own_words(model, named, rule, tmp_path):
    evaluate(patients(), "ill", model=model, features=["age"]).save(tmp_path / "saved.zip")
    workspace, _ = open_workspace((tmp_path / "saved.zip").read_bytes())
    (subject,) = questions.report(workspace)[0].subjects.values()
    assert named in methods_with_references(subject)
    assert f"**Decision rule:** {rule}" in model_card(subject, {}, [])


def test_a_search_in_which_even_the_default_fails_gives_the_recipes_remedy():
    with pytest.raises(InputError, match=r"Every trial failed: .*`preprocess=True`"):
        tune(patients(), "ill", model=LogisticRegression(), trials=2)
