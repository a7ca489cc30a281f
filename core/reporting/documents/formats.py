"""Lists the kinds of file that a report can be, and writes one at a path of the user's choice."""

import os
import zipfile
import zlib
from pathlib import Path

from ...files import FileKind, InUse, opening_of
from ...notices import InputError, quoted
from .blocks import Report
from .html_file import html_of

_LAST_SAVED_BY_US = b">Foldwise</cp:lastModifiedBy>"
_GENERATOR = b'<meta name="generator" content="Foldwise report">'


def as_word(report: Report) -> bytes:
    """Return the content of a report's .docx file."""
    from .word_file import word_of  # python-docx is slow to import, and most runs write no report

    return word_of(report)


def as_web_page(report: Report) -> bytes:
    """Return the content of a report's .html file."""
    return html_of(report).encode()


def _is_a_report(path: Path) -> bool:
    """Say whether a file is an earlier report. One that Word has saved since may hold its user's own writing."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _LAST_SAVED_BY_US in archive.read("docProps/core.xml")
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError):
        return _GENERATOR in opening_of(path)


_WRITERS = {".docx": as_word, ".html": as_web_page}
_REPORT = FileKind("report", tuple(_WRITERS), _is_a_report)


def report_path(name: str | os.PathLike[str], in_use: InUse) -> Path:
    """Return the path for a report, and refuse one at which no report can be written."""
    path = _REPORT.path_of(name)
    if path.suffix.lower() not in _WRITERS:
        raise InputError(
            f"A report is a Word document or a web page, and {quoted(path)} names neither. "
            "End its name in `.docx` or `.html`. For a PDF, print either one."
        )
    _REPORT.check(path, in_use)
    return path


def write_report(report: Report, path: Path, in_use: InUse) -> None:
    """Write a report at a `report_path`, as the kind of file that its ending names, whole or not at all."""
    _REPORT.write(path, [_WRITERS[path.suffix.lower()](report)], in_use)
