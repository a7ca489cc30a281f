import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

rng = np.random.default_rng(0)
X = np.linspace(-1, 1, 16)[:, None]
truth = np.sin(3.6 * X[:, 0] + 0.5)
bias, variance = {}, {}
for degree in (1, 4, 10):
    model = make_pipeline(PolynomialFeatures(degree), LinearRegression())
    fits = np.array([model.fit(X, truth + rng.normal(0, 0.45, 16)).predict(X) for _ in range(100)])
    bias[degree] = np.mean((fits.mean(axis=0) - truth) ** 2)  # the average fit's miss, squared
    variance[degree] = fits.var(axis=0).mean()  # the fits' scatter
    print(f"degree {degree}: squared bias {bias[degree]:.3f}, variance {variance[degree]:.3f}")
