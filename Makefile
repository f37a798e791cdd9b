PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
EXTRAS := train,baselines,cluster,datasets,formats,monitor
BASE_BIN := .venv-base/bin
# uv unpacks PyTorch's gigabytes in a fraction of pip's time.
UV := $(BIN)/uv --quiet
INSTALL := $(UV) pip install --constraint constraints.txt --python

.PHONY: bench demo docs judge lint oldest test wheel

demo: .venv/installed
	rm -rf build/demo
	$(BIN)/brinell demo -o build/demo

docs: .venv/installed
	$(BIN)/zensical build --strict

test: lint docs .venv-base/installed wheel
	$(INSTALL) .venv-base --reinstall --no-deps dist/brinell-*.whl
	BRINELL_BASE_PYTHON=$(CURDIR)/$(BASE_BIN)/python $(BIN)/pytest --numprocesses 2

# The tests, with the lowest version of each library that pyproject.toml allows.
oldest: $(BIN)/uv
	$(PYTHON) -m venv --clear .venv-oldest
	$(UV) pip install --python .venv-oldest --resolution lowest-direct --editable '.[$(EXTRAS)]'
	$(UV) pip install --python .venv-oldest --editable '.[$(EXTRAS),dev]'
	.venv-oldest/bin/pytest --numprocesses 2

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
# With CLUSTER=ADDRESS, a Dask cluster simulates the machines.
judge: .venv/installed
	$(BIN)/python -m brinell.experiments.judge build/judge $(if $(CLUSTER),--cluster $(CLUSTER))
	$(BIN)/python benchmarks/hostile_verdicts.py

wheel: $(BIN)/uv
	rm -f dist/brinell-*.whl
	$(UV) build --wheel --out-dir dist

$(BIN)/uv: .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip --quiet --disable-pip-version-check install uv

.venv/installed: $(BIN)/uv pyproject.toml constraints.txt
	$(INSTALL) .venv --editable '.[$(EXTRAS),dev]'
	touch $@

.venv/bench-installed: .venv/installed
	$(INSTALL) .venv --editable '.[bench]'
	touch $@

# The base install, in which the tests try the wheel.
.venv-base/installed: $(BIN)/uv pyproject.toml constraints.txt
	$(PYTHON) -m venv --clear .venv-base
	$(INSTALL) .venv-base .
	touch $@
