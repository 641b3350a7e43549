PYTHON ?= python3
BIN := .venv/bin

.PHONY: papers chat test test-long lint bench setup

chat: setup
	@$(BIN)/mien chat

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-long: setup
	$(BIN)/pytest -m long

bench: setup
	for name in $(basename $(notdir $(wildcard benchmarks/bench_*.py))); do $(BIN)/python -m benchmarks.$$name || exit; done

# The seq2seq tables and plots of docs/papers.md. It goes on where it was stopped.
papers: setup
	$(BIN)/mien train papers --epochs 3
	$(BIN)/mien eval --suite firdaus --suite asghar --write docs/papers.md

setup: .venv/installed

# uv reads the lock; pip installs, so that the machine's own pip settings (a mirror, a CPU build of torch) apply.
.venv/installed: pyproject.toml uv.lock
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Mien needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv export --quiet --frozen --all-extras --no-hashes --no-emit-project --output-file .venv/locked.txt
	$(BIN)/pip install --constraint .venv/locked.txt --editable '.[train,postgres,ray,dev]'
	touch $@
