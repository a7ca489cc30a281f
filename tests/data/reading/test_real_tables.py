"""The real course and UCI files, against their manifest."""

import json

from core.data.dataset import Dataset, Source
from core.data.problem import build_problem
from core.data.reading.read import read_table
from core.data.spec import Spec

# Benzene was derived from the sensor PT08.S2, so ranking by one ranks by the other.
LEAKS = {"day.csv": "casual", "AirQualityUCI.csv": "PT08.S2(NMHC)"}
WARNINGS = {
    "winequality-red.csv": ("duplicates", "240 rows"),
    "hypothyroid.arff": ("small-class", "(2 rows)"),
    "parkinsons.data": ("possible-group", "about 6 rows"),
    "Default.xlsx": ("imbalance", "96.7%"),
    "day.csv": ("leak", "`casual`, `registered`"),
}


def test_every_file_reads_as_its_manifest_says(real_files):
    for entry in json.loads((real_files / "manifest.json").read_text()):
        name, table = entry["name"], read_table(real_files / entry["name"])
        frame, target = table.frame, entry["target"]
        problem = build_problem(frame, Spec(target if isinstance(target, str) else frame.columns[target]))
        found = {
            "rows": len(frame),
            "columns": frame.shape[1],
            "has_header": frame.columns[1] != "column_1",
            "task": problem.task,
            "n_classes": len(problem.classes) or None,
            "missing_cells": frame.isna().sum().sum(),
            "numeric_columns": list(table.kinds.values()).count("numeric"),
        }
        assert found == {key: entry[key] for key in found}, name
        notices = Dataset(Source(table), problem).notices
        assert [n.column for n in notices if n.code == "leak"] == ([LEAKS[name]] if name in LEAKS else []), name
        assert name != "titanic_train.csv" or len(notices) <= 2
        if name in WARNINGS:
            code, words = WARNINGS[name]
            assert any(n.code == code and words in n.message for n in notices), name
