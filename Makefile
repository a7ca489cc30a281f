PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest -n 2 --dist worksteal
# No code is for Linux alone, so macOS stands for both.
PLATFORMS := win32 darwin
# Installing compiles nothing, so the modules in use must be cached on their first import.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install-dev test test-without-browser test-oldest lint bench coverage-study load

run: $(BIN)/foldwise
	$(BIN)/foldwise $(FLAGS)

install-dev: $(VENV)/requirements-dev.installed

test: lint $(PLATFORMS:%=types-%)
	$(PYTEST)

test-without-browser: install-dev
	$(PYTEST) --ignore tests/browser

test-oldest: install-dev
	$(PYTEST) --ignore tests/browser -m "not once"

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports

types-%: install-dev
	$(BIN)/mypy --platform $* --cache-dir .mypy_cache/$*

# A missed target fails the run, but only once every benchmark has had its turn.
bench: install-dev
	missed=0; for each in speed own scorecard forecast "time_left --longest 25" large reading lessons cliffs; do \
		$(BIN)/python -m benchmarks.$$each || missed=1; \
	done; exit $$missed

coverage-study: install-dev
	$(BIN)/python -m benchmarks.coverage --out docs/coverage.csv

load: install-dev
	$(BIN)/python -m benchmarks.load --visitors 1000 2000

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

# The command runs this folder's code, so it follows every edit and every pull.
$(BIN)/foldwise: pyproject.toml $(VENV)/requirements.installed
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

$(VENV)/%.installed: %.txt requirements.txt | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --no-compile -r $<
	touch $@
