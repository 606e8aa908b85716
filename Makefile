# `make demo` and `make test` set up all that they need, inside this folder.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/bin/uv)
BIN := .venv/bin

.PHONY: demo test docs lock

demo: .venv/.installed
	$(BIN)/gleanery demo

test: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto $(PYTEST_OPTIONS)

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
