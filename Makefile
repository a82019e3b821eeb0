# Needs only Python 3.11 to 3.13 and make. Pick an interpreter with: make demo PYTHON=python3.13
PYTHON ?= python3
BIN := .venv/bin
# The install compiles nothing, so without bytecode every worker would compile Django again.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest
# Tests go to workers one at a time, in order. Only those of one xdist_group stay together.
SPREAD := --dist=loadgroup --no-loadscope-reorder
WITH_POSTGRES := $(BIN)/python -m tests.support.with_postgres env

.PHONY: demo run test test-quick test-postgres test-release lint bench drill

demo: .venv/installed
	$(BIN)/cobaltshop demo $(ARGS)

run: .venv/installed
	$(BIN)/cobaltshop serve $(ARGS)

# Four workers even on two cores, because the tests of real servers spend minutes waiting.
test: .venv/installed-dev
	$(PYTEST) --numprocesses=4 $(SPREAD) $(ARGS)

test-quick: .venv/installed-dev
	$(PYTEST) --numprocesses=auto --maxprocesses=4 --dist=worksteal -m "not slow" $(ARGS)

test-postgres: .venv/installed-dev
	$(WITH_POSTGRES) $(PYTEST) --numprocesses=auto --maxprocesses=4 $(SPREAD) -m postgres $(ARGS)

test-release: export CI = true
test-release: export TRUTH_EXAMPLES ?= 200
test-release: .venv/installed-dev
	$(PYTEST) --numprocesses=4 $(SPREAD) $(ARGS)
	$(WITH_POSTGRES) $(PYTEST) --numprocesses=4 $(SPREAD) $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djlint --check --quiet templates
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings=tests.settings

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.pages $(ARGS)

drill: .venv/installed-dev
	$(BIN)/python -m benchmarks.drill $(ARGS)

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	touch $@
