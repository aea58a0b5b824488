PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark

run: .venv/.app
	$(BIN)/demn serve --open

test: .venv/.dev
	$(BIN)/python -m tests.get_browser
	$(BIN)/pytest

lint: .venv/.dev node_modules/.package-lock.json
	npm run lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

benchmark: .venv/.dev
	$(BIN)/python -m tests.get_browser
	$(BIN)/demn fetch --all
	$(BIN)/python -m benchmark $(PARTS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install -r requirements.txt -e .
	touch $@

.venv/.dev: requirements-dev.txt .venv/.app
	$(BIN)/pip install -r requirements-dev.txt
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
