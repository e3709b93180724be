PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
TORCH := 2.13.0
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu
# PyPI's torch for Linux brings gigabytes of CUDA, which only a machine with a GPU should get.
CPU_ONLY := $(shell [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1 && echo yes)

.PHONY: setup demo test lint

setup: .venv/.all

demo: .venv/.unlearn
	$(BIN)/python examples/demo.py

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/deptry .
	$(BIN)/mypy

.venv/.torch:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "UnPII needs Python 3.11 or newer: make PYTHON=python3.11"; exit 2; }
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@echo "Installing torch..."
ifdef CPU_ONLY
	@# pip's own sources come first, so a mirror or a wheel on disk is used if it has the CPU build.
	@$(PIP) --no-deps 'torch==$(TORCH)+cpu' 2>/dev/null \
		|| $(PIP) --no-deps --index-url $(TORCH_CPU_INDEX) 'torch==$(TORCH)'
else
	@$(PIP) --no-deps 'torch==$(TORCH)'
endif
	@touch $@

.venv/.unlearn: pyproject.toml .venv/.torch
	$(PIP) --editable '.[unlearn]'
	@touch $@

.venv/.all: pyproject.toml .venv/.torch
	$(PIP) --editable '.[unlearn,ner,llm,parquet,ray,dev]'
	@touch $@ .venv/.unlearn
