from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

X, y = load_breast_cancer(return_X_y=True)
model = make_pipeline(StandardScaler(), LogisticRegression())
scores = cross_val_score(model, X, y, cv=StratifiedKFold(10, shuffle=True, random_state=0))
print(f"folds from {scores.min():.1%} to {scores.max():.1%}; the estimate is {scores.mean():.1%}")

model.fit(X, y)  # the one to use learns from every row
