"""Carry out each command, and print its result."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from math import isfinite
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from ..api import ask_comparison, ask_evaluation, ask_search, inspect_table, score
from ..api.inputs import dataset_of
from ..api.progress import watch
from ..api.ranked_results import CompareResult, ScoreResult
from ..api.reporting import report_about
from ..api.results import EvaluateResult, TuneResult
from ..data.dataset import Dataset, Source
from ..data.reading.read import content_of, read_table
from ..data.second_table.rows import read_second
from ..data.table import ReadOptions, Table
from ..experiments.headlines import shortfall
from ..experiments.result import Result, Status
from ..files import InUse
from ..inference.non_inferiority import new_models
from ..learning.named import model_named
from ..lessons.tables import cautious_rows, own_table
from ..notices import InputError, Notice, quoted
from ..printing import printed, tell
from ..reporting.documents.formats import report_path, write_report
from ..reporting.scripts.scoring_script import scoring_script
from ..reporting.scripts.script import evaluation_script
from ..running.jobs import explained
from ..search.space import parse_value
from ..site.export import check_export, write_site
from ..site.files import Site
from . import BAD_INPUT, INTERRUPTED, NOT_MET, NOT_WRITTEN
from .collect import collect_marks
from .flags import READING
from .models import take_gate, take_predictions
from .outputs import SCRIPT, files_in_use
from .space_flag import space_of

_STOPPED = Notice("cancelled", "Stopped by Ctrl-C. This is only the part that had finished.", serious=True)
_HINT = " Ctrl-C stops, and prints what has finished."

Flags = dict[str, Any]


@dataclass(frozen=True)
class _Printout:
    values: dict[str, Any]  # for --json
    text: str
    shown: EvaluateResult | TuneResult | CompareResult | ScoreResult | None = None
    cancelled: bool = False
    script: Callable[[Path], str] | None = None  # takes the data file
    shortfalls: list[str] = field(default_factory=list)  # of --require and --no-worse-than
    unwritten: tuple[str, ...] = ()  # why files could not be written, once the work was done


def _printout(
    shown: EvaluateResult | TuneResult | CompareResult | ScoreResult, result: Result | None = None
) -> _Printout:
    return _Printout(
        shown.to_dict(), shown.as_text(), shown, result is not None and result.status is not Status.COMPLETE
    )


def _pairs(texts: list[str], flag: str) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise InputError(f"{flag} takes NAME=VALUE, and {quoted(text)} has no `=`.")
    return dict(text.rsplit("=", 1) for text in texts)


def _model(text: str) -> Any:
    return model_named(text) if ":" in text else text


def _inspect(table: Table, flags: Flags) -> _Printout:
    result = inspect_table(table, **flags)
    task = f", {result['task']}" if result["task"] else ""
    lines = [f"{result['rows']:,} rows{task}.", pd.DataFrame(result["columns"]).to_string(index=False)]
    return _Printout(result, "\n".join(lines + [f"Note: {notice['message']}" for notice in result["notices"]]))


def _evaluate(table: Table, flags: Flags) -> _Printout:
    splits = flags.pop("splits", False)
    second_path = flags.pop("test_path", None)
    asked, view = ask_evaluation(table, **flags)
    evaluated = EvaluateResult(watch(asked, hint=_HINT), view)
    printout = _printout(evaluated, evaluated.evaluation)
    return replace(
        printout,
        values=evaluated.to_dict(splits),
        script=lambda path: evaluation_script(evaluated, path, second_path),
    )


def _tune(table: Table, flags: Flags) -> _Printout:
    asked, view = ask_search(table, **flags)
    search = watch(asked, hint=_HINT)
    return _printout(TuneResult(search, view.level), search)


def _gated(printout: _Printout, asked: tuple[str, float] | None) -> _Printout:
    """Judge `--no-worse-than`, if it was given."""
    if asked is None or printout.cancelled:
        return printout
    assert isinstance(printout.shown, CompareResult | ScoreResult)
    gate = printout.shown.no_worse_than(*asked)
    printout = replace(printout, values=printout.values | {"gate": gate.to_dict()})
    return replace(printout, text=f"{printout.text}\n\n{gate}") if gate else replace(printout, shortfalls=[str(gate)])


def _compare(table: Table, flags: Flags) -> _Printout:
    gate = take_gate(flags)
    asked, view, names = ask_comparison(table, **flags)
    if gate:  # refuse a slip before the fits, not after them
        new_models(names, *gate, asked.experiment.metric_or_own(view.metric))
    comparison = watch(asked, hint=_HINT)
    return _gated(_printout(CompareResult(comparison, view, names=names), comparison), gate)


def _score(table: Table, flags: Flags) -> _Printout:
    gate = take_gate(flags)
    predictions = take_predictions(flags, table.frame.columns)
    scored = score(table, predictions=predictions, **flags)
    return replace(_gated(_printout(scored), gate), script=lambda path: scoring_script(scored, path))


_COMMANDS = {"inspect": _inspect, "evaluate": _evaluate, "tune": _tune, "compare": _compare, "score": _score}


def _with_script(printout: _Printout, data: Path, out: Path, in_use: InUse) -> _Printout:
    """Write the script. If that fails, the result is still to be printed."""
    assert printout.script is not None
    try:
        SCRIPT.write(out, [printout.script(data.resolve()).encode()], in_use)
    except InputError as error:
        return replace(printout, unwritten=(*printout.unwritten, f"The script was not written. {error}"))
    return printout


def _with_report(printout: _Printout, out: Path, appendix: bool, in_use: InUse) -> _Printout:
    """Write the report. If that fails, the result is still to be printed."""
    try:
        write_report(report_about(printout.shown, appendix), out, in_use)
    except InputError as error:
        return replace(printout, unwritten=(*printout.unwritten, f"The report was not written. {error}"))
    return printout


def _judged(printout: _Printout, required: float) -> _Printout:
    """Judge `--require`: every number to report must have its whole interval on the good side."""
    assert printout.shown is not None
    metric, estimates = printout.shown.claims()
    metric.require_direction("be judged by --require")
    if not metric.low <= required <= metric.high:
        raise InputError(
            f"{metric.label} runs from {metric.low:g} to {metric.high:g}, so --require cannot be {required:g}. "
            "Give a value in that range; 80% is 0.8."
        )
    reasons = {name: shortfall(estimate, metric, required) for name, estimate in estimates.items()}
    scope = f" {scope}" if (scope := printout.shown.subject().problem.scope) else ""
    shortfalls = [f"Requirement not met{scope}. {objection}" for objection in printout.shown.objections()]
    shortfalls += [f"Requirement not met by {name}{scope}: {reason}." for name, reason in reasons.items() if reason]
    met = "" if shortfalls else f"\n\nRequirement met{scope}: the whole interval is on the good side of {required:g}."
    values = printout.values | {"requirement": {"value": required, "met": not shortfalls}}
    return replace(printout, values=values, text=printout.text + met, shortfalls=printout.shortfalls + shortfalls)


def _with_scorecard(printout: _Printout) -> _Printout:
    assert printout.shown is not None
    values = printout.values | printout.shown.to_dict(scorecard=True)
    if "estimates" in values:  # which may hold their splits
        values |= {key: printout.values[key] for key in ("estimates", "recommended")}
    return replace(printout, values=values, text=f"{printout.text}\n\n{printout.shown.scorecard_text()}")


def _as_arguments(flags: Flags, table: Table, missing: list[str]) -> Flags:
    """Turn the flags' texts into what the functions take."""
    flags = dict(flags)
    if "param" in flags:
        flags["params"] = {name: parse_value(text) for name, text in _pairs(flags.pop("param"), "--param").items()}
    if "space" in flags:
        flags["space"] = space_of(flags["space"])
    if "model" in flags:
        flags["model"] = _model(flags["model"])
    if "models" in flags:
        flags["models"] = [_model(text) for text in dict.fromkeys(flags["models"])]
    if "test" in flags:
        path = Path(flags["test"])
        first = Source(table, ReadOptions(missing=tuple(missing)))
        flags |= {"test": read_second(first, content_of(path), path.name), "test_path": path.resolve()}
    return flags


def _read(path: Path, flags: Flags) -> Table:
    """Read the file, and take the flags for reading out of `flags`."""
    reading = {name: flags.pop(name) for name in READING if name in flags}
    reading["missing_in"] = {}
    for text in flags.pop("missing_in", []):
        for name, marker in _pairs([text], "--missing-in").items():
            reading["missing_in"][name] = (*reading["missing_in"].get(name, ()), marker)
    return read_table(path, kinds=_pairs(flags.pop("type", []), "--type"), **reading)


def _lessons(flags: Flags) -> _Printout:
    folder = Path(flags.pop("export"))
    if flags and not {"data", "target"} <= flags.keys():
        raise InputError("To teach on your own table, give both --data FILE and --target COLUMN.")
    check_export(Site().names, folder, files_in_use(flags))
    site, lines = Site(), []
    if flags:
        table = _read(Path(flags.pop("data")), flags)
        dataset = dataset_of(table, flags.pop("target"), [None], None, flags)
        problem = cautious_rows(dataset)
        dataset = Dataset(dataset.source, problem)
        lines = [table.reading.summary(), *(f"Note: {notice.message}" for notice in dataset.notices)]
        lines.append(own_table(problem, dataset.source).note)
        lines.append("The site shows figures computed from these rows to all who can open it.")
        site = Site(problem, dataset.source)
    files = list(tqdm(site.files(site.names), total=len(site.names), unit="file", disable=None, leave=False))
    try:
        write_site(files, folder)
    except InputError as error:
        return _Printout({}, "\n".join(lines), unwritten=(f"The site was not written. {error}",))
    return _Printout({}, "\n".join([*lines, f"Open {folder / 'index.html'}, or put the whole folder on a web host."]))


def _collect(flags: Flags) -> _Printout:
    summary, unwritten = collect_marks(flags["paths"], flags["out"], flags["every_result"], flags["seconds"])
    return _Printout({}, summary, unwritten=(unwritten,) if unwritten else ())


_WITHOUT_A_TABLE = {"lessons": _lessons, "collect": _collect}


def _carry_out(command: Callable[[Table, Flags], _Printout], flags: Flags) -> _Printout:
    in_use = files_in_use(flags)
    path = Path(flags.pop("file"))
    script = SCRIPT.path_of(flags.pop("script")) if "script" in flags else None
    report = report_path(flags.pop("report"), in_use) if "report" in flags else None
    appendix = flags.pop("appendix", False)
    if appendix and report is None:
        raise InputError("--appendix adds to a report. Give `--report OUT.docx` or `--report OUT.html` too.")
    required = flags.pop("require", None)
    scorecard = flags.pop("scorecard", False)
    if required is not None and not isfinite(required):
        raise InputError("--require takes a number, such as 0.8.")
    if script is not None:
        SCRIPT.check(script, in_use)
    missing = flags.get("missing", [])
    table = _read(path, flags)
    printout = command(table, _as_arguments(flags, table, missing))
    if scorecard:
        printout = _with_scorecard(printout)
    printout = replace(printout, text=f"{table.reading.summary()}\n{printout.text}")
    if printout.cancelled:
        printout.values["notices"].append(_STOPPED.to_dict())
        printout = replace(printout, text=f"Warning: {_STOPPED.message}\n{printout.text}")
    elif required is not None:
        printout = _judged(printout, required)
    if report is not None:
        printout = _with_report(printout, report, appendix, in_use)
    return printout if script is None else _with_script(printout, path, script, in_use)


def run(flags: Flags) -> int:
    """Carry out the command that the parser has read, and return the exit status."""
    name = flags.pop("command")
    as_json = flags.pop("json", False)
    try:
        with redirect_stdout(sys.stderr):  # what a user's model prints is no part of the result
            printout = _carry_out(_COMMANDS[name], flags) if name in _COMMANDS else _WITHOUT_A_TABLE[name](flags)
    except (InputError, MemoryError) as error:
        tell(explained(error))
        return BAD_INPUT
    text = json.dumps(printout.values, allow_nan=False) if as_json else printout.text.rstrip()
    is_printed = printed(f"{text}\n")
    for line in [*printout.shortfalls, *printout.unwritten]:
        tell(line)
    if printout.cancelled:
        return INTERRUPTED
    if printout.unwritten or not is_printed:
        return NOT_WRITTEN
    return NOT_MET if printout.shortfalls else 0
