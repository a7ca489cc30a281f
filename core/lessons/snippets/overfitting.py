from sklearn.datasets import make_moons
from sklearn.model_selection import validation_curve
from sklearn.tree import DecisionTreeClassifier

X, y = make_moons(300, noise=0.35, random_state=0)
depths = range(1, 13)
tree = DecisionTreeClassifier(random_state=0)
train, test = validation_curve(tree, X, y, param_name="max_depth", param_range=depths, cv=10)

# Training accuracy only rises. Test accuracy rises, and then falls.
for depth, seen, unseen in zip(depths, train.mean(axis=1), test.mean(axis=1)):
    print(f"depth {depth}: training {seen:.1%}, test {unseen:.1%}")
