# Each target sets up what it needs in a local virtual environment.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: example test test-heavy lint schemas bench

example: $(VENV)/.core
	@for config in examples/*/config.yaml; do \
		echo "treecomp build $$config"; $(BIN)/treecomp build $$config || exit; done

test: $(VENV)/.test
	$(BIN)/pytest -n auto -m "not heavy"

test-heavy: $(VENV)/.heavy
	$(BIN)/pytest -n 2 -m heavy

lint: $(VENV)/.heavy
	$(BIN)/ruff check .
	$(BIN)/black --check .
	$(BIN)/mypy

schemas: $(VENV)/.core
	$(BIN)/python -m treecomp.schemas docs/schema

bench: $(VENV)/.bench .venv-orbital/.ready
	$(BIN)/python -m benchmarks $(DATA) $(TOPICS)

$(VENV)/.core: EXTRAS =
$(VENV)/.test: EXTRAS = [test,sklearn,databases]
$(VENV)/.heavy: EXTRAS = [test,sklearn,databases,spark,dev]
$(VENV)/.bench: EXTRAS = [test,sklearn,databases,spark,dev,bench]
$(VENV)/.core $(VENV)/.test $(VENV)/.heavy $(VENV)/.bench: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(EXTRAS)"
	@touch $@

# This peer runs on neither Python 3.15 nor scikit-learn 1.10.
.venv-orbital/.ready:
	python3.14 -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet orbital pandas pyarrow 'scikit-learn<1.10'
	@touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "treecomp needs Python 3.15 or later: try make PYTHON=python3.15")'
	$(PYTHON) -m venv $(VENV)
