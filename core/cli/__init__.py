"""This is the `foldwise` command. This module imports nothing slow, so that Ctrl-C is handled from the first moment."""

import argparse
import os
import runpy
import sys
from contextlib import suppress
from pathlib import Path

from ..printing import printed
from .flags import build_parser
from .one_name import CoreAlias

NOT_MET = 1
BAD_INPUT = 2
NOT_WRITTEN = 3  # the work was done, but an output could not be written
INTERRUPTED = 130  # what a shell reports after Ctrl-C


def _serve(flags: list[str]) -> int:
    """Run the dashboard in this process, passing on every flag but `--models` and `--table` to Streamlit."""
    parser = argparse.ArgumentParser("foldwise", add_help=False, allow_abbrev=False)
    parser.add_argument("--models", type=Path, metavar="FILE.py")
    parser.add_argument("--table", type=Path, action="append", metavar="FILE")
    ours, flags = parser.parse_known_args(flags)
    if ours.models:
        os.environ["FOLDWISE_MODELS"] = str(ours.models.resolve())  # which `learning.named` reads
    if ours.table:
        os.environ["FOLDWISE_TABLES"] = os.pathsep.join(map(str, ours.table))  # which `homework.served` reads
    if __name__ == "foldwise.core.cli":  # in a clone, `core` is the only name
        sys.meta_path.insert(0, CoreAlias())
    sys.argv = ["streamlit", "run", str(Path(__file__).resolve().parents[2] / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")
    return 0


def _run(arguments: list[str]) -> int:
    """Read the flags, and load the libraries only for a command that needs them."""
    try:
        flags = vars(build_parser().parse_args(arguments))
    except SystemExit:  # the help or the version may still wait in the stream's buffer
        if not printed(""):
            return NOT_WRITTEN
        raise
    from .commands import run

    return run(flags)


def main(arguments: list[str] | None = None) -> int:
    """Run a command or, with none, serve the dashboard. Return the exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if not arguments or (arguments[0].startswith("--") and arguments[0] not in ("--help", "--version")):
            return _serve(arguments)
        return _run(arguments)
    except KeyboardInterrupt:
        with suppress(OSError):  # standard error may be full or gone
            print("Stopped before anything had finished.", file=sys.stderr)
        return INTERRUPTED
