# Building, testing and linting. The files in make/ have the other targets.
.PHONY: build test test-rust lint python-tools

# The tests, the Python module, the C library and every x86 check share this one optimised build of the library.
TEST = cargo test --workspace --locked
build:
	cargo build --workspace --locked --lib --bins --tests

test: test-rust test-python test-c

test-rust: build
	$(TEST) --no-fail-fast -- -q

# One virtual environment serves every target. $(VENV)/has-NAME adds that group of pyproject.toml to it.
PYTHON ?= python3
VENV = target/venv
$(VENV)/made:
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install -q 'pip>=25.1'
	touch $@

$(VENV)/has-%: pyproject.toml $(VENV)/made
	$(VENV)/bin/pip install -q --no-compile --group $*
	touch $@

python-tools: $(addprefix $(VENV)/has-,test lint hardware analysis)

lint: python-tools
	cargo fmt --all --check
	cargo clippy --workspace --locked --all-targets -- -D warnings
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target --no-default-features -- -D warnings
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/ruff check .
	$(VENV)/bin/mypy

include make/*.mk
