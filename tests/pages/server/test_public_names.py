"""An upgrade of Streamlit or Plotly may change anything that they do not document."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
FOLDERS = ("pages", "core/charts", "benchmarks")
FILES = [ROOT / "app.py", *(path for name in FOLDERS for path in sorted((ROOT / name).rglob("*.py")))]
PUBLIC_MODULES = {"streamlit", "streamlit.typing", "plotly.colors", "plotly.graph_objects", "plotly.io"}
SPEAKS_THE_WIRE_PROTOCOL = ROOT / "benchmarks" / "serving" / "visitor.py"


def is_private(name):
    return name.startswith("_") and not name.startswith("__")


def private_names(node):
    if isinstance(node, ast.Import | ast.ImportFrom):
        modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or ""]
        return [name for name in modules if name.startswith(("streamlit", "plotly")) and name not in PUBLIC_MODULES]
    if isinstance(node, ast.keyword) and is_private(node.arg or ""):
        return [node.arg]
    if isinstance(node, ast.Attribute) and is_private(node.attr) and ast.unparse(node.value) != "self":
        return [ast.unparse(node)]
    return []


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_no_private_name_of_a_library_is_used(path):
    found = [name for node in ast.walk(ast.parse(path.read_text("utf_8"))) for name in private_names(node)]
    if path == SPEAKS_THE_WIRE_PROTOCOL:
        found = [name for name in found if not name.startswith("streamlit.proto.")]
    assert not found
