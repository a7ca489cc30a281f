"""Carry out each command, and print its result."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from math import isfinite
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from ..api import ask_comparison, ask_evaluation, ask_search, inspect_table, score
from ..api.inputs import dataset_of
from ..api.progress import watch
from ..api.results import CompareResult, EvaluateResult, ScoreResult, TuneResult
from ..data.dataset import Dataset, Source
from ..data.reading.read import content_of, read_table
from ..data.second_table.rows import read_second
from ..data.table import ReadOptions, Table
from ..experiments.headlines import shortfall
from ..experiments.result import Result, Status
from ..learning.named import model_named
from ..lessons.tables import cautious_rows, own_table
from ..notices import InputError, Notice, quoted
from ..reporting.scripts.scoring_script import scoring_script
from ..reporting.scripts.script import evaluation_script
from ..running.jobs import explained
from ..search.space import parse_value
from ..site.files import Site, write_site
from . import BAD_INPUT, INTERRUPTED, NOT_MET
from .flags import READING, build_parser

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
    shortfalls: list[str] = field(default_factory=list)  # of --require


def _printout(
    shown: EvaluateResult | TuneResult | CompareResult | ScoreResult, result: Result | None = None
) -> _Printout:
    return _Printout(shown.to_dict(), repr(shown), shown, result is not None and result.status is not Status.COMPLETE)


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


def _compare(table: Table, flags: Flags) -> _Printout:
    asked, view, names = ask_comparison(table, **flags)
    comparison = watch(asked, hint=_HINT)
    return _printout(CompareResult(comparison, view, names=names), comparison)


def _score(table: Table, flags: Flags) -> _Printout:
    scored = score(table, **flags)
    return replace(_printout(scored), script=lambda path: scoring_script(scored, path))


_COMMANDS = {"inspect": _inspect, "evaluate": _evaluate, "tune": _tune, "compare": _compare, "score": _score}


def _write_script(script: str, out: Path, sources: list[Path]) -> None:
    try:
        if out.exists() and any(out.samefile(source) for source in sources):
            raise InputError(f"{quoted(out)} is the data file, which the script would overwrite. Choose another name.")
        out.write_text(script, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{quoted(out)} cannot be written: {error.strerror}. Choose another path.") from None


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
    return replace(printout, values=values, text=printout.text + met, shortfalls=shortfalls)


def _with_scorecard(printout: _Printout) -> _Printout:
    assert printout.shown is not None
    values = printout.shown.to_dict(scorecard=True)
    if "estimates" in values:  # which may hold their splits
        values |= {key: printout.values[key] for key in ("estimates", "recommended")}
    return replace(printout, values=values, text=f"{printout.text}\n\n{printout.shown.scorecard_text()}")


def _as_arguments(flags: Flags, table: Table, missing: list[str]) -> Flags:
    """Turn the flags' texts into what the functions take."""
    flags = dict(flags)
    if "param" in flags:
        flags["params"] = {name: parse_value(text) for name, text in _pairs(flags.pop("param"), "--param").items()}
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
    problem, lines = None, []
    if flags:
        table = _read(Path(flags.pop("data")), flags)
        dataset = dataset_of(table, flags.pop("target"), [None], None, flags)
        problem = cautious_rows(dataset)
        dataset = Dataset(dataset.source, problem)
        lines = [table.reading.summary(), *(f"Note: {notice.message}" for notice in dataset.notices)]
        lines += [own_table(problem).note, "The site shows figures computed from these rows to all who can open it."]
    site = Site(problem)
    write_site(tqdm(site.files(site.names), total=len(site.names), unit="file", disable=None, leave=False), folder)
    return _Printout({}, "\n".join([*lines, f"Open {folder / 'index.html'}, or put the whole folder on a web host."]))


def _carry_out(command: Callable[[Table, Flags], _Printout], flags: Flags) -> _Printout:
    path = Path(flags.pop("file"))
    script = flags.pop("script", None)
    required = flags.pop("require", None)
    scorecard = flags.pop("scorecard", False)
    if required is not None and not isfinite(required):
        raise InputError("--require takes a number, such as 0.8.")
    missing = flags.get("missing", [])
    table = _read(path, flags)
    printout = command(table, _as_arguments(flags, table, missing))
    if scorecard:
        printout = _with_scorecard(printout)
    if script and printout.script:
        _write_script(printout.script(path.resolve()), Path(script), [path, Path(flags.get("test", path))])
    printout = replace(printout, text=f"{table.reading.summary()}\n{printout.text}")
    if printout.cancelled:
        printout.values["notices"].append(_STOPPED.to_dict())
        return replace(printout, text=f"Warning: {_STOPPED.message}\n{printout.text}")
    return printout if required is None else _judged(printout, required)


def run(arguments: list[str]) -> int:
    """Carry out one command, and return the exit status."""
    flags = vars(build_parser().parse_args(arguments))
    name = flags.pop("command")
    as_json = flags.pop("json", False)
    try:
        with redirect_stdout(sys.stderr):  # what a user's model prints is no part of the result
            printout = _lessons(flags) if name == "lessons" else _carry_out(_COMMANDS[name], flags)
    except (InputError, MemoryError) as error:
        print(explained(error), file=sys.stderr)
        return BAD_INPUT
    text = json.dumps(printout.values, allow_nan=False) if as_json else printout.text.rstrip()
    encoding = sys.stdout.encoding or "utf-8"
    with suppress(BrokenPipeError):
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    for line in printout.shortfalls:
        print(line, file=sys.stderr)
    if printout.cancelled:
        return INTERRUPTED
    return NOT_MET if printout.shortfalls else 0
