IS_NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
PYTHON ?= $(shell for p in python3 python3.11 python; do $$p $(IS_NEW_ENOUGH) && echo $$p && break; done)
VENV ?= .venv
BIN := $(VENV)/bin

CONDA ?= micromamba
OTHERS := .pythons
CONDA_PACKAGE_3.14t := python-freethreading=3.14

.PHONY: demo test lint bench stdlib reference clean
.SECONDARY:

demo: $(VENV)/.installed
	$(BIN)/scriptdbg demo

test: $(VENV)/.installed-test
	$(BIN)/pytest -q -n 2

lint: $(VENV)/.installed-lint $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(VENV)/.installed-test
	$(BIN)/python -m benchmarks.python_speed
	$(BIN)/python benchmarks/debugger_speed.py
	$(BIN)/python benchmarks/vm_speed.py

stdlib: $(VENV)/.installed
	$(BIN)/python -m tools.stdlib_check

# test-on-3.13, bench-on-3.14t and so on.
test-on-%: $(OTHERS)/%/bin/python
	$(MAKE) test PYTHON=$< VENV=$(OTHERS)/venv-$*

bench-on-%: $(OTHERS)/%/bin/python
	$(MAKE) bench PYTHON=$< VENV=$(OTHERS)/venv-$*

reference: $(VENV)/.installed
	$(BIN)/python -m tools.reference

clean:
	rm -rf $(VENV) $(OTHERS)

$(OTHERS)/%/bin/python:
	@command -v $(CONDA) >/dev/null || { echo "This needs micromamba, or CONDA=conda" >&2; exit 1; }
	$(CONDA) create --quiet --yes --prefix $(abspath $(OTHERS)/$*) --channel conda-forge \
		$(or $(CONDA_PACKAGE_$*),python=$*)

$(BIN)/pip:
	$(or $(PYTHON),$(error Python 3.11 or later is needed; name one with PYTHON=...)) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@ $(VENV)/.installed
