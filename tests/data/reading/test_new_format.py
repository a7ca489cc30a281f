"""A new file format is one reader and one record."""

import io
import zipfile

import pandas as pd
import pytest

from core import InputError, read_table
from core.data.reading.formats.catalogue import FORMATS, Format
from core.data.reading.frames import plain_frame
from core.data.reading.layout.body import named

FRAME = pd.DataFrame({"size": [1.5, 2.5, 4.0, 3.0], "ill": ["yes", "no", "no", "yes"]})


def read_feather(data, options, reading):
    reading.assumed.append("Feather")
    return plain_frame(named(pd.read_feather(io.BytesIO(data)), reading), reading)


def test_a_record_makes_a_refused_format_readable_also_in_an_archive(monkeypatch):
    FRAME.to_feather(file := io.BytesIO())
    with pytest.raises(InputError, match="not a table that Foldwise reads"):
        read_table(file.getvalue())

    monkeypatch.setitem(FORMATS, "feather", Format(read_feather, rb"ARROW1\0", ("feather",)))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("licence.txt", "Free to use.")
        archive.writestr("patients.feather", file.getvalue())
    for content in (file.getvalue(), packed.getvalue()):
        table = read_table(content)
        pd.testing.assert_frame_equal(table.frame, FRAME)
        assert table.reading.summary().startswith("Read as Feather")
