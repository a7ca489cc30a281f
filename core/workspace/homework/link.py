"""Write a page's table and settings as the query of a link, and read them back.

A link names only what differs from the defaults, as in `homework=pima&rounds=100&target=diabetes`. Each key is the
name of a field. A name or a word stands as it is, and any other value as JSON.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import reduce
from typing import Any, get_type_hints
from urllib.parse import urlencode

from cattrs import BaseValidationError
from typing_extensions import override

from ... import limits
from ...data.dataset import Source
from ...data.reading.read import read_bytes
from ...data.samples import SAMPLES, load_sample
from ...data.table import ReadOptions
from ...experiments.experiment_result import ExperimentResult
from ...notices import InputError, look_up, quoted
from ...resampling.order import order_of
from ...resampling.settings import Settings
from ...search.settings import SearchSettings
from .. import questions
from ..actions import Action, changed
from ..choices import Choices, Pick
from ..file.values import converter
from ..open_table import OpenTable
from ..roles import Roles
from ..student import Student
from ..table_actions import require_columns
from ..value import Workspace
from .served import served_name, served_tables

TABLE = "homework"
STUDENT = "student"
PAGES: dict[str, Callable[[Workspace], ExperimentResult[Any]]] = {
    "compare": questions.evaluation,
    "search": questions.search,
}

_LONGEST_BUDGET = 86_400  # seconds, as in the Search page's field
_WORDS = (str, str | None)
_MODEL = Pick | None

Path = tuple[str, ...]  # from a record to one of its fields, however deep


def _fields_of(kind: type, *within: str) -> list[Path]:
    return [(*within, field.name) for field in fields(kind)]


def _choices_on(page: str, task: str) -> list[Path]:
    """List the choices that decide a page's numbers, the seed aside."""
    shared: list[Path] = [(task, "metric"), ("level",), ("balanced",), ("preprocessed",)]
    if page == "search":
        space: list[Path] = [(task, "searched_model"), (task, "searched"), (task, "ranges")]
        return [*space, *_fields_of(SearchSettings, "search"), *shared]
    model: list[Path] = [(task, "model"), (task, "params")]
    methods: list[Path] = [("methods",), ("holdout_interval",), ("kfold_interval",)]
    return [*model, *methods, *_fields_of(Settings, "splits"), *shared]


def _at(record: Any, path: Path) -> Any:
    return reduce(getattr, path, record)


def _type_at(record: Any, path: Path) -> Any:
    return get_type_hints(type(_at(record, path[:-1])))[path[-1]]


def _written(record: Any, default: Any, paths: list[Path]) -> dict[str, str]:
    """Return the text of each field in which a record departs from its default."""
    texts = {}
    for path in paths:
        value, kind = _at(record, path), _type_at(record, path)
        if value == _at(default, path):
            continue
        if kind in _WORDS:
            texts[path[-1]] = value
        elif kind == _MODEL:
            texts[path[-1]] = value.model
        else:
            texts[path[-1]] = json.dumps(converter().unstructure(value, kind), separators=(",", ":"))
    return texts


def _value(key: str, text: str, kind: Any) -> Any:
    if kind in _WORDS:
        return text
    if kind == _MODEL:
        return Pick(text)
    try:
        return converter().structure(json.loads(text), kind)
    except (ValueError, TypeError, AttributeError, RecursionError, BaseValidationError):
        raise InputError(f"{quoted(key)} cannot be {quoted(text, 80)}.") from None


def _read(query: Mapping[str, str], record: Any, paths: list[Path]) -> Any:
    """Return a record with the fields that the query names. Each record refuses a value that is out of range."""
    for path in paths:
        if (key := path[-1]) in query:
            record = changed(record, path, _value(key, query[key], _type_at(record, path)))
    return record


def _source(name: str, options: ReadOptions) -> Source:
    look_up(dict.fromkeys([*served_tables(), *SAMPLES]), name, "table on this server")
    source = served_tables().get(name) or Source(load_sample(name), sample=name)
    if options == source.options:
        return source
    assert source.file is not None
    return replace(source, table=read_bytes(source.file, source.table.name, options), options=options)


def _table(query: Mapping[str, str]) -> OpenTable:
    if "target" not in query:
        raise InputError("It names no target, so it has probably been cut short.")
    source = _source(query[TABLE], _read(query, ReadOptions(), _fields_of(ReadOptions)))
    roles = _read(query, Roles(""), _fields_of(Roles))
    table = OpenTable(source, roles)
    require_columns(table, [roles.target, roles.group, roles.time, *roles.left_out, *roles.taken_in])
    if waiting := table.waiting_choices:
        raise InputError(waiting[0].message)
    return table


def _is_foreign(key: str) -> bool:
    """Tell the keys that mail programs and course pages add to any link, and the Present switch."""
    return key.startswith("utm_") or key.endswith("clid") or key == "present"


@dataclass(frozen=True)
class Homework:
    """Homework is a page with the table and the settings that a link gives it."""

    page: str
    set_up: Workspace  # which holds nothing else

    @classmethod
    def in_link(cls, page: str, query: Mapping[str, str]) -> "Homework":
        """Read a link's query, and refuse it unless the page could run just what it says."""
        if page not in PAGES:
            raise InputError("Homework opens on Compare or on Search, and this is another page.")
        table = _table(query)
        paths = _choices_on(page, table.dataset.problem.task)
        known = [path[-1] for path in (*paths, *_fields_of(Roles), *_fields_of(ReadOptions))]
        for key in query:
            if not _is_foreign(key):
                look_up(dict.fromkeys([*known, TABLE, STUDENT]), key, "setting")
        homework = cls(page, Workspace((table,), _read(query, Choices(), paths)))
        homework._require_runnable()
        return homework

    def _require_runnable(self) -> None:
        choices = self.set_up.choices
        chosen = choices.of(questions.task_of(self.set_up))
        if waiting := questions.waiting_picks(self.set_up, (chosen.model, Pick(chosen.searched_model))):
            raise InputError(waiting[0].message)
        if any(name != each.name for ranges in chosen.ranges.values() for name, each in ranges.items()):
            raise InputError("One of its `ranges` stands under another hyperparameter's name.")
        if choices.search.seconds is not None:
            limits.require_whole(choices.search.seconds, "The time budget in seconds", 1, _LONGEST_BUDGET)
        self.asked.cost()

    @property
    def asked(self) -> ExperimentResult[Any]:
        """Return what the page would run."""
        return PAGES[self.page](self.set_up)

    @property
    def caveats(self) -> list[str]:
        """Tell the lecturer, in Markdown, what would spoil the homework."""
        choices = self.set_up.choices
        caveats = []
        if not order_of(self.set_up.table.dataset.problem).is_exchangeable:
            caveats.append("Rows in time order are never shuffled, so students may all get the same numbers.")
        elif self.page == "compare" and not choices.splits.shuffle:
            caveats.append("**Shuffle** is off, so all students get the same holdout and the same folds.")
        if choices.search.seconds:
            caveats.append("Under a time budget, a student's trials depend on how busy the server is.")
        return caveats


def query_for(workspace: Workspace, page: str, student: Student | None = None) -> dict[str, str]:
    """Return the query of a link to this page as it is set up now. Refuse what a link cannot carry."""
    table = workspace.table
    task = questions.task_of(workspace)
    if not (name := table.source.sample or served_name(table.source)):
        raise InputError(
            f"Students cannot get at your upload. Start the server with {quoted(f'--table {table.source.table.name}')} "
            "to offer it to every visitor, or pick a sample on the Data page."
        )
    if page == "compare" and questions.evaluated_pick(workspace).search:
        raise InputError("A link cannot carry a tuned model. Choose the untuned one, and type its hyperparameters.")
    if page == "compare" and table.second:
        raise InputError("A link cannot carry a second table. Remove it, and hand that file out yourself.")
    roles = _written(table.roles, Roles(table.roles.target), _fields_of(Roles))
    return {
        TABLE: name,
        **({STUDENT: student.number} if student else {}),
        **_written(table.source.options, ReadOptions(), _fields_of(ReadOptions)),
        **_written(workspace.choices, Choices(), _choices_on(page, task)),
        **roles,
        "target": table.roles.target,  # comes last, so that a link that was cut short is noticed
    }


def link_to(address: str, query: Mapping[str, str]) -> str:
    """Return the whole link to the page at this address."""
    return f"{address}?{urlencode(query)}"


@dataclass(frozen=True)
class StartHomework(Action):
    """This action takes up the homework's table and settings, with a student's seed. Other tables and results stay."""

    homework: Homework
    student: Student

    label = "opening the homework"

    @override
    def apply(self, workspace: Workspace) -> Workspace:
        set_up = self.homework.set_up
        choices = replace(workspace.choices, seed=self.student.seed, student=self.student.number)
        for path in _choices_on(self.homework.page, questions.task_of(set_up)):
            choices = changed(choices, path, _at(set_up.choices, path))
        table = set_up.table
        if earlier := next((each for each in workspace.tables if each.key == table.key), None):
            table = replace(earlier, source=table.source, roles=table.roles)
        return replace(workspace.using(table), choices=choices)
