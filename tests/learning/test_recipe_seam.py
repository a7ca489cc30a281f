"""Own estimators are one seam: other code asks a recipe for a trait, and never which kind it is."""

import re
from pathlib import Path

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
