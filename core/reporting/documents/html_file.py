"""Writes a report as one HTML file, which has no script and needs no network."""

from base64 import b64encode
from html import escape
from importlib.resources import files

from ...charts.still import png
from .blocks import Block, Bullets, Figure, Heading, Paragraph, Report, Table, printable, spans

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="Foldwise report">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<h1>{title}</h1>
{body}
</body>
</html>
"""


def _text(markdown: str) -> str:
    pieces = []
    for span in spans(markdown):
        piece = escape(span.text, quote=False).replace("\n", "<br>")
        for tag, is_on in {"code": span.code, "em": span.italic, "strong": span.bold}.items():
            if is_on:
                piece = f"<{tag}>{piece}</{tag}>"
        pieces.append(piece)
    return "".join(pieces)


def _table(table: Table) -> str:
    header, *body = table.lines
    columns = "".join(f'<col style="width: {share:.1%}">' for share in table.shares)
    head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in header)
    rows = "\n".join("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in line) + "</tr>" for line in body)
    return (
        f'<div class="scrolls"><table><caption>{escape(table.title)}</caption><colgroup>{columns}</colgroup>\n'
        f"<thead><tr>{head}</tr></thead>\n<tbody>{rows}</tbody></table></div>"
    )


def _block(block: Block) -> str:
    match block:
        case Heading():
            tag = f"h{block.level + 1}"
            kind = ' class="new-page"' if block.on_new_page else ""
            return f"<{tag}{kind}>{escape(printable(block.text))}</{tag}>"
        case Paragraph():
            return f'<p class="{block.style}">{_text(block.text)}</p>'
        case Bullets():
            return "<ul>" + "".join(f"<li>{_text(item)}</li>" for item in block.items) + "</ul>"
        case Table():
            return _table(block)
        case Figure():
            source = f"data:image/png;base64,{b64encode(png(block.chart)).decode()}"
            picture = f'<img alt="{escape(block.alt_text)}" src="{source}">'
            return f"<figure>{picture}<figcaption>{escape(block.title)}</figcaption></figure>"


def html_of(report: Report) -> str:
    """Return the report as a web page, which prints on A4 or Letter."""
    style = files(str(__package__)).joinpath("templates", "report.css").read_text("utf-8")
    body = "\n".join(map(_block, report.blocks))
    return _PAGE.format(title=escape(report.title), style=style, body=body)
