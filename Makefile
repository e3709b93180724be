PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# Most of the installed modules are never imported, and compiling them all takes a minute. The rest
# are compiled on first use, and must be kept, or every process that a test starts would do it again.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(PIP) --no-compile --constraint constraints.txt --editable
TORCH := $(shell sed -n 's/^torch==//p' constraints.txt)
EXTRAS := unlearn,ner,llm,parquet,quantised,ray,desk,dev
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu
# PyPI's torch for Linux brings gigabytes of CUDA, which only a machine with a GPU should get.
CPU_ONLY := $(shell [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1 && echo yes)

LOWEST := .venv-lowest
LOWEST_PIP := $(LOWEST)/bin/python -m pip install --quiet --disable-pip-version-check
# Every lower bound in pyproject.toml, as a pin.
LOWER_BOUNDS := grep -oE '[a-z][a-z0-9._-]*>=[0-9.]+' pyproject.toml | sed 's/>=/==/' | sort -u

# $(call install_torch,PIP,VERSION). pip's own sources come first, so that a mirror or a wheel on
# disk is used if it has the CPU build.
ifdef CPU_ONLY
install_torch = $(1) --no-deps "torch==$(2)+cpu" 2>/dev/null \
	|| $(1) --no-deps --index-url $(TORCH_CPU_INDEX) "torch==$(2)"
else
install_torch = $(1) --no-deps "torch==$(2)"
endif

.PHONY: setup demo desk test test-lowest lint constraints

setup: .venv/.all

demo: .venv/.unlearn
	$(BIN)/python examples/demo.py

desk: .venv/.desk
	$(BIN)/python examples/desk.py

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# The plugin's tests, on the oldest releases that pyproject.toml allows.
test-lowest: $(LOWEST)/.installed
	$(LOWEST)/bin/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder tests/plugin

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
	@$(call install_torch,$(PIP),$(TORCH))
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

$(LOWEST)/.installed: pyproject.toml
	test -x $(LOWEST)/bin/python || $(PYTHON) -m venv $(LOWEST)
	$(LOWER_BOUNDS) > $(LOWEST)/pins.txt
	$(call install_torch,$(LOWEST_PIP),$$(sed -n 's/^torch==//p' $(LOWEST)/pins.txt))
	$(LOWEST_PIP) --constraint $(LOWEST)/pins.txt --editable '.[unlearn,quantised,desk]' \
		httpx hypothesis jsonschema matplotlib pytest pytest-xdist
	@touch $@
