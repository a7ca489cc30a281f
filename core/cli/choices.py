"""Name the choices that the help lists.

These are copies, because importing the catalogues takes seconds. A test holds each equal to its catalogue.
"""

MODELS = (
    "logistic", "ridge", "linear", "lasso", "polynomial", "sgd", "knn", "naive-bayes", "tree", "forest", "boosting",
    "svm", "mlp", "baseline",
)  # fmt: skip
METRICS = (
    "accuracy", "error", "balanced-accuracy", "precision", "recall", "specificity", "npv", "f1", "mcc", "kappa",
    "roc-auc", "average-precision", "log-loss", "brier", "calibration-slope", "calibration-intercept", "rmse", "mse",
    "mae", "r2", "mape", "rmsle",
)  # fmt: skip
METHODS = (
    "recommended", "resubstitution", "holdout", "repeated-holdout", "kfold", "repeated-kfold", "loocv",
    "bootstrap-naive", "bootstrap-oob", "bootstrap-loo", "bootstrap-loo-single", "bootstrap-632", "bootstrap-632plus",
    "bootstrap-optimism", "corrected-t", "conservative-z", "nested-cv",
)  # fmt: skip
STRATEGIES = ("random", "grid", "coarse-to-fine", "tpe")
SCORINGS = ("kfold", "dev")
CODES = ("possible-group", "duplicates", "possible-time", "leak", "follow-up")
TASKS = ("classification", "regression")
IMPUTERS = ("median", "mean", "most_frequent")
SCALERS = ("standard", "minmax", "none")
ENCODERS = ("auto", "onehot", "onehot-all", "ordinal")
KINDS = ("numeric", "categorical", "date", "text")
SEPARATORS = ("comma", "semicolon", "tab", "pipe", "spaces")
COLLECT_SECONDS = 120.0
