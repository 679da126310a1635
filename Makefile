PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install test lint

run: install
	@exec $(BIN)/sorter run

install: .venv/installed

test: .venv/dev-installed
	$(BIN)/pytest -n auto --maxprocesses 4

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv; this takes a minute."
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
