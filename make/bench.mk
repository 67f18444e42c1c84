# Benchmarks: bench/README.md describes them. ARGS holds filters, PEERS the peers to build.
.PHONY: bench bench-grid bench-json bench-scheduler bench-c bench-build bench-check bench-files \
	bench-python report report-page

PEERS ?= default
CLANG ?= $(shell command -v clang || ls /usr/bin/clang-[0-9]* 2>/dev/null | sort -V | tail -n 1)
PEERS_LIBRARY = libsealane_peers.$(if $(filter Darwin,$(shell uname)),dylib,so)
PEERS_CARGO = --manifest-path bench/peers/Cargo.toml --locked --target-dir target/peers \
	--no-default-features --features "$(PEERS)"
PEERS_FLAGS = RUSTFLAGS="-C target-cpu=native" CC="$(or $(CLANG),cc)" CFLAGS=-march=native
BENCH = target/release/sealane-bench --peers target/peers/release/$(PEERS_LIBRARY)

bench: bench-build
	$(BENCH) $(ARGS)

bench-grid: bench-build
	$(BENCH) --grid $(ARGS)

bench-json: bench-build
	@$(BENCH) --grid --json $(ARGS)

bench-scheduler: bench-build
	$(BENCH) --gain -i sealane -o seal,open -b 1,2,3,4,8,32 -f 1 -s imix,40-256,40-1500 $(ARGS)
	$(BENCH) --gain -i sealane --grid -s skewed $(ARGS)

bench-c: bench-build
	$(BENCH) --nanos -i sealane,sealane-c -a hiae,aegis-256,aes-256-gcm -f 1 -s 64,imix,1500 $(ARGS)

# The peers are built for this CPU. sealane is built as its users build it, with no flags.
bench-build:
	@$(PEERS_FLAGS) cargo build $(PEERS_CARGO) --release
	@cargo build --locked --release -p sealane-bench

# `make lint` and `make test` cover the harness. This lints the peers, and checks the output of
# every contestant without timing it.
BENCH_CHECK = target/debug/sealane-bench --peers target/peers/debug/$(PEERS_LIBRARY) --check
bench-check: build
	cargo fmt --manifest-path bench/peers/Cargo.toml --check
	$(PEERS_FLAGS) cargo clippy $(PEERS_CARGO) -- -D warnings
	$(PEERS_FLAGS) cargo build $(PEERS_CARGO)
	$(BENCH_CHECK) -a '*' -f 1,100
	$(BENCH_CHECK) --cold -a hiae -f 1
	$(BENCH_CHECK) --grid -s 64,1536

bench-files:
	cargo build --release
	bench/files.py $(ARGS)

bench-python: $(VENV)/has-test
	$(VENV)/bin/pip install -q .
	$(VENV)/bin/python bench/python.py
	$(VENV)/bin/python bench/python_files.py

# ARGS names the parts to measure again. The others keep their saved results.
report: bench-build $(VENV)/has-test $(VENV)/has-report
	cargo build --release
	$(VENV)/bin/pip install -q .
	$(VENV)/bin/python bench/report/measure.py $(ARGS)
	$(VENV)/bin/python bench/report/page.py

report-page: $(VENV)/has-report
	$(VENV)/bin/python bench/report/page.py
