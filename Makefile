PYTHON ?= python3
BIN := .venv/bin
BASE_BIN := .venv-base/bin
INSTALL := -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint

demo: .venv/installed
	rm -rf build/demo
	$(BIN)/brinell demo -o build/demo

test: lint .venv-base/installed
	BRINELL_BASE_PYTHON=$(CURDIR)/$(BASE_BIN)/python $(BIN)/pytest --numprocesses 2

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --editable '.[train,baselines,cluster,datasets,formats,monitor,dev]'
	touch $@

# The base install, in which the tests show that diagnosis needs no PyTorch.
.venv-base/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-base
	$(BASE_BIN)/python $(INSTALL) --editable .
	touch $@
