"""Generated tables for the speed and load benchmarks."""

import numpy as np
import pandas as pd

TITANIC_ROWS = 891
HOUSING_ROWS = 20_640


def passengers(rows: int = TITANIC_ROWS, numeric_target: bool = False, seed: int = 0) -> pd.DataFrame:
    """Shaped like the Titanic table: five numeric and two categorical features, gaps in both kinds, and a noisy `y`."""
    random = np.random.default_rng(seed)
    grade, age = random.choice([1, 2, 3], rows, p=[0.24, 0.21, 0.55]), random.gamma(4.2, 7, rows).round()
    frame = pd.DataFrame(
        {
            "grade": grade,
            "age": np.where(random.random(rows) < 0.2, np.nan, age),
            "siblings": random.poisson(0.5, rows),
            "parents": random.poisson(0.4, rows),
            "fare": random.lognormal(4.6 - 0.8 * grade, 0.6).round(2),
            "sex": random.choice(["female", "male"], rows, p=[0.35, 0.65]),
            "port": pd.Series(random.choice(["C", "Q", "S"], rows, p=[0.2, 0.1, 0.7])).mask(random.random(rows) < 0.01),
        }
    )
    signal = 2.6 * (frame.sex == "female") - 1.1 * grade - 0.04 * age - 0.3 * frame.siblings + 2.3
    signal += random.logistic(size=rows)
    return frame.assign(y=signal if numeric_target else (signal > 0).astype(int))


def many_classes(rows: int, classes: int = 10) -> pd.DataFrame:
    """Independent normal features, on which scikit-learn's default solver needs the fewest steps."""
    random = np.random.default_rng(0)
    features = random.normal(size=(rows, 25))
    margins = features[:, :8] @ random.normal(size=(8, classes)) + random.gumbel(size=(rows, classes))
    return pd.DataFrame(features).add_prefix("x").assign(y=margins.argmax(axis=1))


def with_cabins(frame: pd.DataFrame) -> pd.DataFrame:
    """Adds a mostly missing feature with so many levels that each split pools the rare ones."""
    random = np.random.default_rng(1)
    cabins = pd.Series([f"cabin {number}" for number in random.integers(200, size=len(frame))])
    return frame.assign(cabin=cabins.mask(random.random(len(frame)) < 0.77))


def passenger_list(seed: int) -> pd.DataFrame:
    """Return passengers with all 12 columns of the Titanic file, so also with numbers, names, tickets and cabins."""
    frame = passengers(seed=seed)
    random = np.random.default_rng([seed, 1])
    rows = len(frame)

    def words() -> pd.Series:
        return pd.Series(["".join(letters).title() for letters in random.choice(list("aeioulmnrst"), (rows, 7))])

    titles = frame.sex.map({"female": "Mrs.", "male": "Mr."})
    prefixes = pd.Series(random.choice(["", "PC ", "A/5 "], rows, p=[0.74, 0.13, 0.13]))
    tickets = pd.Series(random.choice(prefixes + random.integers(1_000, 400_000, rows).astype(str), rows))
    cabins = pd.Series(random.choice(list("ABCDE"), rows)) + random.integers(1, 60, rows).astype(str)
    return frame.drop(columns="y").assign(
        passenger_id=np.arange(1, rows + 1),
        name=words() + ", " + titles + " " + words(),
        ticket=tickets,
        cabin=cabins.mask(random.random(rows) < 0.77),
        survived=frame.y,
    )


def districts() -> pd.DataFrame:
    """Return a table of the size of California's housing.csv, with the same target and as many features."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(HOUSING_ROWS, 8)).round(3)).add_prefix("x")
    frame["coast"] = random.choice(["bay", "inland", "island", "near", "ocean"], HOUSING_ROWS)
    value = 200_000 + 60_000 * frame.x0 + 30_000 * frame.x1 * frame.x2 + random.normal(0, 60_000, HOUSING_ROWS)
    return frame.assign(median_house_value=value.round(-2))
