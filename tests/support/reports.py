"""Read a report without the cost of drawing its pictures."""

import html
import re
from dataclasses import replace

from core.reporting.documents.blocks import Figure
from core.reporting.documents.html_file import html_of
from core.reporting.documents.report import Contents, report_of


def without_figures(report):
    return replace(report, blocks=[block for block in report.blocks if not isinstance(block, Figure)])


def words_of(report):
    body = html_of(without_figures(report)).partition("<body>")[2]
    return html.unescape(re.sub("<[^>]+>", "", re.sub("</t[dh]>|<br>|</li>|</caption>", "\n", body)))


def report_words(results, page, **contents):
    return words_of(report_of(results, results.subjects[page], Contents(**contents)))
