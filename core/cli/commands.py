"""What `inspect`, `evaluate` and `tune` do and print."""

import json
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..api import ask_comparison, ask_search, inspect_table
from ..data.read import read_table
from ..data.table import Table
from ..experiments import summary
from ..experiments.evaluation import Evaluation
from ..experiments.insights import describe_params, trial_table
from ..experiments.result import Status
from ..experiments.tuning import Tuning
from ..notices import InputError, Notice, quoted
from ..reporting.script import comparison_script
from ..running.jobs import explained
from ..search.space import parse_value
from . import BAD_INPUT, INTERRUPTED
from .flags import READING, build_parser
from .progress import watch

_STOPPED = Notice("cancelled", "Stopped by Ctrl-C. This is only the part that had finished.", serious=True)


@dataclass(frozen=True)
class _Printout:
    values: dict[str, Any]  # for --json
    lines: list[str]
    cancelled: bool = False


def _pairs(texts: list[str], flag: str) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise InputError(f"{flag} takes NAME=VALUE, and {quoted(text)} has no `=`.")
    return dict(text.rsplit("=", 1) for text in texts)


def _notices(notices: list[Notice]) -> list[str]:
    return [f"{'Warning' if notice.serious else 'Note'}: {notice.message}" for notice in notices]


def _inspect(table: Table, flags: dict[str, Any]) -> _Printout:
    result = inspect_table(table, **flags)
    task = f", {result['task']}" if result["task"] else ""
    lines = [f"{result['rows']:,} rows{task}.", pd.DataFrame(result["columns"]).to_string(index=False)]
    return _Printout(result, lines + [f"Note: {notice['message']}" for notice in result["notices"]])


def _evaluate(table: Table, flags: dict[str, Any], path: Path) -> _Printout:
    splits = flags.pop("splits", False)
    script = flags.pop("script", None)
    asked, view = ask_comparison(table, **flags)
    comparison = watch(asked)
    evaluation = comparison.read(view)
    if script:
        _write_script(evaluation, path, Path(script))
    lines = [f"{comparison.candidate.describe()} on {len(comparison.experiment.rows):,} rows."]
    if best := evaluation.recommended:
        lines += [summary.headline(best, evaluation.metric, evaluation.scorer.view.level), summary.provenance(best)]
    lines += ["", summary.estimate_table(evaluation).iloc[:, : summary.FIGURE_COLUMNS].to_string(index=False), ""]
    lines += _notices(evaluation.notices)
    return _Printout(evaluation.to_dict(splits), lines, comparison.status is not Status.COMPLETE)


def _write_script(evaluation: Evaluation, source: Path, out: Path) -> None:
    try:
        if out.exists() and out.samefile(source):
            raise InputError(f"{quoted(out)} is the data file, which the script would overwrite. Choose another name.")
        out.write_text(comparison_script(evaluation, source.resolve()), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{quoted(out)} cannot be written: {error.strerror}. Choose another path.") from None


def _tune(table: Table, flags: dict[str, Any]) -> _Printout:
    asked, view = ask_search(table, **flags)
    tuning = Tuning(watch(asked), view.level)
    search = tuning.search
    metric = tuning.search.scorer.metric
    honest = search.honest_estimates(tuning.level)[0]
    best = search.ranked[0]
    trials = trial_table(search).head(10)
    lines = [
        f"{search.recipe.describe()}, tuned on {len(search.rows):,} rows; the rest are sealed as a test set.",
        summary.headline(honest, metric, tuning.level),
        summary.provenance(honest),
        f"Winner: {describe_params(best)}. Its own score, {metric.format(best.score)}, is optimistic.",
        f"Default settings: {metric.format(search.default.score if search.default else None)}.",
        "",
        trials.to_string(index=False, formatters={metric.label: metric.format}),
        "",
    ]
    lines += _notices(tuning.notices)
    return _Printout(tuning.to_dict(), lines, search.status is not Status.COMPLETE)


def _carry_out(flags: dict[str, Any]) -> _Printout:
    command = flags.pop("command")
    path = Path(flags.pop("file"))
    reading = {name: flags.pop(name) for name in READING if name in flags}
    table = read_table(path, kinds=_pairs(flags.pop("type", []), "--type"), **reading)
    if "param" in flags:
        flags["params"] = {name: parse_value(text) for name, text in _pairs(flags.pop("param"), "--param").items()}
    if command == "inspect":
        printout = _inspect(table, flags)
    elif command == "evaluate":
        printout = _evaluate(table, flags, path)
    else:
        printout = _tune(table, flags)
    printout.lines.insert(0, table.reading.summary())
    if printout.cancelled:
        printout.lines[:0] = _notices([_STOPPED])
        printout.values["notices"].append(_STOPPED.to_dict())
    return printout


def run(arguments: list[str]) -> int:
    """Carry out one command, and return the exit status."""
    flags = vars(build_parser().parse_args(arguments))
    as_json = flags.pop("json", False)
    try:
        printout = _carry_out(flags)
    except (InputError, MemoryError) as error:
        print(explained(error), file=sys.stderr)
        return BAD_INPUT
    text = json.dumps(printout.values, allow_nan=False) if as_json else "\n".join(printout.lines).rstrip()
    encoding = sys.stdout.encoding or "utf-8"
    with suppress(BrokenPipeError):
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    return INTERRUPTED if printout.cancelled else 0
