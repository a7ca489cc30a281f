import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

X = np.random.default_rng(0).normal(size=(60, 1000))  # pure noise
y = np.arange(60) % 2

# Wrong: the selection sees every label. Right: a pipeline selects inside each fold.
leaky = cross_val_score(LogisticRegression(), SelectKBest(k=20).fit_transform(X, y), y).mean()
honest = cross_val_score(make_pipeline(SelectKBest(k=20), LogisticRegression()), X, y).mean()
print(f"selected first {leaky:.0%}, selected inside {honest:.0%}")
