"""The `foldwise` command."""

import argparse
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from .api import evaluate, inspect_table, tune
from .data.read import read_table
from .data.spec import ENCODERS, IMPUTERS, SCALERS, TASKS
from .data.table import KINDS, SEPARATORS, Table
from .evaluation import summary
from .evaluation.comparison import Evaluation
from .evaluation.methods import METHODS, RECOMMENDED
from .learning.metrics import METRICS
from .learning.models import MODELS
from .notices import InputError, Notice, quoted
from .reporting.script import comparison_script
from .search.insights import describe_params, trial_table
from .search.space import parse_value
from .search.strategies import STRATEGIES
from .search.tuning import SCORINGS
from .version import VERSION

_COMMANDS = {
    "inspect": "show how a file is read, and what could make its scores lie",
    "evaluate": "estimate a model's score by several resampling methods",
    "tune": "search a model's hyperparameters",
}
_READING = (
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


def _add_table_flags(parser: argparse.ArgumentParser, needs_target: bool) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--target", required=needs_target, metavar="COLUMN", help="the column to predict")
    parser.add_argument("--json", action="store_true", help="print the result as JSON, and nothing else")
    reading = parser.add_argument_group("reading the file")
    reading.add_argument("--separator", help=f"one character, or: {', '.join(SEPARATORS)}")
    reading.add_argument("--header", type=int, metavar="ROW", help="the row of the names, from 1; 0 for none")
    reading.add_argument("--decimal", metavar="MARK", help=". or ,")
    reading.add_argument("--encoding")
    reading.add_argument("--sheet")
    reading.add_argument(
        "--missing", action="append", metavar="MARKER", help="also read this as missing: -200, or --missing=-9,9"
    )
    reading.add_argument("--type", action="append", metavar="COLUMN=KIND", help=", ".join(KINDS))
    reading.add_argument("--day-first", action="store_true")
    reading.add_argument("--month-first", action="store_false", dest="day_first")
    reading.add_argument(
        "--merge-labels", action="append", metavar="COLUMN", help="merge labels that differ only by case"
    )
    reading.add_argument("--keep-footer", action="store_true", help="keep a last line that looks like a total")
    problem = parser.add_argument_group("what to learn")
    problem.add_argument("--task", help=" or ".join(TASKS))
    problem.add_argument("--positive", metavar="CLASS")
    problem.add_argument("--feature", action="append", dest="features", metavar="COLUMN")
    problem.add_argument("--group", metavar="COLUMN", help="keep rows that share this value on one side")
    problem.add_argument("--group-by-prefix", action="store_true", help="ignore a closing _n in the group column")
    problem.add_argument("--time", metavar="COLUMN", help="always train on earlier rows")
    problem.add_argument("--keep-copies-together", action="store_true")
    for flag, choices in (("--impute", IMPUTERS), ("--scale", SCALERS), ("--encode", ENCODERS)):
        problem.add_argument(flag, help=", ".join(choices))


def _add_model_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help=", ".join(MODELS))
    parser.add_argument("--param", action="append", metavar="NAME=VALUE", help="a scikit-learn parameter")
    parser.add_argument("--metric", help=", ".join(METRICS))
    parser.add_argument("--seed", type=int)
    parser.add_argument("--k", type=int, help="the number of folds")
    parser.add_argument("--level", type=float, help="the confidence level (default 0.95)")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "foldwise",
        description="How good is my model, really? With no command, serves the dashboard and takes Streamlit's flags.",
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True)
    parsers = {
        name: commands.add_parser(name, help=text, argument_default=argparse.SUPPRESS)
        for name, text in _COMMANDS.items()
    }
    for name, command in parsers.items():
        _add_table_flags(command, needs_target=name != "inspect")
    evaluating, tuning = parsers["evaluate"], parsers["tune"]
    _add_model_flags(evaluating)
    evaluating.add_argument(
        "--method", action="append", dest="methods", metavar="NAME", help=", ".join([RECOMMENDED, *METHODS])
    )
    evaluating.add_argument("--rounds", type=int, help="of the bootstrap (default 200)")
    evaluating.add_argument("--test-share", type=float, help="of the holdouts (default 0.3)")
    evaluating.add_argument("--splits", action="store_true", help="with --json, include each split's rows")
    evaluating.add_argument("--script", metavar="OUT.py", help="write a script that reproduces the scores")
    _add_model_flags(tuning)
    tuning.add_argument("--strategy", help=", ".join(STRATEGIES))
    tuning.add_argument("--trials", type=int)
    tuning.add_argument("--scoring", help=" or ".join(SCORINGS))
    tuning.add_argument("--seconds", type=float, help="a time budget")
    tuning.add_argument("--nested", action="store_true", help="also repeat the whole search inside each outer split")
    return parser


def _pairs(texts: list[str], flag: str) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise InputError(f"{flag} takes NAME=VALUE, and {quoted(text)} has no `=`.")
    return dict(text.rsplit("=", 1) for text in texts)


def _notices(notices: list[Notice]) -> list[str]:
    return [f"{'Warning' if notice.serious else 'Note'}: {notice.message}" for notice in notices]


def _inspect(table: Table, flags: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    result = inspect_table(table, **flags)
    task = f", {result['task']}" if result["task"] else ""
    lines = [f"{result['rows']:,} rows{task}.", pd.DataFrame(result["columns"]).to_string(index=False)]
    return result, lines + [f"Note: {notice['message']}" for notice in result["notices"]]


def _evaluate(table: Table, flags: dict[str, Any], path: Path) -> tuple[dict[str, Any], list[str]]:
    splits, script = flags.pop("splits", False), flags.pop("script", None)
    evaluation = evaluate(table, **flags)
    if script:
        _write_script(table, evaluation, path, Path(script))
    lines = [f"{evaluation.comparison.learner.describe()} on {len(evaluation.comparison.problem):,} rows."]
    if best := evaluation.recommended:
        lines += [summary.headline(best, evaluation.metric, evaluation.judge.view.level), summary.provenance(best)]
    lines += ["", summary.estimate_table(evaluation).iloc[:, : summary.FIGURE_COLUMNS].to_string(index=False), ""]
    return evaluation.to_dict(splits), lines + _notices(evaluation.notices)


def _write_script(table: Table, evaluation: Evaluation, source: Path, out: Path) -> None:
    try:
        if out.exists() and out.samefile(source):
            raise InputError(f"{quoted(out)} is the data file, which the script would overwrite. Choose another name.")
        out.write_text(comparison_script(table, evaluation, source.resolve()), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{quoted(out)} cannot be written: {error.strerror}. Choose another path.") from None


def _tune(table: Table, flags: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    tuning = tune(table, **flags)
    search, metric = tuning.search, tuning.search.judge.metric
    honest, best = search.honest_estimates(tuning.level)[0], search.ranked[0]
    trials = trial_table(search).head(10)
    lines = [
        f"{search.learner.describe()}, tuned on {len(search.rows):,} rows; the rest are sealed as a test set.",
        summary.headline(honest, metric, tuning.level),
        summary.provenance(honest),
        f"Winner: {describe_params(best)}. Its own score, {metric.format(best.score)}, is optimistic.",
        f"Default settings: {metric.format(search.default.score if search.default else None)}.",
        "",
        trials.to_string(index=False, formatters={metric.label: metric.format}),
        "",
    ]
    return tuning.to_dict(), lines + _notices(tuning.notices)


def _run(flags: dict[str, Any]) -> str:
    command, path, as_json = flags.pop("command"), Path(flags.pop("file")), flags.pop("json", False)
    reading = {name: flags.pop(name) for name in _READING if name in flags}
    table = read_table(path, kinds=_pairs(flags.pop("type", []), "--type"), **reading)
    if "param" in flags:
        flags["params"] = {name: parse_value(text) for name, text in _pairs(flags.pop("param"), "--param").items()}
    if command == "evaluate":
        result, lines = _evaluate(table, flags, path)
    else:
        result, lines = (_inspect if command == "inspect" else _tune)(table, flags)
    return json.dumps(result, allow_nan=False) if as_json else "\n".join([table.reading.summary(), *lines]).rstrip()


def _serve(flags: list[str]) -> int:
    # A process of its own: the dashboard imports this package as `core`, and this one has it as `foldwise.core`.
    command = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).resolve().parents[1] / "app.py"), *flags]
    if os.name == "posix":
        os.execv(sys.executable, command)
    return subprocess.call(command)


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("--") and arguments[0] not in ("--help", "--version")):
        return _serve(arguments)
    try:
        text = _run(vars(_parser().parse_args(arguments)))
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    encoding = sys.stdout.encoding or "utf-8"
    with suppress(BrokenPipeError):
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
