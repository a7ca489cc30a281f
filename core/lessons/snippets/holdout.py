from sklearn.datasets import load_wine
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score
from sklearn.tree import DecisionTreeClassifier

X, y = load_wine(return_X_y=True)
splits = StratifiedShuffleSplit(n_splits=200, test_size=0.3, random_state=0)
scores = cross_val_score(DecisionTreeClassifier(random_state=0), X, y, cv=splits)

# Same rows, same model. A single holdout is one draw from this range.
print(f"from {scores.min():.1%} to {scores.max():.1%}")
