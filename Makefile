PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header

.PHONY: demo test lint bench fuzz lock schema cassettes

demo: $(READY)
	$(BIN)/driftbot demo

test: $(READY)
	$(BIN)/pytest -q -n auto --maxprocesses 4

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# `make bench ONLY="fleet pins"` runs some of them.
bench: $(READY)
	$(BIN)/python -m bench $(ONLY)

fuzz: $(READY)
	$(BIN)/pip install --quiet atheris
	for target in $$($(BIN)/python -m tests.fuzz); do \
		$(BIN)/python -m tests.fuzz $$target -max_total_time=$(or $(SECONDS),60) || exit 1; \
	done

lock: $(READY)
	$(COMPILE) pyproject.toml --group dev -o requirements/dev.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt --no-annotate -o requirements/runtime.txt
	$(COMPILE) --group build -c requirements/dev.txt --no-annotate -o requirements/build.txt

schema: $(READY)
	$(BIN)/driftbot schema > config/driftbot.schema.json
	$(BIN)/python -m tests.reference

cassettes: $(READY)
	npm ci --prefix tests/node --ignore-scripts
	DRIFTBOT_TEST_NODE=tests/node/node_modules DRIFTBOT_TEST_RECORD=1 $(BIN)/pytest -q tests/remote/test_contract.py

$(READY): pyproject.toml requirements/dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "driftbot needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --require-hashes -r requirements/dev.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
