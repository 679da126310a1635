PYTHON ?= python3
BIN := .venv/bin
IMPORT_LINTER := .venv/import-linter/bin/lint-imports

.PHONY: run install test lint

run: install
	@exec $(BIN)/sorter run

install: .venv/installed

test: .venv/dev-installed
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

lint: .venv/dev-installed $(IMPORT_LINTER)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(IMPORT_LINTER) --no-logo

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv; this takes a minute."
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed

# Kept apart: it brings rich, which structlog would then load at each start of sorter.
$(IMPORT_LINTER): | $(BIN)/pip
	$(PYTHON) -m venv --without-pip .venv/import-linter
	$(BIN)/pip --python .venv/import-linter install --quiet import-linter
