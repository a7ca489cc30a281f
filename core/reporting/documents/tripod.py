"""Say which section of a report answers each item of TRIPOD+AI, the guideline for papers on prediction models.

A section names its items in `Heading.answers`, so the list follows what a report really holds. The numbers are the
guideline's, and the words are ours.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from ..wording.citations import Bibliography
from .blocks import Block, Heading, Paragraph, Table


class Item(NamedTuple):
    """An item has a topic, and may have a part that only the author knows even where a section answers it."""

    topic: str
    authors_part: str = ""


ITEMS = {
    "1": Item("Title"),
    "2": Item("Abstract"),
    "3a": Item("The clinical need, and earlier models"),
    "3b": Item("Whom the model is for, and who uses it"),
    "3c": Item("Known inequalities in health"),
    "4": Item("Aims"),
    "5a": Item("Where the data came from"),
    "5b": Item("When the data were collected"),
    "6a": Item("Setting and centres"),
    "6b": Item("Who was eligible"),
    "6c": Item("Treatments"),
    "7": Item("Cleaning and checks of the data", "what was done before this file"),
    "8a": Item("What the outcome means, and its timing"),
    "8b": Item("Who judged the outcome"),
    "8c": Item("Blinding of the outcome"),
    "9a": Item("Which predictors were offered", "why these"),
    "9b": Item("How each predictor was measured"),
    "9c": Item("Who judged the predictors"),
    "10": Item("Whether there were rows enough", "how the size came about"),
    "11": Item("Gaps, and what was done about them", "why values are missing"),
    "12a": Item("How the rows were split"),
    "12b": Item("Scaling and coding of predictors"),
    "12c": Item("Model, tuning and internal validation", "why this model"),
    "12d": Item("How sites were compared"),
    "12e": Item("Metrics and charts", "why these"),
    "12f": Item("How the model was updated, if it was"),
    "12g": Item("How a validated model's predictions were made"),
    "13": Item("Handling of unequal classes"),
    "14": Item("Steps taken for fairness"),
    "15": Item("What the model returns, and its threshold", "why that threshold"),
    "16": Item("How the validation data differ in origin"),
    "17": Item("Ethics approval and consent"),
    "18a": Item("Funding"),
    "18b": Item("Competing interests"),
    "18c": Item("Protocol"),
    "18d": Item("Registration"),
    "18e": Item("Access to the data"),
    "18f": Item("Access to the code"),
    "19": Item("Part taken by patients and the public"),
    "20a": Item("Rows excluded, and counts of the outcome", "exclusions before this file; follow-up"),
    "20b": Item("The rows described", "dates, and whatever is no feature"),
    "20c": Item("Validation rows beside development rows"),
    "21": Item("Rows and events in each analysis"),
    "22": Item("The model in full, for others to use", "terms of reuse"),
    "23a": Item("Performance, with intervals", "which subgroups matter"),
    "23b": Item("Performance from site to site"),
    "24": Item("Results of updating, if any"),
    "25": Item("What the results mean"),
    "26": Item("Limitations"),
    "27a": Item("Poor or absent inputs in practice"),
    "27b": Item("What users must do and know"),
    "27c": Item("Further research"),
}


def checklist(blocks: Sequence[Block], papers: Bibliography) -> Iterator[Block]:
    """Yield every item, with the sections among these blocks that answer it and what is left to the author."""
    sections: dict[str, list[str]] = {number: [] for number in ITEMS}
    for heading in (block for block in blocks if isinstance(block, Heading)):
        for number in heading.answers:
            sections[number].append(heading.text)
    rows = [
        [number, item.topic, "; ".join(sections[number]), item.authors_part if sections[number] else "all of it"]
        for number, item in ITEMS.items()
    ]
    yield Heading("TRIPOD+AI checklist")
    yield Paragraph(
        f"Medical journals ask that a paper on a prediction model follow TRIPOD+AI{papers.cite('tripod')}. This report "
        f"has material for {sum(map(bool, sections.values()))} of its {len(ITEMS)} items and sub-items. The topics are "
        "our own short words, so fill in the official checklist. Some items may not apply to your study."
    )
    columns = ["Item", "Topic", "Section of this report", "Left to the author"]
    yield Table("The items of TRIPOD+AI, and where each is answered", pd.DataFrame(rows, columns=columns))
