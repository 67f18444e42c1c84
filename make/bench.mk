# Benchmarks: bench/README.md describes them. ARGS holds filters, PEERS the peers to build.
.PHONY: bench bench-json bench-scheduler bench-flags bench-build bench-build-plain bench-check \
	bench-files bench-python bench-c report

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

bench-files:
	cargo build --release
	bench/files.py $(ARGS)

bench-python: $(VENV)/has-test
	$(VENV)/bin/pip install -q .
	$(VENV)/bin/python bench/python.py

bench-c:
	cargo bench --locked -p sealane-c

report: bench-build $(VENV)/has-test $(VENV)/has-report
	cargo build --release
	cargo bench --locked -p sealane-c --no-run
	$(VENV)/bin/pip install -q .
	$(VENV)/bin/python bench/report/report.py $(ARGS)
