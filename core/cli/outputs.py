"""Know which files a command uses, so that none of its outputs lands on one of them."""

from pathlib import Path
from typing import Any

from ..files import FileKind, InUse, opening_of, use_of
from ..notices import InputError

_STANDARD_OUTPUT = 1
_STANDARD_ERROR = 2
_TABLES = {"file": "the data file", "data": "the data file", "test": "the second table"}
_SCRIPT_OPENINGS = (b'"""Repeats a Foldwise ', b'"""Repeats Foldwise\'s ')

SCRIPT = FileKind("script", (".py", ".txt"), lambda path: opening_of(path).startswith(_SCRIPT_OPENINGS))


def _model_file(model: str) -> Path:
    """Return the file of `file.py:name`, or where `module:name` is looked for first."""
    place = model.rpartition(":")[0]
    return Path(place if place.endswith(".py") else f"{place.replace('.', '/')}.py")


def files_in_use(flags: dict[str, Any]) -> InUse:
    """Return the files that a command reads and prints to, and refuse to print into one that it reads."""
    inputs: dict[Path | int, str] = {Path(flags[flag]): use for flag, use in _TABLES.items() if flag in flags}
    models = flags.get("models", [flags.get("model", "")])
    inputs |= {_model_file(model): "the model's file" for model in models if ":" in model}
    if use := use_of(_STANDARD_OUTPUT, inputs):
        raise InputError(f"Standard output leads into {use}. Send it to another file.")
    return inputs | {_STANDARD_OUTPUT: "the file for standard output", _STANDARD_ERROR: "the file for standard error"}
