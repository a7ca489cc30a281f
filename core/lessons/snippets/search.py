from scipy.stats import loguniform
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.svm import SVC

X, y = load_wine(return_X_y=True)
grid = GridSearchCV(SVC(), {"C": [0.1, 10, 1000], "gamma": [1e-6, 1e-3, 1]})
space = {"C": loguniform(0.1, 1000), "gamma": loguniform(1e-6, 1)}  # both act by ratios
random = RandomizedSearchCV(SVC(), space, n_iter=9, random_state=0)

# Nine trials each.
tried = [len(set(search.fit(X, y).cv_results_["param_gamma"])) for search in (grid, random)]
print(f"values of gamma tried: grid {tried[0]}, random {tried[1]}")
