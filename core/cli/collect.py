"""This is `foldwise collect`, which reads handed-in workspaces into one CSV."""

from collections import Counter
from pathlib import Path

from tqdm import tqdm

from ..files import InUse
from ..notices import InputError, counted
from ..workspace.homework.collecting import MARKS, collect, files_among, marks_csv
from ..workspace.homework.marks import NO, NOT_CHECKED, YES


def collect_marks(paths: list[Path], out: str, every_result: bool, seconds: float) -> tuple[str, str]:
    """Write the marks. Return a summary, and why the file could not be written once the work was done, if so."""
    if not seconds > 0:
        raise InputError("--seconds takes a number above 0, such as 600.")
    files = files_among(paths)
    if not any(file.exists() for file in files):
        raise InputError("None of these files exists. Check the path, or name the folder that holds the workspaces.")
    in_use: InUse = dict.fromkeys(files, "a hand-in")
    path = MARKS.path_of(out)
    MARKS.check(path, in_use)
    rows = list(collect(tqdm(files, unit="file", disable=None, leave=False), seconds, every_result))
    verdicts = Counter(row["reproduces"] for row in rows)
    summary = (
        f"{counted(len(files), 'file')}, {counted(len(rows), 'row')}. Reproduced: {verdicts[YES]}. "
        f"Not reproduced: {verdicts[NO]}. Not checked: {verdicts[NOT_CHECKED]}."
    )
    try:
        MARKS.write(path, [marks_csv(rows)], in_use)
    except InputError as error:
        return summary, f"The marks were not written. {error}"
    return f"{summary} See {path}.", ""
