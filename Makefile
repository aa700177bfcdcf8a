PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
TORCH_VENV := $(VENV)/torch
TORCH_TESTS := tests/compatibility/test_hf_and_training.py \
	tests/sw/test_training.py tests/sw/test_hf.py tests/sw/onnx_export/test_grafted_smollm.py \
	tests/sw/llm/test_back_ends.py -k "training or hf or genai or transformers"
CLIENTS_VENV := $(VENV)/clients
PYTEST := $(BIN)/pytest --numprocesses=2 --dist=worksteal

.PHONY: demo test test-slow test-torch test-clients lint docs accuracy boards coverage planted-faults setup

demo: $(VENV)/.demo
	$(BIN)/olddog doctor --install
	$(BIN)/olddog demo shipping
	$(BIN)/olddog demo zebes

test: setup
	$(PYTEST) -m "not slow"

test-slow: setup
	$(PYTEST) -m slow

# transformers holds `tokenizers` below 1.0, so these tests get an environment of their own.
test-torch: $(TORCH_VENV)/.installed
	GENAI_PYTHON=$(abspath $(TORCH_VENV))/bin/python $(TORCH_VENV)/bin/pytest $(TORCH_TESTS)

# The clients bring 600 MB of their own, so they get an environment too.
test-clients: $(VENV)/.dev $(CLIENTS_VENV)/.installed
	CLIENTS_PYTHON=$(abspath $(CLIENTS_VENV))/bin/python $(BIN)/pytest tests/clients

# Name other sets with `make accuracy SETS=...`. A run that is cut off goes on from the results.
SETS ?= $(dir $(wildcard benchmarks/questions/held_out/*/tables.json))
accuracy: $(VENV)/.dev
	mkdir -p build
	$(BIN)/olddog eval $(SETS) --results build/accuracy.jsonl --plot build/accuracy.svg

boards: setup
	for board in icebreaker ulx3s-25f ulx3s-85f tang-nano-9k; do \
		$(BIN)/olddog build --board $$board -o build/$$board || exit; done

coverage: setup
	$(BIN)/python -m tests.hw.line_coverage

planted-faults: setup
	$(BIN)/python -m tests.hw.planted_faults

docs: $(VENV)/.dev
	$(BIN)/python -m tools.command_reference

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(VENV)/.dev
	$(BIN)/olddog doctor --install

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "olddog needs Python 3.11 or newer; name one with make PYTHON=...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable ".[rtl,llm]"
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable ".[dev]"
	touch $@

$(TORCH_VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(PYTHON) -m venv $(TORCH_VENV)
	$(TORCH_VENV)/bin/python -m pip install --quiet torch==2.13.0
	$(TORCH_VENV)/bin/python -m pip install --quiet --editable ".[llm,openai,transformers]" \
		hypothesis pytest onnxruntime-genai onnx-ir
	touch $@

$(CLIENTS_VENV)/.installed: tests/clients/requirements.txt | $(BIN)/pip
	$(PYTHON) -m venv $(CLIENTS_VENV)
	$(CLIENTS_VENV)/bin/python -m pip install --quiet --no-compile --no-deps --requirement $<
	touch $@
