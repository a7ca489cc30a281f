"""Functions that read the files of statistical packages. Their libraries are loaded only for such a file."""

import pandas as pd

from ....data.reading.formats.statistical_process import read_r, read_stat, with_labels


def labelled_cells(frame: pd.DataFrame, value_labels: dict, labelled: list[int]) -> pd.DataFrame:
    """Return the cells with their columns numbered. In the `labelled` columns, labels replace the codes."""
    for position, name in enumerate(frame):
        if name in value_labels and position in labelled:
            frame[name] = with_labels(frame[name], value_labels[name])
    return frame.reset_index(drop=True).set_axis(range(frame.shape[1]), axis=1).astype(object)


def r_cells(data: bytes, labelled: list[int]) -> pd.DataFrame:
    """Return the cells of the one data frame in an R file."""
    [frame] = [each for each in read_r(data).values() if isinstance(each, pd.DataFrame)]
    return labelled_cells(frame, frame.attrs["labels"], labelled)


def package_cells(data: bytes, format: str, labelled: list[int], **options: str) -> pd.DataFrame:
    """Return the cells of an SPSS, Stata or SAS file."""
    frame, value_labels = read_stat(data, format, **options)
    return labelled_cells(frame, value_labels, labelled)
