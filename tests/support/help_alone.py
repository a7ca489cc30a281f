"""A program that asks for every help and the version, as `python -m` does, and then looks at what was imported."""

HELP_ALONE = """
import runpy, sys

package = sys.argv[1]
commands = ("inspect", "evaluate", "tune", "compare", "score", "lessons", "collect")
for sys.argv[1:] in (["--version"], ["--help"], ["-h"], *([command, "--help"] for command in commands)):
    try:
        runpy.run_module(package, run_name="__main__")
    except SystemExit as ending:
        assert ending.code == 0, sys.argv
slow = {"numpy", "scipy", "pandas", "sklearn", "pyarrow", "plotly", "numba", "streamlit"} & sys.modules.keys()
print(f"Loaded: {slow}" if slow else "No numerical library.")
"""
