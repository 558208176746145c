PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
RUNNABLE := .venv/.runnable

.PHONY: test lint demo bench docs

test: $(READY)
	$(BIN)/pytest -q

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: $(RUNNABLE)
	@$(BIN)/python examples/demo.py

bench: $(READY)
	$(BIN)/python -m tests.benchmarks

docs: $(READY)
	$(BIN)/jev-server rules --markdown > docs/rules.md
	$(BIN)/python protocol/generate.py

$(RUNNABLE): pyproject.toml
	@echo "Installing jev-server into .venv, without the development tools. This happens once."
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $(RUNNABLE) $@

# Suites that install other programs keep their targets beside their tests.
include $(wildcard tests/*/targets.mk)
