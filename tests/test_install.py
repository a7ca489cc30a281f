"""The wheel, built from the tracked files, installed on its own and used from another folder."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import nbformat
import psutil
import pytest
from nbclient import NotebookClient
from sklearn.datasets import load_iris

from benchmarks.serving.server import serving
from benchmarks.serving.visitor import Visitor
from core import evaluate
from tests.support.help_alone import HELP_ALONE

ROOT = Path(__file__).parents[1]
SHIPPED = ("__init__.py", "app.py", "core/", "pages/", ".streamlit/")
IRIS = load_iris(as_frame=True).frame
PUBLIC_FUNCTIONS = ("evaluate", "tune", "compare", "score", "read_table")
DOCSTRING_EXAMPLES = """
import doctest, sys, foldwise
for name in sys.argv[1:]:
    (test,) = doctest.DocTestFinder().find(getattr(foldwise, name), globs={})
    outcome = doctest.DocTestRunner().run(test)
    assert outcome.attempted and not outcome.failed, name
"""
# As a file of models it runs in the dashboard, where `core` is what the pages import.
ONE_NAME = """
import sys
from importlib import import_module

KERNEL, COMMANDS = "core.learning.shortcuts.tree_kernel", "core.cli.commands"
for first, second in ((KERNEL, "foldwise." + KERNEL), ("foldwise." + COMMANDS, COMMANDS)):
    assert first not in sys.modules and second not in sys.modules
    assert import_module(first) is import_module(second)
    assert sys.modules[first].__spec__.name.startswith("foldwise.core.")
assert not [name for name, module in list(sys.modules.items()) if name.startswith("core") and module.__name__ == name]
print("One name.", flush=True)
MODELS = {"mine": 3}
"""
# It says whether a kernel works, and whether its machine code came from the cache.
LOADS_A_KERNEL = """
from {package}.learning.shortcuts.{model} import KERNEL

assert KERNEL.load(), KERNEL.fault
entry = getattr(KERNEL.module, "add_trees", None) or KERNEL.module.add_rounds
print("{model}", "cached" if entry.stats.cache_hits else "compiled", flush=True)
MODELS = dict(mine=3)
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def tracked():
    if not (ROOT / ".git").exists():
        pytest.skip("not a clone")
    return [name for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0") if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def wheel(tracked, tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for name in tracked:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=copy)
    (built,) = (copy / "dist").glob("*.whl")
    return built


@pytest.fixture(scope="module")
def target(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", folder, wheel)
    return folder


@pytest.fixture
def foldwise(target, tmp_path):
    IRIS.to_csv(tmp_path / "iris.csv", index=False)

    def command(name, *flags, **variables):
        environment = {**os.environ, "PYTHONPATH": str(target), **variables}
        arguments = (name, "iris.csv", "--target", "target", "--json", *flags)
        return json.loads(run(target / "bin" / "foldwise", *arguments, cwd=tmp_path, env=environment))

    return command


@pytest.fixture
def python(target, tmp_path):
    environment = {**os.environ, "PYTHONPATH": str(target)}
    return lambda *arguments: run(sys.executable, "-c", *arguments, cwd=tmp_path, env=environment)


def test_the_examples_in_the_docstrings_print_what_they_show(python):
    python(DOCSTRING_EXAMPLES, *PUBLIC_FUNCTIONS)


@pytest.mark.once
def test_the_readmes_example_runs_as_pasted(python):
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    assert "95% interval" in python(example)


def test_the_wheel_holds_every_file_of_the_app_and_nothing_else(tracked, wheel):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {f"foldwise/{name}" for name in tracked if name.startswith(SHIPPED)}


def test_the_installed_help_loads_no_numerical_library(python):
    assert "No numerical library." in python(HELP_ALONE, "foldwise.core.cli")


@pytest.mark.once
def test_the_packages_names_are_listed_before_they_are_loaded_and_its_help_describes_them(python):
    code = "import foldwise, sys; print(dir(foldwise), 'numpy' in sys.modules); help(foldwise)"
    names, described = python(code).split("\n", 1)
    assert names.endswith("False")
    assert all(f"'{name}'" in names and f"    {name}(" in described for name in PUBLIC_FUNCTIONS)


@pytest.mark.once
def test_inspect(foldwise):
    result = foldwise("inspect")
    assert (result["rows"], result["task"]) == (150, "classification")


@pytest.mark.once
def test_tune(foldwise):
    result = foldwise("tune", "--model", "tree", "--trials", "4")
    assert result["best"]["score"] == max(trial["score"] for trial in result["trials"]) > 0.85


@pytest.mark.once
def test_workers_run_the_installed_code(foldwise, target, tmp_path):
    # Python runs this file in every process that it starts.
    (tmp_path / "sitecustomize.py").write_text("import sys\nopen('started', 'a').write(' '.join(sys.orig_argv))")
    flags = ("--model", "boosting", "--method", "kfold", "--k", "10", "--param", "max_iter=400")
    flags += ("--param", "max_features=0.9")  # which scikit-learn has to fit, slowly enough to need a worker
    result = foldwise("evaluate", *flags, FOLDWISE_WORKERS="1", PYTHONPATH=f"{target}{os.pathsep}{tmp_path}")
    assert "foldwise.core.running.worker" in (tmp_path / "started").read_text()
    here = evaluate(IRIS, "target", "boosting", {"max_iter": 400, "max_features": 0.9}, "kfold", k=10).to_dict()
    assert result["estimates"][0]["scores"] == here["estimates"][0]["scores"]


@pytest.mark.once
def test_the_example_notebook_runs_and_each_result_shows_its_sentence_table_and_chart(target, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(target))
    notebook = nbformat.read(ROOT / "examples" / "own-model.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.data for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output]
    results = [each["text/html"] for each in shown if "tex2jax_ignore" in each.get("text/html", "")]
    assert len(results) == 2 and sum("application/vnd.plotly.v1+json" in each for each in shown) == 3
    assert all("<table" in html and "<strong>" in html and "95% interval" in html for html in results)
    assert "'malignant', 'malignant', 'benign'" in shown[-1]["text/plain"]
    assert "On the test set" in (tmp_path / "tumours.html").read_text("utf-8")


@pytest.mark.once
def test_a_faulty_file_of_models_stops_the_server_with_its_cause(target, tmp_path):
    done = start_with_models("MODELS = {'mine': 3}", target, tmp_path)
    assert done.returncode == 2 and "is no estimator" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.once
def test_the_dashboard_and_the_library_share_their_modules_whichever_imports_first(target, tmp_path):
    """Numba's cache names the kernel's module, so under a second name it could not be loaded."""
    done = start_with_models(ONE_NAME, target, tmp_path)
    assert "One name." in done.stdout, done.stderr


@pytest.mark.once
def test_a_kernel_that_the_dashboard_compiled_loads_in_the_library_and_the_other_way_round(
    target, tmp_path, monkeypatch
):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(target))

    def in_dashboard(model):
        return start_with_models(LOADS_A_KERNEL.format(package="core", model=model), target, tmp_path).stdout

    both = "".join(LOADS_A_KERNEL.format(package="foldwise.core", model=model) for model in ("trees", "boosting"))
    assert "trees compiled" in in_dashboard("trees")
    assert run(sys.executable, "-c", both, cwd=tmp_path).splitlines() == ["trees cached", "boosting compiled"]
    assert "boosting cached" in in_dashboard("boosting")


def start_with_models(code, target, tmp_path):
    """Start the dashboard with a faulty file of models, which ends it before it listens."""
    (tmp_path / "mine.py").write_text(code)
    command = [target / "bin" / "foldwise", "--models", "mine.py", "--server.headless=true", "--server.port=0"]
    environment = {**os.environ, "PYTHONPATH": str(target)}
    return subprocess.run(command, capture_output=True, text=True, timeout=120, cwd=tmp_path, env=environment)


def test_the_command_serves_the_app_with_our_theme_on_loopback(target):
    config = tomllib.loads((target / "foldwise" / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"  # before anything listens
    environment = {"PYTHONPATH": str(target), "FOLDWISE_WORKERS": "0"}
    with serving([str(target / "bin" / "foldwise")], environment) as server, Visitor(server) as visitor:
        visitor.open()
        assert "How good is my model, really?" in visitor.text
        assert visitor.all("plotly_chart")
        assert visitor.theme.light.primary_color == config["theme"]["light"]["primaryColor"]
        for page in visitor.main_pages:
            visitor.go(page)
        assert not visitor.errors, server.log
        listening = [link.laddr for link in server.process.net_connections() if link.status == psutil.CONN_LISTEN]
        assert listening == [("127.0.0.1", server.port)]
