# docs/security.md says what each check shows, and .ci/run installs what they need.
.PHONY: test lint portability small-stack checks-x86 checks-arm emulated-x86 emulated-arm \
	constant-time residue-x86 residue-arm hot-loops-x86 hot-loops-arm timing long-lengths fuzz

test:
	cargo test --workspace --locked --no-fail-fast -- -q

lint:
	cargo fmt --all --check
	cargo clippy --workspace --locked --all-targets -- -D warnings
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
	ruff format --check .
	ruff check .
	mypy --strict checks

# This and the Arm targets need a Rust with the standard library of each target, and rust-src.
ARM = aarch64-unknown-linux-gnu
DENY = --locked -- -D warnings
portability:
	cargo clippy --workspace --target $(ARM) $(DENY)
	cargo clippy --workspace --target aarch64-apple-darwin $(DENY)
	cargo clippy --workspace --target x86_64-pc-windows-msvc $(DENY)
	cargo clippy -p sealane $(DENY)
	cargo clippy -p sealane --no-default-features $(DENY)
	cargo clippy -p sealane --no-default-features --target $(ARM) $(DENY)
	cargo clippy -p sealane --no-default-features -F alloc,research --target wasm32-unknown-unknown $(DENY)
	RUSTC_BOOTSTRAP=1 cargo check -p sealane --locked --no-default-features -F research \
		-Zbuild-std=core --target thumbv7em-none-eabi

small-stack:
	cargo run --locked --profile unoptimised -p sealane-checks --bin small-stack

# All checks of one architecture share one optimised build. v0 names show a kernel's type arguments.
CHECKS = RUSTFLAGS=-Csymbol-mangling-version=v0 cargo
CHECKS_X86 = --locked --profile checks -p sealane -p sealane-checks --test suite
CHECKS_ARM = $(CHECKS_X86) --target $(ARM) --config 'target.$(ARM).linker="aarch64-linux-gnu-gcc"'
QEMU_ARM = qemu-aarch64 -L /usr/aarch64-linux-gnu
# $(call emulate,BUILD,EMULATOR,BACKEND,FILTER) runs the suite and asserts that BACKEND is chosen.
emulate = SEALANE_EXPECT_BACKEND=$(3) $(CHECKS) test $(1) --config 'target."cfg(all())".runner="$(2)"' \
	-- -q $(4)

checks-x86:
	$(CHECKS) build $(CHECKS_X86) --bins

checks-arm:
	$(CHECKS) build $(CHECKS_ARM) --bins

# No AES; no AVX; no AVX2; no VAES.
emulated-x86: checks-x86
	$(call emulate,$(CHECKS_X86),qemu-x86_64 -cpu Nehalem,portable,::portable::)
	$(call emulate,$(CHECKS_X86),qemu-x86_64 -cpu Westmere,aesni,::aesni::)
	$(call emulate,$(CHECKS_X86),qemu-x86_64 -cpu SandyBridge,aesni-avx,::aesni-avx::)
	$(call emulate,$(CHECKS_X86),qemu-x86_64 -cpu Haswell,aesni-avx,::aesni-avx::)

emulated-arm: checks-arm
	$(call emulate,$(CHECKS_ARM),$(QEMU_ARM) -cpu max,neon-sha3,--skip ::neon::)
	$(call emulate,$(CHECKS_ARM),$(QEMU_ARM) -cpu neoverse-n1,neon,::neon::)

MEMCHECK = SEALANE_EXPECT_BACKEND=aesni-avx valgrind -q --error-limit=no --suppressions=checks/verdict.supp
constant-time: checks-x86
	$(MEMCHECK) --log-file=target/checks/planted-leaks.log target/checks/constant-time --planted
	$(MEMCHECK) --error-exitcode=1 --num-callers=8 target/checks/constant-time

residue-x86: checks-x86
	target/checks/residue

residue-arm: checks-arm
	$(QEMU_ARM) target/$(ARM)/checks/residue

hot-loops-x86: checks-x86
	python3 checks/hot_loops.py x86 target/checks/residue

hot-loops-arm: checks-arm
	python3 checks/hot_loops.py arm target/$(ARM)/checks/residue

# The rest are run by hand. ARGS narrows `timing` and `long-lengths` to an algorithm.
timing: checks-x86
	target/checks/timing $(ARGS)

long-lengths: checks-x86
	$(CHECKS) test $(CHECKS_X86) -- --ignored --test-threads=1 $(ARGS)::past_4_gib

# Needs cargo-fuzz. RUSTC_BOOTSTRAP lets a stable compiler build with AddressSanitizer.
FUZZ_SECONDS = 600
fuzz:
	for target in $$(cargo fuzz list); do \
		RUSTC_BOOTSTRAP=1 cargo fuzz run --debug-assertions --no-trace-compares --codegen-units 16 $$target \
			-- -max_total_time=$(FUZZ_SECONDS) -len_control=0 -max_len=512 -malloc_limit_mb=64 || exit; \
	done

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
