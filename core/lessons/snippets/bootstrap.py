import numpy as np
from sklearn.datasets import load_wine
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import resample

X, y = load_wine(return_X_y=True)
rows = np.arange(len(y))
naive, out_of_bag = [], []
for seed in range(200):
    drawn = resample(rows, random_state=seed)  # with replacement
    left = np.setdiff1d(rows, drawn)
    tree = DecisionTreeClassifier(random_state=0).fit(X[drawn], y[drawn])
    naive.append(tree.score(X[drawn], y[drawn]))
    out_of_bag.append(tree.score(X[left], y[left]))
print(f"naive {np.mean(naive):.1%}, out of bag {np.mean(out_of_bag):.1%}")
