"""The public functions, one to a file. They turn their arguments into the same experiments that the pages ask for."""

from .comparing import ask_comparison, compare
from .evaluating import ask_evaluation, evaluate
from .inspecting import inspect_table
from .scoring import score
from .tuning import ask_search, tune

__all__ = ["ask_comparison", "ask_evaluation", "ask_search", "compare", "evaluate", "inspect_table", "score", "tune"]
