"""Take a result of the library through its script, its report and its workspace file."""

import contextlib
import io
import re
import warnings

from core.workspace.file.opening import open_workspace


def printed_by(script):
    """Run a script, and return the scores that it prints."""
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), warnings.catch_warnings(action="ignore"):
        exec(script, {})
    return {name: float(value) for name, value in re.findall(r"(?m)^([\w-]+): (\S+)$", printed.getvalue())}


def reopened(result, folder):
    """Save a result, and return it as it is opened. No figure may have changed."""
    result.save(folder / "saved.zip")
    workspace, remarks = open_workspace((folder / "saved.zip").read_bytes())
    assert remarks == []
    return workspace.history.results[0]
