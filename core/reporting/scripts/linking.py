"""Joins sections of source into a script, with exactly the functions, constants and imports that they use.

A section uses names that it does not define. Each is looked up among the script's `parts`, or in the module of the
function that uses it, and its definition is written above the first section that needs it.
"""

import ast
import inspect
import symtable
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from types import ModuleType
from typing import Any

from .source_code import USUAL_IMPORTS, literal

Parts = Mapping[str, Any]  # for each name, a function or class to copy, or the source that defines it
Imports = dict[str, tuple[str, str]]  # for each name, the module that it is from, if any, and what is imported


def defined_in(*modules: ModuleType) -> dict[str, Any]:
    """Return the functions and classes that these modules define, by name."""
    members = (member for module in modules for member in vars(module).items())
    return {name: each for name, each in members if callable(each) and inspect.getmodule(each) in modules}


def _symbols(scope: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    """Yield the global names of this scope, and of the scopes within it."""
    yield from (symbol for symbol in scope.get_symbols() if symbol.is_global())
    for child in scope.get_children():
        yield from _symbols(child)


def names_used(source: str) -> list[str]:
    """Return the global names that this source reads."""
    return [each.get_name() for each in _symbols(symtable.symtable(source, "script", "exec")) if each.is_referenced()]


def _names_defined(source: str) -> set[str]:
    """Return the global names that this source gives a value."""
    return {each.get_name() for each in _symbols(symtable.symtable(source, "script", "exec")) if each.is_assigned()}


def _split_imports(source: str) -> tuple[Imports, str]:
    """Return what this source imports from libraries, and the source without those lines."""
    imports, lines = {}, source.split("\n")
    for node in reversed(ast.parse(source).body):
        if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
            for alias in node.names:
                imports[alias.asname or alias.name] = getattr(node, "module", ""), ast.unparse(alias)
            del lines[node.lineno - 1 : node.end_lineno]
    return imports, "\n".join(lines).strip("\n")


@cache
def _imports_of(module: ModuleType) -> Imports:
    """Return what this module imports from libraries."""
    return _split_imports(inspect.getsource(module))[0]


@cache
def _copy(part: Any, name: str) -> str:
    """Return the source of a function or class under this name, without the annotations, which name our types."""
    source = inspect.getsource(part)
    lines = source.rstrip().split("\n")
    functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    for function in sorted(functions, key=lambda node: -node.lineno):
        for argument in ast.walk(function.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        signature = f"{' ' * function.col_offset}def {function.name}({ast.unparse(function.args)}):"
        assert function.returns  # mypy demands one, and the signature ends with it
        lines[function.lineno - 1 : function.returns.end_lineno] = [signature]
    return "\n".join(lines).replace(part.__name__, name, 1).replace("  # fmt: skip", "")


def _import_lines(imports: Iterable[tuple[str, str]]) -> str:
    """Return sorted import statements, with the standard library's in a block of their own."""
    by_module = defaultdict(list)
    for module, name in sorted(imports):
        by_module[module].append(name)
    lines = [f"import {name}" for name in by_module.pop("", [])]
    lines += [f"from {module} import {', '.join(names)}" for module, names in by_module.items()]
    standard = [line for line in lines if line.split()[1].split(".")[0] in sys.stdlib_module_names]
    others = [line for line in lines if line not in standard]
    return "\n\n".join("\n".join(block) for block in (standard, others) if block)


def _spaced(blocks: list[str]) -> str:
    """Join blocks of source with a blank line between them, or two beside a function or class."""
    text, gap = "", 0
    for block in filter(None, blocks):
        nodes = ast.parse(block).body
        defines = [isinstance(node, ast.FunctionDef | ast.ClassDef) for node in nodes] or [False]
        if text:
            text += "\n" * (2 + max(gap, defines[0]))
        text += block
        gap = defines[-1]
    return text + "\n"


def link(summary: str, sections: Iterable[str], parts: Parts) -> str:
    """Return the script that runs these sections in order, with `summary` as its docstring."""
    sections = list(sections)
    known = _names_defined("\n".join(sections))
    imports: Imports = {}
    usual, _ = _split_imports(USUAL_IMPORTS)

    def with_needs(source: str, home: ModuleType | None = None) -> list[str]:
        """Return the definitions that this source still lacks, and then the source. It was copied from `home`."""
        own, source = _split_imports(source)
        imports.update(own)
        known.update(own, _names_defined(source))
        importable = usual | _imports_of(home) if home else usual
        beside = vars(home) if home else {}
        blocks = []
        for name in names_used(source):
            if name in known:
                continue
            if isinstance(part := parts.get(name), str):
                blocks += with_needs(part)
            elif part is None and name in importable:
                imports[name] = importable[name]
            elif callable(part := part or beside.get(name)):
                blocks += with_needs(_copy(part, name), inspect.getmodule(part))
            elif name in beside:
                blocks += with_needs(f"{name} = {literal(part)}")
        return [*blocks, source]

    body = []
    for section in sections:
        *needs, source = with_needs(section)
        constants = [each for each in needs if isinstance(ast.parse(each).body[-1], ast.Assign)]
        body += ["\n".join(constants), *(each for each in needs if each not in constants), source]
    return _spaced([f'"""{summary}"""', _import_lines(imports.values()), *body])
