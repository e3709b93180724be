PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
INSTALL := $(PIP) --constraint constraints.txt --editable
TORCH := $(shell sed -n 's/^torch==//p' constraints.txt)
EXTRAS := unlearn,ner,llm,parquet,quantised,ray,desk,dev
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu
# PyPI's torch for Linux brings gigabytes of CUDA, which only a machine with a GPU should get.
CPU_ONLY := $(shell [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1 && echo yes)

.PHONY: setup demo desk test lint constraints

setup: .venv/.all

demo: .venv/.unlearn
	$(BIN)/python examples/demo.py

desk: .venv/.desk
	$(BIN)/python examples/desk.py

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/deptry .
	$(BIN)/mypy

# Pins the newest versions that pyproject.toml allows. Change torch's line by hand first, if at all.
constraints: .venv/.torch
	$(PIP) --upgrade --upgrade-strategy eager --editable '.[$(EXTRAS)]' 'torch==$(TORCH)'
	$(BIN)/python -m pip list --format freeze --exclude-editable --exclude pip \
		| sed 's/+cpu$$//' > constraints.txt

.venv/.python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "UnPII needs Python 3.11 or newer: make PYTHON=python3.11"; exit 2; }
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@touch $@

.venv/.torch: .venv/.python
	@echo "Installing torch..."
ifdef CPU_ONLY
	@# pip's own sources come first, so a mirror or a wheel on disk is used if it has the CPU build.
	@$(PIP) --no-deps 'torch==$(TORCH)+cpu' 2>/dev/null \
		|| $(PIP) --no-deps --index-url $(TORCH_CPU_INDEX) 'torch==$(TORCH)'
else
	@$(PIP) --no-deps 'torch==$(TORCH)'
endif
	@touch $@

.venv/.desk: pyproject.toml constraints.txt .venv/.python
	$(INSTALL) '.[desk]'
	@touch $@

.venv/.unlearn: pyproject.toml constraints.txt .venv/.torch
	$(INSTALL) '.[unlearn]'
	@touch $@

.venv/.all: pyproject.toml constraints.txt .venv/.torch
	$(INSTALL) '.[$(EXTRAS)]'
	@touch $@ .venv/.unlearn .venv/.desk
