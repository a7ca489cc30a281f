"""Upload, run and reopen at a desk, as the pages do."""

import numpy as np
import pandas as pd

from core.workspace import questions
from core.workspace.file.opening import open_workspace
from core.workspace.table_actions import Upload
from tests.support.awkward_workspace import file_of


def wards(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=60).round(2)
    ill = np.where(x + random.normal(size=60) > 0, "yes", "no")
    dose = np.where(np.arange(60) % 10, random.integers(1, 9, 60), -7)
    return pd.DataFrame({"x": x, "dose": dose, "sex": random.choice(["f", "m"], 60), "ill": ill})


WARDS = wards(0)


def upload(desk, frame, name="wards.csv"):
    desk.act(Upload(name, frame.to_csv(index=False).encode()))


def run(desk, ask=questions.evaluation):
    job = desk.start(ask(desk.workspace))
    assert job.wait(120) and not job.error, job.error
    return desk.workspace.history.results[-1]


def reopened(workspace):
    return open_workspace(file_of(workspace))[0]
