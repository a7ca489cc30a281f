"""Give the version of Foldwise, and of the libraries that its numbers depend on."""

import platform
from functools import cache
from importlib.metadata import version

VERSION = "0.4.0"


@cache
def versions() -> dict[str, str]:
    """Return the version of Foldwise, Python and each such library, by name."""
    libraries = {name: version(name) for name in ("scikit-learn", "numpy", "scipy", "pandas")}
    return {"Foldwise": VERSION, "Python": platform.python_version(), **libraries}


def describe_versions(numbers: dict[str, str]) -> str:
    """Return names and versions on one line."""
    return ", ".join(f"{name} {number}" for name, number in numbers.items())
