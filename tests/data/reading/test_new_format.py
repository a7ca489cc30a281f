"""A new file format is one reader and one record."""

import io
import json
import zipfile

import pandas as pd

from core import read_table
from core.data.reading.formats.catalogue import FORMATS, Format
from core.data.reading.frames import plain_frame
from core.data.reading.layout.body import named

COLUMNS = {"size": [1.5, 2.5, 4.0, 3.0], "ill": ["yes", "no", "no", "yes"]}


def read_invented(data, options, reading):
    reading.assumed.append("Invented")
    frame = pd.DataFrame(json.loads(data.removeprefix(b"INVENTED")))
    return plain_frame(named(frame, reading), reading)


def test_a_record_makes_a_format_readable_also_in_an_archive(monkeypatch):
    monkeypatch.setitem(FORMATS, "invented", Format(read_invented, rb"INVENTED", ("inv",)))
    file = b"INVENTED" + json.dumps(COLUMNS).encode()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("licence.txt", "Free to use.")
        archive.writestr("patients.inv", file)
    for content in (file, packed.getvalue()):
        table = read_table(content)
        pd.testing.assert_frame_equal(table.frame, pd.DataFrame(COLUMNS))
        assert table.reading.summary().startswith("Read as Invented")


def test_every_reader_can_be_reached():
    unsigned = {key for key, entry in FORMATS.items() if not entry.signature}
    assert unsigned == {"text", "arff"}, "Without a signature, a file of this format would be read as delimited text."
