"""Declare the commands' flags. This module imports no numerical library, so that the help comes at once."""

import argparse
from pathlib import Path
from typing import Any

from typing_extensions import override

from ..version import VERSION
from .choices import (
    CODES,
    COLLECT_SECONDS,
    ENCODERS,
    IMPUTERS,
    KINDS,
    METHODS,
    METRICS,
    MODELS,
    SCALERS,
    SCORINGS,
    SEPARATORS,
    STRATEGIES,
    TASKS,
)

_COMMANDS = {
    "inspect": "show how a file is read, and what could make its scores lie",
    "evaluate": "estimate a model's score by several resampling methods",
    "tune": "search a model's hyperparameters",
    "compare": "score several models on identical splits, and test their differences",
    "score": "judge predictions that were made elsewhere",
}
_MODEL_HELP = f"{', '.join(MODELS)}; or your own estimator, as module:name or file.py:name"
_ACCEPT_HELP = f"rule a doubt out, and take the other answer: {', '.join(CODES)}"
READING = (
    "separator",
    "header",
    "decimal",
    "encoding",
    "sheet",
    "missing",
    "day_first",
    "merge_labels",
    "keep_footer",
)


class _Threshold(argparse.Action):
    """This action collects one number for all columns, or a dictionary with a number for each."""

    @override
    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None) -> None:
        column, _, text = values.rpartition("=")
        try:
            threshold = float(text)
        except ValueError:
            raise argparse.ArgumentError(self, f"give a number or COLUMN=NUMBER, not {values!r}") from None
        earlier = getattr(namespace, self.dest, {})
        if not isinstance(earlier, dict) or (earlier and not column):
            raise argparse.ArgumentError(self, "give one number for all columns, or COLUMN=NUMBER for each")
        setattr(namespace, self.dest, earlier | {column: threshold} if column else threshold)


class _Percent(argparse.Action):
    """This action collects the names of columns, or True if none is named."""

    @override
    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None) -> None:
        earlier = getattr(namespace, self.dest, [])
        setattr(namespace, self.dest, [*earlier, *values] if values and earlier is not True else True)


def _add_file_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print the result as JSON, and nothing else")
    _add_reading_flags(parser)


def _add_reading_flags(parser: argparse.ArgumentParser) -> None:
    reading = parser.add_argument_group("reading the file")
    reading.add_argument("--separator", help=f"one character, or: {', '.join(SEPARATORS)}")
    reading.add_argument("--header", type=int, metavar="ROW", help="the row of the names, from 1; 0 for none")
    reading.add_argument("--decimal", metavar="MARK", help=". or ,")
    reading.add_argument("--encoding")
    reading.add_argument("--sheet")
    reading.add_argument(
        "--missing", action="append", metavar="MARKER", help="also read this as missing: -200, or --missing=-9,9"
    )
    reading.add_argument("--missing-in", action="append", metavar="COLUMN=MARKER", help="the same, in one column")
    reading.add_argument("--type", action="append", metavar="COLUMN=KIND", help=", ".join(KINDS))
    reading.add_argument("--day-first", action="store_true")
    reading.add_argument("--month-first", action="store_false", dest="day_first")
    reading.add_argument(
        "--merge-labels", action="append", metavar="COLUMN", help="merge labels that differ only by case"
    )
    reading.add_argument("--keep-footer", action="store_true", help="keep a last line that looks like a total")


def _add_weight_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--weight", metavar="COLUMN", help="how much each row counts")
    parser.add_argument(
        "--no-weight", action="store_const", const=False, dest="weight", help="ignore weights that the file declares"
    )


def _add_problem_flags(parser: argparse.ArgumentParser, needs_target: bool) -> None:
    parser.add_argument("--target", required=needs_target, metavar="COLUMN", help="the column to predict")
    problem = parser.add_argument_group("what to learn")
    problem.add_argument("--task", help=" or ".join(TASKS))
    problem.add_argument("--positive", metavar="CLASS")
    problem.add_argument("--feature", action="append", dest="features", metavar="COLUMN")
    problem.add_argument("--group", metavar="COLUMN", help="keep rows that share this value on one side")
    problem.add_argument("--group-by-prefix", action="store_true", help="ignore a closing _n in the group column")
    problem.add_argument("--time", metavar="COLUMN", help="always train on earlier rows")
    problem.add_argument("--gap", type=int, metavar="N", help="with --time: leave out N times before the test rows")
    problem.add_argument("--keep-copies-together", action="store_true")
    for flag, choices in (("--impute", IMPUTERS), ("--scale", SCALERS), ("--encode", ENCODERS)):
        problem.add_argument(flag, help=", ".join(choices))
    _add_weight_flags(parser)


def _add_result_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--metric", help=", ".join(METRICS) + ", or the name of a scikit-learn scorer")
    parser.add_argument("--scorecard", action="store_true", help="add every metric that applies, with its interval")
    parser.add_argument("--report", metavar="OUT", help="write a two-page report, as .docx (Word) or .html")
    parser.add_argument("--appendix", action="store_true", help="add the rest of the results to the report")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--level", type=float, help="the confidence level (default 0.95)")
    parser.add_argument(
        "--require", type=float, metavar="VALUE", help="exit with 1 unless the whole interval is on its good side"
    )


def _add_model_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help=_MODEL_HELP)
    parser.add_argument("--param", action="append", metavar="NAME=VALUE", help="a scikit-learn parameter")
    parser.add_argument("--k", type=int, help="the number of folds")


def _add_score_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--truth", required=True, metavar="COLUMN", help="what really happened")
    parser.add_argument(
        "--prediction", action="extend", nargs="+", dest="predictions", metavar="COLUMN",
        help="labels, probabilities, ranking scores or amounts",
    )  # fmt: skip
    parser.add_argument(
        "--probabilities", action="append", nargs="+", metavar=("MODEL", "COLUMN[=CLASS]"),
        help="a name for one model, then its column for each class; may be repeated",
    )  # fmt: skip
    parser.add_argument("--task", help=" or ".join(TASKS))
    parser.add_argument("--positive", metavar="CLASS", help="the class that probabilities and scores speak for")
    parser.add_argument(
        "--threshold", action=_Threshold, metavar="[COLUMN=]VALUE",
        help="call a row positive from here on (0.5 for probabilities); for all columns, or once for each",
    )  # fmt: skip
    parser.add_argument(
        "--percent", action=_Percent, nargs="*", metavar="COLUMN",
        help="risks from 0 to 100 are percentages: in these columns or, with none named, in all that pass 1",
    )  # fmt: skip
    parser.add_argument("--group", metavar="COLUMN", help="rows that share this value count as one")
    parser.add_argument("--group-by-prefix", action="store_true", help="ignore a closing _n in the group column")
    _add_weight_flags(parser)
    parser.add_argument("--script", metavar="OUT.py", help="write a script that reproduces the scores")


def _add_gate_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-worse-than", metavar="OLD", help="exit with 1 unless every other model is shown to be within the margin"
    )
    parser.add_argument("--margin", type=float, help="by how much a model may be worse than OLD; 2 points are 0.02")


def _add_lessons_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--export", required=True, metavar="DIR", help="the folder to write")
    parser.add_argument("--data", metavar="FILE", help="teach on this table where a scene can; needs --target")
    _add_reading_flags(parser)
    _add_problem_flags(parser, needs_target=False)
    parser.add_argument("--accept", action="append", metavar="CODE", help=_ACCEPT_HELP)


def _add_collect_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="FILE.zip", help="workspace files, or folders of them")
    parser.add_argument("--out", required=True, metavar="MARKS.csv", help="the file to write")
    parser.add_argument("--every-result", action="store_true", help="a row for each run, not just those on screen")
    parser.add_argument(
        "--seconds", type=float, default=COLLECT_SECONDS, help=f"the most for one file (default {COLLECT_SECONDS:g})"
    )


def build_parser() -> argparse.ArgumentParser:
    """Build the parser. A flag that is not given is left out, so that the functions' own defaults hold."""
    parser = argparse.ArgumentParser(
        "foldwise",
        description="How good is my model, really? With no command, serves the dashboard and takes Streamlit's flags.",
    )
    parser.add_argument(
        "--models", dest="served", metavar="FILE.py", default=argparse.SUPPRESS,
        help="with no command: a file whose MODELS dictionary joins the dashboard's models",
    )  # fmt: skip
    parser.add_argument(
        "--table", metavar="FILE", default=argparse.SUPPRESS,
        help="with no command: a table for every visitor and for homework links; may be repeated",
    )  # fmt: skip
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True)
    parsers = {
        name: commands.add_parser(name, help=text, argument_default=argparse.SUPPRESS)
        for name, text in _COMMANDS.items()
    }
    for name, command in parsers.items():
        _add_file_flags(command)
        if name != "score":
            _add_problem_flags(command, needs_target=name != "inspect")
        command.add_argument("--accept", action="append", metavar="CODE", help=_ACCEPT_HELP)
        if name != "inspect":
            _add_result_flags(command)
    for name in ("evaluate", "tune", "compare"):
        help_text = "put Foldwise's preprocessing in front of your own estimator"
        parsers[name].add_argument("--preprocess", action="store_true", help=help_text)
    parsers["compare"].add_argument(
        "--model", required=True, action="extend", nargs="+", dest="models", help=_MODEL_HELP
    )
    for name in ("tune", "compare"):
        parsers[name].add_argument("--test-share", type=float, help="of the sealed test set (default 0.2; 0 for none)")
    _add_score_flags(parsers["score"])
    _add_gate_flags(parsers["compare"])
    _add_gate_flags(parsers["score"])
    evaluating = parsers["evaluate"]
    tuning = parsers["tune"]
    _add_model_flags(evaluating)
    evaluating.add_argument("--method", action="append", dest="methods", metavar="NAME", help=", ".join(METHODS))
    evaluating.add_argument("--rounds", type=int, help="of the bootstrap (default 200)")
    evaluating.add_argument("--test-share", type=float, help="of the holdouts (default 0.3)")
    evaluating.add_argument("--test", metavar="FILE", help="a second table, to validate the model fitted on the first")
    evaluating.add_argument("--splits", action="store_true", help="with --json, include each split's rows")
    evaluating.add_argument("--script", metavar="OUT.py", help="write a script that reproduces the scores")
    _add_model_flags(tuning)
    tuning.add_argument("--strategy", help=", ".join(STRATEGIES))
    tuning.add_argument(
        "--space", action="append", metavar="NAME=VALUES",
        help="what to search: C=0.1,1,10 or C=0.01:100:log or just C; or the whole space as JSON, or as FILE.json",
    )  # fmt: skip
    tuning.add_argument("--trials", type=int)
    tuning.add_argument("--scoring", help=" or ".join(SCORINGS))
    tuning.add_argument("--seconds", type=float, help="a time budget")
    tuning.add_argument("--nested", action="store_true", help="also repeat the whole search inside each outer split")
    help_text = "write the lessons as a static site, which needs no Python"
    _add_lessons_flags(commands.add_parser("lessons", help=help_text, argument_default=argparse.SUPPRESS))
    _add_collect_flags(commands.add_parser("collect", help="read handed-in workspaces into one CSV"))
    return parser
