"""A script holds what it uses, once, and nothing else."""

import ast
import builtins

import pytest

from core import evaluate, read_table
from core.reporting.scripts.linking import defined_in, link, names_used
from core.reporting.scripts.parts import estimates, reading
from core.reporting.scripts.script import evaluation_script
from tests.reporting.scripts.test_scripts import run
from tests.support.awkward_workspace import FEATURES, SOURCE, TARGET


def functions_of(script):
    return [node.name for node in ast.parse(script).body if isinstance(node, ast.FunctionDef)]


def test_a_function_brings_its_helpers_constants_and_imports_once():
    sections = ['a = multiples(pd.Series(["1.5k", "(2)"]))', 'b = numbers(pd.Series(["3,5"]), ",")']
    script = link("Reads.", sections, defined_in(reading))
    assert functions_of(script) == ["numbers", "amounts", "multiples"]
    assert script.count("import ") == 2 and "Sequence" not in script
    names, _ = run(script)
    assert [*names["a"], *names["b"]] == [1500, -2, 3.5]


def test_a_chosen_function_takes_the_name_that_the_script_calls_it_by():
    script = link("Blends.", ["found = blend(1, 0)"], {"blend": estimates.point_632})
    assert functions_of(script) == ["blend"]
    assert run(script)[0]["found"] == 0.368


def test_a_users_text_is_never_taken_for_a_name():
    script = link("Names.", ["# dates(np)\nname = 'numbers(pd)'"], defined_in(reading))
    assert not functions_of(script) and "import" not in script


@pytest.mark.parametrize("roles", [{}, {"group": "patient"}, {"time": "day"}])
def test_a_script_defines_all_that_it_uses_and_uses_every_function(roles):
    methods = ["kfold"] if "time" in roles else ["kfold", "bootstrap-632plus"]
    script = evaluation_script(
        evaluate(read_table(SOURCE), TARGET, features=FEATURES, methods=methods, k=3, rounds=3, **roles)
    )
    used, functions = set(names_used(script)), functions_of(script)
    assert len(functions) == len(set(functions)) and set(functions) <= used
    nodes = list(ast.walk(ast.parse(script)))
    defined = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    imported = {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    assert imported <= used <= {*functions, *defined, *imported, *vars(builtins)}
