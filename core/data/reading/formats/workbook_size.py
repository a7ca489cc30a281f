"""Measure an .xlsx or .ods file, both zip archives of XML, before calamine writes out its cells.

Calamine takes no limit on size and shows no formulas, so the XML is scanned here.
"""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element, ParseError, iterparse

from .... import limits
from ....notices import InputError
from ..refusals import LOCKED, Damaged

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# A formatted but empty cell closes itself, and costs calamine nothing.
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,9})(\d{1,12})"[^>]*(?<!/)>')
_SHARED_TEXT = re.compile(rb't="s"[^<>]*>\s*<(?:\w+:)?v>(\d{1,12})<')
# A formula whose result is empty text has t="str", and is no gap.
_BARE_FORMULA = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,7})"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_ENCRYPTED = 0x1  # among the flags of an archive's member
_GARBLED = "it starts like a workbook, but its content is cut short or garbled"


@contextmanager
def _faults_explained() -> Iterator[None]:
    """Explain the faults of zipfile, which passes on the errors of whatever it seeks, decodes and unpacks with."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise Damaged(_GARBLED) from error


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & _ENCRYPTED or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Damaged(_GARBLED)
    with _faults_explained(), archive.open(member) as file:
        return file.read(member.file_size + 1)  # with no size given, zipfile unpacks first and compares afterwards


def _elements(xml: bytes) -> Iterator[Element]:
    """Yield each element as it closes."""
    try:
        for _, element in iterparse(io.BytesIO(xml)):
            yield element
    except ParseError as error:
        raise Damaged(_GARBLED) from error


def _text_bytes(element: Element) -> int:
    return sum(len(text.encode()) for text in element.itertext())


def _column_number(letters: bytes) -> int:
    """Return a column's number: A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _shared_sizes(xml: bytes) -> list[int]:
    """Return the bytes of each shared text.

    An .xlsx file stores each text once, and its cells refer to it by position.
    """
    sizes = []
    for element in _elements(xml):
        if element.tag.rpartition("}")[2] == "si":
            sizes.append(_text_bytes(element))
            element.clear()
    return sizes


def _require_xlsx_sheet(xml: bytes, shared_sizes: list[int]) -> None:
    rows = 0
    columns = set()
    for cell in _FILLED_CELL.finditer(xml):
        columns.add(cell[1])
        rows = max(rows, int(cell[2]))
    limits.require_lines(rows, max(map(_column_number, columns), default=0), limits.SHEET_CELLS)
    uses = Counter(int(cell[1]) for cell in _SHARED_TEXT.finditer(xml))
    limits.require_text(sum(size * uses[position] for position, size in enumerate(shared_sizes)))


def _repeats(element: Element, of: str) -> int:
    """Return how often a row or a cell is repeated.

    An .ods file stores a run of equal rows or cells once, with its length.
    """
    count = element.get(f"{_TABLE}number-{of}-repeated", "1")
    if not re.fullmatch("[0-9]{1,12}", count):
        raise Damaged(_GARBLED)
    return int(count)


def _is_filled(cell: Element) -> bool:
    return len(cell) > 0 or any(key.endswith("value-type") for key in cell.attrib)


def _require_ods_sheets(xml: bytes) -> None:
    row = 0
    width = 0
    text = 0
    for element in _elements(xml):
        if element.tag == _TABLE + "table":
            row = 0
            width = 0
        elif element.tag == _TABLE + "table-row":
            height = _repeats(element, "rows")
            row += height
            column = 0
            for cell in element:
                column += _repeats(cell, "columns")
                if _is_filled(cell):
                    width = max(width, column)
                    text += height * _repeats(cell, "columns") * _text_bytes(cell)
            if any(map(_is_filled, element)):
                limits.require_lines(row, width, limits.SHEET_CELLS)
                limits.require_text(text)
            element.clear()


def _is_locked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    """Return whether this member shows a password.

    An .ods file with a password says so in its manifest. An .xlsx file with one is no zip archive.
    """
    return member.filename == "META-INF/manifest.xml" and b":encryption-data" in _content(archive, member)


def require_openable(data: bytes) -> None:
    """Refuse a workbook that is locked or too large.

    Calamine fills a sheet's whole rectangle, so one cell in a far corner or one repeated text can take gigabytes.
    """
    with _faults_explained():
        archive = zipfile.ZipFile(io.BytesIO(data))
    members = archive.infolist()
    limits.require_unpacked(sum(member.file_size for member in members))
    if any(_is_locked(archive, member) for member in members):
        raise InputError(LOCKED)
    shared_sizes = []
    for member in members:
        if member.filename.lower().endswith("sharedstrings.xml"):
            shared_sizes = _shared_sizes(_content(archive, member))
    for member in members:
        if member.filename == "content.xml":
            _require_ods_sheets(_content(archive, member))
        elif "worksheets/" in member.filename:
            _require_xlsx_sheet(_content(archive, member), shared_sizes)


def bare_formulas(data: bytes, sheet: str) -> list[tuple[int, int]]:
    """Return the cells of an .xlsx sheet that hold a formula but not its result, as (row, column) from 0."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = {member.filename: member for member in archive.infolist()}

    def attributes(name: str) -> list[dict[str, str]]:
        elements = _elements(_content(archive, members[name])) if name in members else ()
        return [{key.rpartition("}")[2]: value for key, value in each.attrib.items()} for each in elements]

    link = next((each.get("id") for each in attributes("xl/workbook.xml") if each.get("name") == sheet), None)
    paths = [each.get("Target", "") for each in attributes("xl/_rels/workbook.xml.rels") if each.get("Id", "") == link]
    member = members.get("xl/" + paths[0].removeprefix("/xl/")) if paths else None
    xml = _content(archive, member) if member else b""
    if b"<f" not in xml:
        return []
    return [(int(cell[2]) - 1, _column_number(cell[1]) - 1) for cell in _BARE_FORMULA.finditer(xml)]
