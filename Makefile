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

bench: install-dev
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.own
	$(BIN)/python -m benchmarks.scorecard
	$(BIN)/python -m benchmarks.forecast
	$(BIN)/python -m benchmarks.time_left --longest 25
	$(BIN)/python -m benchmarks.large
	$(BIN)/python -m benchmarks.reading
	$(BIN)/python -m benchmarks.lessons
	$(BIN)/python -m benchmarks.cliffs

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
