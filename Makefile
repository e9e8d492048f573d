PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check benchmark system-packages

# Install the project, and solve 1,000 15-puzzles.
demo: .venv/installed
	$(BIN)/tilesweep solve examples/random-4x4.txt --output demo.csv
	@echo
	@echo "The solutions are in demo.csv. Now try a board of your own:"
	@echo
	@echo "    $(BIN)/tilesweep show 2 3 4 1 5 x 7 6 8"

# Install all that the tests need, and run them. Tables are built first, as all tests share them.
test: .venv/installed-dev system-packages
	$(BIN)/tilesweep tables build --shape 3x3 --shape 4x4
	$(BIN)/pytest $(ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

system-packages:
	.ci/install-system-packages

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "tilesweep needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/installed
