# make run PHOTOS=~/Pictures    ingest a folder, keep up with it, and serve the app
# make test                     run the tests
# make lint                     ruff, mypy and import-linter

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export PHOTOS

.PHONY: run test lint

run: $(VENV)/.installed
	@test -n "$$PHOTOS" || { echo 'Say where the photos are: make run PHOTOS=~/Pictures'; exit 2; }
	$(BIN)/ingest --watch --serve -- "$$PHOTOS"

# The tests start hundreds of processes. Where Python may not write bytecode, each would compile the source anew.
test: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q triptych ingest webapp kg captioner ontology
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Triptych needs Python 3.11 or newer: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable '.[test,lint,ray]'
	@touch $@ $(VENV)/.installed
