IS_NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
PYTHON ?= $(shell for p in python3 python3.11 python; do $$p $(IS_NEW_ENOUGH) && echo $$p && break; done)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint bench reference clean

demo: $(VENV)/.installed
	$(BIN)/scriptdbg demo

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n 2

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(VENV)/.installed
	$(BIN)/python benchmarks/debugger_speed.py
	$(BIN)/python benchmarks/vm_speed.py

reference: $(VENV)/.installed
	$(BIN)/python -m tools.reference

clean:
	rm -rf $(VENV)

$(BIN)/pip:
	$(or $(PYTHON),$(error Python 3.11 or later is needed; name one with PYTHON=...)) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed
