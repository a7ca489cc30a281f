"""Writes a report as a Word document, with Word's own headings, lists, captions and tables."""

import io
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from ...charts.still import png
from .blocks import Block, Bullets, Figure, Heading, Paragraph, Report, Table, printable, spans

_WIDTH = Mm(170)  # of the text: A4 less its margins, which also fits on Letter
_TALLEST_PICTURE = Mm(110)
_WHOLE_PAGE = Mm(210)
_LONGEST_PROPERTY = 255
_MOST_LINES_KEPT_TOGETHER = 25
_INK, _BLUE, _GREY = "1C2430", "0B5587", "444E5A"

# Each style's size, the space before it and the space after it, all in points, and its colour.
_STYLES = {
    "Normal": (10.5, 0, 5, _INK),
    "Title": (19, 0, 4, _INK),
    "Heading 1": (13, 10, 3, _BLUE),
    "Heading 2": (11, 8, 2, _BLUE),
    "Caption": (9, 4, 4, _INK),
    "Answer": (13.5, 4, 5, _INK),
    "Warning": (10.5, 0, 5, _INK),
    "Note": (9, 3, 4, _GREY),
    "Reference": (9, 0, 1, _GREY),
    "Cell": (9, 1, 1, _INK),
}
_WARNING_BAR = f'<w:pBdr {nsdecls("w")}><w:left w:val="single" w:sz="24" w:space="6" w:color="E69F00"/></w:pBdr>'


def _blank(title: str) -> Document:
    """Return an empty document, with its paper, its properties and its styles."""
    document = docx.Document()
    paper = document.sections[0]
    paper.page_width, paper.page_height = Mm(210), Mm(297)
    paper.left_margin = paper.right_margin = Mm(20)
    paper.top_margin = paper.bottom_margin = Mm(18)
    properties = document.core_properties
    properties.title = title[:_LONGEST_PROPERTY]
    properties.author = properties.comments = ""
    properties.last_modified_by = "Foldwise"
    properties.created = properties.modified = datetime.now(UTC)
    styles = document.styles
    for name in ("Answer", "Warning", "Note", "Reference", "Cell"):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    styles["Warning"].element.get_or_add_pPr().append(parse_xml(_WARNING_BAR))
    for name, (size, before, after, colour) in _STYLES.items():
        font, layout = styles[name].font, styles[name].paragraph_format
        font.name, font.size, font.color.rgb = "Calibri", Pt(size), RGBColor.from_string(colour)
        layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1
    hanging = styles["Reference"].paragraph_format
    hanging.left_indent, hanging.first_line_indent = Mm(6), Mm(-6)
    return document


def _write(paragraph: WordParagraph, markdown: str) -> None:
    for span in spans(markdown):
        run = paragraph.add_run(span.text)
        run.bold, run.italic = span.bold or None, span.italic or None  # None leaves it to the style
        if span.code:
            run.font.name = "Consolas"


def _add_table(document: Document, table: Table) -> None:
    document.add_paragraph(table.title, "Caption").paragraph_format.keep_with_next = True
    lines = table.lines
    widths = [Emu(round(share * _WIDTH)) for share in table.shares]
    grid = document.add_table(0, len(widths), "Light Shading")
    grid.autofit = False
    for column, width in zip(grid.columns, widths):
        column.width = width
    style = document.styles["Cell"].style_id
    for number, line in enumerate(lines, 1):
        for cell, text in zip(grid.add_row().cells, line):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(text)
            # By its id, since a look-up by name for each cell would take most of the time.
            paragraph.paragraph_format.element.style = style
            paragraph.paragraph_format.keep_with_next = number < len(lines) <= _MOST_LINES_KEPT_TOGETHER
    # python-docx has no words for these two: a header that repeats on each page, and no stripes or bold column.
    (element,) = document.element.body.xpath("./w:tbl[last()]")
    element.tr_lst[0].get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    for name, value in {"val": "0620", "firstColumn": "0", "noHBand": "1"}.items():
        element.xpath("./w:tblPr/w:tblLook")[0].set(qn(f"w:{name}"), value)


def _add_figure(document: Document, figure: Figure) -> None:
    paragraph = document.add_paragraph()
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    paragraph.paragraph_format.keep_with_next = True
    run = paragraph.add_run()
    picture = run.add_picture(io.BytesIO(png(figure.chart)), width=_WIDTH)
    tallest = _WHOLE_PAGE if figure.may_fill_a_page else _TALLEST_PICTURE
    if picture.height > tallest:
        picture.width, picture.height = Emu(_WIDTH * tallest // picture.height), tallest
    run.element.xpath(".//wp:docPr")[0].set("descr", figure.alt_text)
    document.add_paragraph(figure.title, "Caption")


def _add(document: Document, block: Block) -> None:
    match block:
        case Heading():
            heading = document.add_heading(printable(block.text), block.level)
            heading.paragraph_format.page_break_before = block.on_new_page
        case Paragraph():
            _write(document.add_paragraph(style=None if block.style == "body" else block.style.title()), block.text)
        case Bullets():
            for item in block.items:
                _write(document.add_paragraph(style="List Bullet"), item)
        case Table():
            _add_table(document, block)
        case Figure():
            _add_figure(document, block)


def word_of(report: Report) -> bytes:
    """Return the report as the content of a .docx file."""
    document = _blank(report.title)
    document.add_heading(report.title, 0)
    for block in report.blocks:
        _add(document, block)
    document.save(file := io.BytesIO())
    return file.getvalue()
