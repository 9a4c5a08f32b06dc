IS_NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
PYTHON ?= $(shell for p in python3 python3.11 python; do $$p $(IS_NEW_ENOUGH) && echo $$p && break; done)
VENV ?= .venv
BIN := $(VENV)/bin

CONDA ?= micromamba
OTHERS := .pythons
CONDA_PACKAGE_3.14t := python-freethreading=3.14
TOOLS := .tools

EXTENSION := editor_client/vscode
NODE_TESTS := tests/dap/node
PAGE := editor_client/scriptdbg_editor/web/page
PAGE_CHECK := tools/page_check
PRETTIER := $(PAGE_CHECK)/node_modules/.bin/prettier --log-level warn --print-width 100 $(PAGE)
HAS_NPM := $(shell command -v npm)

.PHONY: demo test test-slow lint format bench stress fuzz soak stdlib reference screenshot vsix vscode-check clean
.SECONDARY:

demo: $(VENV)/.installed
	$(BIN)/scriptdbg demo

test: $(VENV)/.installed-test $(if $(HAS_NPM),$(NODE_TESTS)/node_modules/.installed)
	$(BIN)/pytest -q -n 3 -m "not slow"

test-slow: $(VENV)/.installed-test
	$(BIN)/pytest -q -n 3 -m slow

lint: $(VENV)/.installed-lint $(VENV)/.installed-test $(PAGE_CHECK)/node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(PAGE_CHECK)/node_modules/.bin/tsc --project $(PAGE_CHECK)
	$(PRETTIER) --check

format: $(VENV)/.installed-lint $(PAGE_CHECK)/node_modules/.installed
	$(BIN)/ruff format .
	$(PRETTIER) --write

bench: $(VENV)/.installed-test
	$(BIN)/python -m benchmarks

stress: $(VENV)/.installed-test
	$(BIN)/python -m tools.stress

fuzz: $(VENV)/.installed-fuzz
	$(BIN)/python -m tools.fuzz

soak: $(VENV)/.installed-test $(if $(HAS_NPM),$(NODE_TESTS)/node_modules/.installed)
	$(BIN)/python -m tools.soak

stdlib: $(VENV)/.installed
	$(BIN)/python -m tools.stdlib_check

# test-on-3.13, bench-on-3.14t and so on.
test-on-%: $(OTHERS)/%/bin/python
	$(MAKE) test test-slow PYTHON=$< VENV=$(OTHERS)/venv-$*

bench-on-%: $(OTHERS)/%/bin/python
	$(MAKE) bench PYTHON=$< VENV=$(OTHERS)/venv-$*

stress-on-%: $(OTHERS)/%/bin/python
	$(MAKE) stress PYTHON=$< VENV=$(OTHERS)/venv-$*

reference: $(VENV)/.installed
	$(BIN)/python -m tools.reference
	$(BIN)/python -m tools.surface

screenshot: $(VENV)/.installed-test
	$(BIN)/python -m tools.screenshot docs/editor.png docs/live.png docs/graph.png

vsix: $(EXTENSION)/node_modules/.installed
	mkdir -p dist
	cd $(EXTENSION) && node_modules/.bin/vsce package --out "$(CURDIR)/dist/scriptdbg.vsix" \
		--no-dependencies --allow-missing-repository --skip-license

vscode-check: vsix $(VENV)/.installed-test $(TOOLS)/code-server/bin/code-server
	$(BIN)/python -m tools.vscode_check --code-server $(TOOLS)/code-server/bin/code-server \
		--vsix dist/scriptdbg.vsix --screenshots dist/screenshots

clean:
	rm -rf $(VENV) $(OTHERS) $(TOOLS) dist $(addsuffix /node_modules,$(EXTENSION) $(NODE_TESTS) $(PAGE_CHECK))

# $(call from_conda,FOLDER,PACKAGE)
define from_conda
@command -v $(CONDA) >/dev/null || { echo "This needs micromamba, or CONDA=conda" >&2; exit 1; }
$(CONDA) create --quiet --yes --prefix $(abspath $1) --channel conda-forge $2
endef

$(OTHERS)/%/bin/python:
	$(call from_conda,$(OTHERS)/$*,$(or $(CONDA_PACKAGE_$*),python=$*))

$(TOOLS)/code-server/bin/code-server:
	$(call from_conda,$(TOOLS)/code-server,code-server=4.114)

$(TOOLS)/node/bin/npm:
	$(call from_conda,$(TOOLS)/node,nodejs=22)

%/node_modules/.installed: %/package.json %/package-lock.json
	$(if $(HAS_NPM),,$(error Node.js 20 or later is needed, with npm))
	cd $* && npm ci --ignore-scripts --omit=optional --no-audit --no-fund --loglevel=error
	touch $@

$(BIN)/pip:
	$(or $(PYTHON),$(error Python 3.11 or later is needed; name one with PYTHON=...)) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@ $(VENV)/.installed
