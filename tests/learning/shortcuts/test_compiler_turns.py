"""One process compiles, the others go on without the kernel, and whoever waits is told."""

import tempfile
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from numba import njit

from core import evaluate
from core.api import progress
from core.learning.shortcuts import compiler_turns, kernels
from core.learning.shortcuts.compiler_turns import COMPILING, is_compiling
from core.learning.shortcuts.kernels import Kernel
from tests.support.awkward_tables import table


@pytest.fixture(autouse=True)
def _an_install_of_its_own(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture
def small(monkeypatch):
    """A kernel of one function that is not compiled yet. Its check notes whether others could see it compile."""
    module = SimpleNamespace(double=njit(lambda number: 2 * number), seen=[])
    monkeypatch.setattr(kernels, "import_module", lambda *_: module)
    monkeypatch.setattr(kernels, "_loading", threading.Lock())

    def agrees(module):
        doubled = module.double(2)
        module.seen.append(is_compiling())
        return doubled == 4

    return Kernel("small", agrees), module


@pytest.fixture
def other_process():
    with ExitStack() as turn:
        compiler_turns._take_turn(turn)
        yield turn


def test_nobody_compiles_out_of_turn_and_code_that_is_compiled_needs_no_turn(small, other_process):
    kernel, module = small
    assert kernel.load(wait=False) is None
    other_process.close()
    assert kernel.load(may_compile=False) is None
    assert not module.double.signatures and not kernel.fault
    assert kernel.load(wait=False) is module
    assert module.seen == [True] and not is_compiling()
    compiler_turns._take_turn(other_process)
    assert Kernel("small", lambda module: module.double(2) == 4).load(wait=False) is module


def test_a_load_that_may_wait_gets_the_next_turn(small, other_process, monkeypatch):
    kernel, module = small
    monkeypatch.setattr(compiler_turns, "time", SimpleNamespace(sleep=lambda _: other_process.close()))
    assert kernel.load() is module


def test_a_killed_compiler_holds_up_nobody():
    compiler_turns._file("sign").touch()
    assert not is_compiling()


def test_with_no_folder_to_write_to_each_process_compiles_for_itself(small, monkeypatch, tmp_path):
    (tmp_path / "no folder").touch()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "no folder"))
    kernel, module = small
    assert kernel.load() is module


@pytest.mark.parametrize(("model", "lines"), [("forest", 1), ("logistic", 0)])
def test_only_a_call_that_wants_a_kernel_names_the_compiler(model, lines, other_process, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_REDRAW_SECONDS", 0.001)
    monkeypatch.setattr("core.running.runner.shared_pool", lambda: None)
    monkeypatch.setattr(Kernel, "load_if_worth_it", lambda *_: None)
    evaluate(table(0, 2, rows=90), "y", model, methods="kfold", k=2)
    assert capsys.readouterr().err.count(COMPILING) == lines
