PYTHON ?= python3
BIN := .venv/bin
# The PyTorch release that the tests and figures rest on. Users may install any that pyproject.toml allows.
TORCH ?= torch==2.13.0

.PHONY: setup demo test lint weights

setup: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet '$(TORCH)' --editable '.[test]'
	touch $@

demo: setup
	$(BIN)/seasift demo

test: setup
	$(BIN)/pytest $(PYTEST_OPTIONS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/pyright --pythonpath $(BIN)/python
