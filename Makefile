# docs/security.md says what each check shows, and .ci/run installs what they need.
.PHONY: test lint

test:
	cargo test --workspace --locked --no-fail-fast -- -q

lint:
	cargo fmt --all --check
	cargo clippy --workspace --locked --all-targets -- -D warnings

# Benchmarks: bench/README.md describes them. ARGS holds filters, PEERS the peers to build.
.PHONY: bench bench-json bench-scheduler bench-flags bench-build bench-build-plain bench-check

PEERS ?= default
CLANG ?= $(shell command -v clang || ls /usr/bin/clang-[0-9]* 2>/dev/null | sort -V | tail -n 1)
BENCH = bench/target/release/sealane-bench
BENCH_PLAIN = bench/target/plain/sealane-bench
BENCH_CARGO = --manifest-path bench/Cargo.toml --target-dir bench/target --no-default-features
BENCH_NATIVE = RUSTFLAGS="-C target-cpu=native" CC="$(or $(CLANG),cc)" CFLAGS=-march=native

bench: bench-build
	$(BENCH) $(ARGS)

bench-json: bench-build
	@$(BENCH) --json $(ARGS)

bench-scheduler: bench-build
	$(BENCH) --gain -i sealane -m single,batch-of-one $(ARGS)
	$(BENCH) --gain -i sealane -s skewed $(ARGS)

bench-flags: bench-build bench-build-plain
	$(BENCH) --versus $(BENCH_PLAIN) -i sealane -t 15 $(ARGS)

bench-build:
	@$(BENCH_NATIVE) cargo build $(BENCH_CARGO) --release --features "$(PEERS)"

bench-build-plain:
	@RUSTFLAGS= cargo build $(BENCH_CARGO) --profile plain

bench-check:
	cargo fmt --manifest-path bench/Cargo.toml --check
	$(BENCH_NATIVE) cargo clippy $(BENCH_CARGO) --features "$(PEERS)" --all-targets -- -D warnings
	RUSTFLAGS= cargo test $(BENCH_CARGO) --profile plain

# File and pipe timings beside cp, cat and age: docs/command.md has the figures.
.PHONY: bench-files
bench-files:
	cargo build --release
	bench/files.py $(ARGS)
