from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

X, y = load_breast_cancer(return_X_y=True)
folds = {}
for depth in range(1, 9):
    folds[depth] = cross_val_score(DecisionTreeClassifier(max_depth=depth, random_state=0), X, y, cv=10)

# The one-standard-error rule: the simplest tree that the folds cannot tell from the best.
best = max(folds, key=lambda depth: folds[depth].mean())
bar = folds[best].mean() - folds[best].std(ddof=1) / 10**0.5
simplest = min(depth for depth in folds if folds[depth].mean() >= bar)
print(f"best depth {best}, chosen depth {simplest}")
