"""The public functions' signatures agree with their docstrings, and with the records behind them."""

import re
from ast import literal_eval
from dataclasses import MISSING, fields
from inspect import Parameter, getdoc, signature

import pytest

from core import InputError, compare, evaluate, read_table, score, tune
from core.data.spec import Spec
from core.data.table import ReadOptions
from core.inference.scorer import View
from core.resampling.settings import Settings
from core.search.settings import SearchSettings

SPEC = fields(Spec)
METRIC_AND_LEVEL = [entry for entry in fields(View) if entry.name in ("metric", "level")]
SCORED = [entry for entry in SPEC if entry.name in ("task", "positive", "group", "group_by_prefix", "accept")]
FIELDS = {
    evaluate: [*SPEC, *fields(Settings), *fields(View)],
    tune: [*SPEC, *fields(SearchSettings), *METRIC_AND_LEVEL],
    compare: [*SPEC, *METRIC_AND_LEVEL],
    score: [*SCORED, *METRIC_AND_LEVEL],
    read_table: fields(ReadOptions),
}
BY_POSITION = {
    evaluate: "frame target model params methods metric task features group time seed",
    tune: "frame target model strategy trials seed",
    compare: "frame target models metric",
    score: "frame truth predictions metric positive group threshold",
    read_table: "source",
}
each_function = pytest.mark.parametrize("function", FIELDS)


def defaults_of(function):
    return {name: parameter.default for name, parameter in signature(function).parameters.items()}


@each_function
def test_the_docstring_describes_every_parameter_with_its_default(function):
    described = re.findall(r"^(\w+) : .+?(?:, default=(.+))?\n    \S", getdoc(function), re.MULTILINE)
    documented = [(name, literal_eval(default) if default else Parameter.empty) for name, default in described]
    assert documented == list(defaults_of(function).items())


@each_function
def test_every_field_of_the_records_is_a_parameter_with_the_same_default(function):
    defaults = defaults_of(function)
    for entry in FIELDS[function]:
        if entry.default is not MISSING:
            assert defaults[entry.name] == entry.default, entry.name
        elif entry.default_factory is not MISSING:
            assert defaults[entry.name] is None, entry.name


@each_function
def test_positional_parameters_keep_their_places(function):
    parameters = signature(function).parameters.values()
    assert [each.name for each in parameters if each.kind is not each.KEYWORD_ONLY] == BY_POSITION[function].split()


@each_function
def test_a_misspelt_option_is_refused_with_the_right_name(function):
    name = list(defaults_of(function))[-1]
    with pytest.raises(InputError, match=f"Did you mean `{name}`"):
        function(None, **{name + "x": 1})
