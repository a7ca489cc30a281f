from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, recall_score, roc_auc_score
from sklearn.model_selection import cross_val_predict

X, y = make_classification(2000, weights=[0.95], random_state=0)  # about 5% are ill
chances = cross_val_predict(LogisticRegression(), X, y, method="predict_proba")[:, 1]
print(f"ROC area {roc_auc_score(y, chances):.2f}")

recall = {}
for threshold in (0.5, 0.1):  # no refit
    recall[threshold] = recall_score(y, chances >= threshold)
    print(f"from {threshold} on, recall is {recall[threshold]:.0%}", confusion_matrix(y, chances >= threshold))
