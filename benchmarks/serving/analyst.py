"""A visitor with a table of their own, marked so that it can be recognised wherever it turns up."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from core import evaluate
from core.data.reading.read import read_bytes
from core.data.table import ReadOptions
from core.experiments.evaluate.summary import estimate_table
from core.inference.methods import METHODS, RECOMMENDED
from core.learning.models import MODELS

from .server import Server
from .visitor import Visitor

MARKER = "zqmarker"
MODEL, COMPARED = "tree", ("kfold", "bootstrap-oob")
FILE_NAME = "table.csv"  # the same for all, as are the shape and the target, so only the contents tell them apart


class Analyst(Visitor):
    """`number` decides the table's values and its marker."""

    def __init__(self, server: Server, number: int, rows: int) -> None:
        super().__init__(server, record=True)
        self.marker, random = f"{MARKER}{number:03}", np.random.default_rng(number)
        frame = pd.DataFrame(random.normal(size=(rows, 5)).round(4), columns=[*"abcd", self.marker])
        frame["kind"] = random.choice([f"{self.marker} red", f"{self.marker} blue"], rows)
        frame["target"] = (100 * frame.a * frame.b + random.normal(0, 20 + 10 * number, rows)).round(2)
        self.file = frame.to_csv(index=False).encode()

    def arrive(self, midway: Callable[[], object] = lambda: None) -> None:
        """Open the Data page and upload the table."""
        self.open()
        self.upload(FILE_NAME, self.file, midway)

    def prepare_evaluation(self) -> None:
        """Arrive, and set up the Compare page short of pressing Run."""
        self.arrive()
        self.go("compare")
        self.set("Model", MODELS[MODEL].label)
        self.set("Methods", [METHODS[name].label for name in COMPARED])

    def start_long_search(self) -> None:
        """Start a search that outlasts any scenario."""
        self.go("search")
        self.set("Model", MODELS["forest"].label)
        self.set("Trials", 1000)
        self.set("Run search")

    def finish(self) -> None:
        """Wait until no job is showing."""
        self.watch(lambda: not self.busy)

    def shown_numbers(self) -> list[list[str]]:
        """Each method's name, score and interval on the Compare page."""
        self.set("All numbers, and what each estimates")
        return [row[:3] for row in self.tables()[-1]]

    def right_numbers(self) -> list[list[str]]:
        """What `shown_numbers` should be, from the library."""
        assessment = evaluate(
            read_bytes(self.file, FILE_NAME, ReadOptions()), "target", MODEL, methods=[RECOMMENDED, *COMPARED]
        )
        return list(estimate_table(assessment).iloc[:, :3].to_numpy().tolist())

    def download_everything(self) -> dict[str, bytes]:
        """Starting from a finished comparison, visit every page and take what it offers."""
        self.set("Show the code")
        files = self.downloads()
        for page in self.main_pages:
            self.go(page)
            files |= self.downloads()
        return files

    def markers_seen(self) -> set[str]:
        """Every visitor's marker that has reached this one."""
        return {found.decode() for found in re.findall(rf"{MARKER}\d{{3}}".encode(), self.received)}
