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

# make weights CORPUS=path retrains the packaged weights. docs/models.md describes the corpus.
WORK ?= trained/packaged
PREPARE := $(BIN)/python -m seasift.pipelines.training.corpus
TRAIN = $(BIN)/seasift train $(1) --from-scratch --out $(WORK)/$(1) --data

weights: setup
	$(BIN)/pip install --quiet --editable '.[teacher]'
	$(call TRAIN,decomposer) $(CORPUS)/pairs/lol/train
	$(PREPARE) enhancer $(CORPUS) $(WORK)/pairs
	$(call TRAIN,enhancer) $(WORK)/pairs --validation-share 0
	$(PREPARE) scorer $(CORPUS) $(WORK)/scores --enhancer $(WORK)/enhancer/enhancer.safetensors
	$(call TRAIN,scorer) $(WORK)/scores --validation-share 0 --decomposer $(WORK)/decomposer/decomposer.safetensors
	for kind in decomposer enhancer scorer; do cp $(WORK)/$$kind/$$kind.safetensors models/weights/; done
