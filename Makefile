PYTHON ?= python3
BIN := .venv/bin

# PyTorch's usual build for Linux brings gigabytes of CUDA, which only an NVIDIA card can use.
NVIDIA := $(shell command -v nvidia-smi 2>/dev/null)$(wildcard /dev/nvidia0)
ifeq ($(shell uname -s)$(NVIDIA),Linux)
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
endif

.PHONY: run test lint benchmark space

run: .venv/.app
	$(BIN)/demn serve --open

test: .venv/.dev
	$(BIN)/python -m tests.get_browser
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/.dev node_modules/.package-lock.json
	npm run lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

benchmark: .venv/.dev
	$(BIN)/pip install --no-deps -r requirements-benchmark.txt
	$(BIN)/python -m tests.get_browser
	$(BIN)/demn fetch --all
	$(BIN)/python -m benchmark $(PARTS)

# What the image is built from, with a Hugging Face Space's own README and settings.
space:
	rm -rf build/space
	mkdir -p build/space
	tar -cf - --exclude __pycache__ $$(sed -n 's/^!//p' .dockerignore) | tar -xf - -C build/space
	cp space/README.md build/space
	cat Dockerfile space/settings.Dockerfile > build/space/Dockerfile

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' \
		|| { echo 'DEMN needs Python 3.11 to 3.13. Name one, as in: make run PYTHON=python3.13' >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/python
ifneq ($(TORCH_INDEX),)
	$(BIN)/pip install --no-deps "$$(grep ^torch== requirements.txt)" --extra-index-url $(TORCH_INDEX)
endif
	$(BIN)/pip install -r requirements.txt -e .
	touch $@

.venv/.dev: requirements-dev.txt .venv/.app
	$(BIN)/pip install -r requirements-dev.txt
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
