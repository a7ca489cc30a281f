import subprocess
import sys
from pathlib import Path

from core.cli import choices
from core.data import doubt, spec, table
from core.inference.methods import METHODS, RECOMMENDED
from core.learning.models import MODELS
from core.predictions.metrics import METRICS
from core.search.settings import SCORINGS
from core.search.strategies import STRATEGIES
from core.workspace.homework.collecting import SECONDS
from tests.support.help_alone import HELP_ALONE


def test_the_helps_copies_equal_their_catalogues():
    catalogues = {
        "MODELS": MODELS,
        "METRICS": METRICS,
        "METHODS": [RECOMMENDED, *METHODS],
        "STRATEGIES": STRATEGIES,
        "SCORINGS": SCORINGS,
        "CODES": doubt.CODES,
        "TASKS": spec.TASKS,
        "IMPUTERS": spec.IMPUTERS,
        "SCALERS": spec.SCALERS,
        "ENCODERS": spec.ENCODERS,
        "KINDS": table.KINDS,
        "SEPARATORS": table.SEPARATORS,
    }
    copies = {name: value for name, value in vars(choices).items() if name.isupper()}
    assert copies == {name: tuple(names) for name, names in catalogues.items()} | {"COLLECT_SECONDS": SECONDS}


def test_the_help_lists_the_choices_and_loads_no_numerical_library():
    command = [sys.executable, "-c", HELP_ALONE, "core.cli"]
    shown = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True, timeout=60)
    assert shown.endswith("No numerical library.\n")
    assert all(name in shown for name in ("boosting", "kappa", "loocv"))
