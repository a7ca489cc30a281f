PYTHON ?= python3
BIN := .venv/bin
# Installing compiles nothing, so the modules in use must be cached on their first import.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test bench coverage-study load

run: .venv/requirements.installed
	$(BIN)/streamlit run app.py $(FLAGS)

test: .venv/requirements-dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist worksteal

bench: .venv/requirements-dev.installed
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.large
	$(BIN)/python -m benchmarks.reading
	$(BIN)/python -m benchmarks.lessons

coverage-study: .venv/requirements-dev.installed
	$(BIN)/python -m benchmarks.coverage

load: .venv/requirements-dev.installed
	$(BIN)/python -m benchmarks.load --visitors 100 150 200

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/%.installed: %.txt requirements.txt | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --no-compile -r $<
	touch $@
