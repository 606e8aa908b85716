# `make demo` and `make test` set up all that they need, inside this folder.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/bin/uv)
BIN := .venv/bin

# These tests between them call every library that a default install has.
LOWEST_TESTS := tests/cli tests/releases tests/imports tests/extract tests/fetch tests/topic/test_ontology.py \
	tests/search/test_languages.py tests/web/test_api.py tests/web/test_server.py tests/web/test_monitor.py
MAX_INSTALL_MB := 250

.PHONY: demo test test-lowest test-size docs lock

demo: .venv/.installed
	$(BIN)/gleanery demo

test: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto $(PYTEST_OPTIONS)

test-lowest: | $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) .tools/lowest
	$(UV) pip install --quiet --python .tools/lowest --resolution lowest-direct -e ".[parquet]"
	$(UV) pip install --quiet --python .tools/lowest --group dev
	.tools/lowest/bin/pytest -n auto $(PYTEST_OPTIONS) $(LOWEST_TESTS)

test-size: | $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) .tools/default
	$(UV) pip install --quiet --python .tools/default --constraints requirements.lock .
	size=$$(du -sm .tools/default | cut -f1); echo "The default install is $$size MB."; [ $$size -lt $(MAX_INSTALL_MB) ]

docs: .venv/.installed
	$(BIN)/python -m docs.reference

lock: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --all-extras --group dev --no-header --no-annotate \
		pyproject.toml -o requirements.lock

.venv/.installed: pyproject.toml requirements.lock | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv
	$(UV) pip install --quiet --python .venv --compile-bytecode -r requirements.lock -e .
	$(BIN)/python -m compileall -q src
	touch $@

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
