PYTHON ?= python3
BIN := .venv/bin
BASE_BIN := .venv-base/bin
PIP := -m pip --quiet --disable-pip-version-check
INSTALL := $(PIP) install --constraint constraints.txt

.PHONY: bench demo judge lint test wheel

demo: .venv/installed
	rm -rf build/demo
	$(BIN)/brinell demo -o build/demo

test: lint .venv-base/installed wheel
	$(BASE_BIN)/python $(INSTALL) --force-reinstall --no-deps dist/brinell-*.whl
	BRINELL_BASE_PYTHON=$(CURDIR)/$(BASE_BIN)/python $(BIN)/pytest --numprocesses 2

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Compiled first, as any install is.
bench: .venv/bench-installed
	$(BIN)/python -m compileall -q src
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/eemd.py
	$(BIN)/python benchmarks/front_end.py

# Retrains the shipped judge. It resumes; delete build/judge after a change to its inputs.
judge: .venv/installed
	$(BIN)/python -m brinell.experiments.judge build/judge
	$(BIN)/python benchmarks/hostile_verdicts.py

wheel: .venv-base/installed
	rm -f dist/brinell-*.whl
	$(BASE_BIN)/python $(PIP) wheel --no-deps --wheel-dir dist .

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --editable '.[train,baselines,cluster,datasets,formats,monitor,dev]'
	touch $@

.venv/bench-installed: .venv/installed
	$(BIN)/python $(INSTALL) --editable '.[bench]'
	touch $@

# The base install, in which the tests try the wheel.
.venv-base/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-base
	$(BASE_BIN)/python $(INSTALL) .
	touch $@
