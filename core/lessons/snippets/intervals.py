from scipy.stats import binomtest
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
right = GaussianNB().fit(X_train, y_train).predict(X_test) == y_test

# Each test row is a coin flip.
low, high = binomtest(right.sum(), len(right)).proportion_ci(0.95, method="wilson")
print(f"accuracy {right.mean():.1%}, 95% interval {low:.1%} to {high:.1%}")
