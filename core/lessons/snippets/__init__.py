"""These files hold the scikit-learn code that ends each lesson. It is shown as text, and only the tests run it."""
