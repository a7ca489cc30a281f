"""The visitor's table, and the problem made from it. A sample is loaded on the first visit."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from core.data.checks import check
from core.data.problem import Problem, build_problem
from core.data.read import read_bytes
from core.data.roles import guess_target
from core.data.samples import SAMPLES, load_sample, sample_csv
from core.data.spec import Spec
from core.data.table import ReadOptions, Table
from core.notices import Notice

from .state import workspace

Derived = TypeVar("Derived")


def derived(name: str, key: object, compute: Callable[[], Derived]) -> Derived:
    """Keep the latest value under this name for as long as its key stays equal."""
    memo = workspace().memo
    if (kept := memo.get(name)) is None or kept[0] != key:
        kept = memo[name] = (key, compute())
    return kept[1]


def use_sample(name: str) -> None:
    space = workspace()
    space.table, space.source, space.sample = load_sample(name), None, name
    space.read_options, space.spec = ReadOptions(), Spec(SAMPLES[name].target)


def use_file(name: str, data: bytes, options: ReadOptions, sample: str | None = None) -> None:
    """If the file cannot be read, this raises and the data already loaded stays."""
    space, table = workspace(), read_bytes(data, name, options)
    same_columns = space.table is not None and list(space.table.frame) == list(table.frame)
    if not same_columns or space.spec is None:
        space.spec = Spec(guess_target(table.frame))
    elif space.table is not None and space.table.kinds != table.kinds:
        space.spec = replace(space.spec, task=None, positive=None)
    elif space.table is not None and space.table.sha256 != table.sha256:
        space.spec = replace(space.spec, positive=None)
    space.table, space.source, space.sample, space.read_options = table, None if sample else data, sample, options


def read_again(**changes: Any) -> None:
    space = workspace()
    data = sample_csv(space.sample) if space.sample else space.source or b""
    use_file(current_table().name, data, replace(space.read_options, **changes), space.sample)


def current_table() -> Table:
    space = workspace()
    if space.table is None:
        use_sample(next(iter(SAMPLES)))
    assert space.table is not None
    return space.table


def named_after_table(ending: str) -> str:
    """A download's file name."""
    return f"{Path(current_table().name).stem}-{ending}"


def current_spec() -> Spec:
    table = current_table()
    return workspace().spec or Spec(guess_target(table.frame))


def change_spec(**changes: Any) -> None:
    """Choices that depended on the old target, and a column's earlier role, give way."""
    spec = current_spec()
    if "target" in changes:
        roles = {role: None for role in ("group", "time") if getattr(spec, role) == changes["target"]}
        changes = {"task": None, "positive": None, "features": None, **roles, **changes}
    if "features" in changes and changes["features"] is not None:
        changes["features"] = tuple(changes["features"])
    elif spec.features and "features" not in changes:
        changes["features"] = tuple(
            name for name in spec.features if name not in (changes.get("group"), changes.get("time"))
        )
    workspace().spec = replace(spec, **changes)


def current_problem() -> Problem:
    table, spec = current_table(), current_spec()
    return derived("problem", (table, spec), lambda: build_problem(table.frame, spec))


def data_notices() -> list[Notice]:
    table, problem = current_table(), current_problem()
    return derived("notices", problem, lambda: [*table.notices, *check(table.frame, problem)])
