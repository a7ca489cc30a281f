"""Each public function has a file here, which turns its arguments into the experiment that a page would ask for."""

from .comparing import ask_comparison, compare
from .evaluating import ask_evaluation, evaluate
from .inspecting import inspect_table
from .loading import load
from .scoring import score
from .tuning import ask_search, tune

__all__ = [
    "ask_comparison",
    "ask_evaluation",
    "ask_search",
    "compare",
    "evaluate",
    "inspect_table",
    "load",
    "score",
    "tune",
]
