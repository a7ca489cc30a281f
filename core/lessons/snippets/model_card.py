import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

rng = np.random.default_rng(0)
child = rng.random(1000) < 0.1
y = rng.integers(2, size=1000)
X = rng.normal(size=(1000, 2)) + 3 * (y[:, None] - 0.5) * np.c_[~child, child]

# One set of held-out predictions, scored for each group.
right = cross_val_predict(LogisticRegression(), X, y) == y
for group, rows in {"everyone": right, "adults": right[~child], "children": right[child]}.items():
    print(f"{group}: {rows.mean():.0%} of {len(rows)}")
