"""Tables on which nothing predicts a new row's outcome, each with one fault that hides that."""

import numpy as np
import pandas as pd


def noise(rows=240, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 4)).round(3)).add_prefix("x")
    return frame.assign(y=random.choice(["yes", "no"], rows))


def signal(rows=240, seed=0):
    frame = noise(rows, seed)
    return frame.assign(y=np.where(frame.x0 + 0.5 * np.random.default_rng(9).normal(size=rows) > 0, "yes", "no"))


def visits(name="patient", patients=48, each=5):
    frame = noise(patients).assign(**{name: [f"P{number}" for number in range(patients)]})
    frame = frame.loc[frame.index.repeat(each)].reset_index(drop=True)
    frame.iloc[:, :4] += np.random.default_rng(1).normal(0, 0.02, (len(frame), 4)).round(3)
    return frame


def pasted():
    return pd.concat([noise(80)] * 3, ignore_index=True)


def refunded(frame=None):
    frame = noise() if frame is None else frame
    return frame.assign(refund=np.where(frame.y == "yes", 1.0, 0.0))


def drifting():
    walks = pd.DataFrame(np.random.default_rng(2).normal(size=(240, 4)).cumsum(axis=0).round(2), columns=[*"abcy"])
    return walks.assign(day=pd.date_range("2021-01-01", periods=240))


def followed_up():
    random = np.random.default_rng(7)
    event, censored = random.exponential(900, 240), random.uniform(900, 1500, 240)
    return noise().assign(fu_days=np.minimum(event, censored).round(), y=(event < censored).astype(int))
