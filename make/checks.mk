# The safety checks. docs/security.md says what each shows, and .ci/run installs what they need.
.PHONY: portability default-features small-stack agree-openssl agree-age build-arm emulated-x86 emulated-arm constant-time trace trace-hiae \
	residue-x86 residue-arm hot-loops-x86 hot-loops-arm timing long-lengths fuzz

# Other targets need their standard libraries, and rust-src. CROSS_RUST names the bin directory of a
# toolchain that has them, if the usual one does not.
# RUSTC_BOOTSTRAP makes Cargo rebuild the macros and all that uses them, so it gets its own directory.
CROSS = $(if $(CROSS_RUST),PATH="$(CROSS_RUST):$$PATH") CARGO_TARGET_DIR=target/cross cargo
ARM = aarch64-unknown-linux-gnu
DENY = --locked -- -D warnings
portability:
	$(CROSS) clippy --workspace --target aarch64-apple-darwin --target x86_64-pc-windows-msvc $(DENY)
	$(CROSS) clippy -p sealane $(DENY)
	$(CROSS) clippy -p sealane --no-default-features -F aead,digest $(DENY)
	$(CROSS) clippy -p sealane --no-default-features --target $(ARM) $(DENY)
	$(CROSS) clippy -p sealane --no-default-features -F alloc,research --target wasm32-unknown-unknown $(DENY)
	RUSTC_BOOTSTRAP=1 $(CROSS) check -p sealane --locked --no-default-features -F research \
		-Zbuild-std=core --target thumbv7em-none-eabi --target-dir target/bare-metal

# Needs OpenSSL 3 with its headers, and pkg-config.
OPENSSL_TEST = -F sealane-checks/openssl --test openssl
agree-openssl: build
	cargo clippy --workspace --locked $(OPENSSL_TEST) -- -D warnings
	$(TEST) $(OPENSSL_TEST) -- -q

# Needs Go's age 1.3 or later, and ssh-keygen.
agree-age: build
	$(TEST) --test cli -- -q --ignored age::

default-features:
	cargo run --locked --profile unoptimised -p sealane-default-features

small-stack:
	cargo run --locked --profile unoptimised -p sealane-checks --bin small-stack -- $(ARGS)

# Every Arm check shares this one. Only Valgrind needs line tables, and it does not run here.
ARM_SUITE = --locked -p sealane -p sealane-checks --test suite --target $(ARM) \
	--config 'target.$(ARM).linker="aarch64-linux-gnu-gcc"' \
	$(foreach crate,kernels research,--config profile.dev.package.sealane-$(crate).debug=false)
ARM_RESIDUE = target/cross/$(ARM)/debug/residue
QEMU_ARM = qemu-aarch64 -L /usr/aarch64-linux-gnu
build-arm:
	$(CROSS) build $(ARM_SUITE) --bin residue

# $(call emulate,CARGO_TEST,EMULATOR,BACKEND,TESTS) asserts that BACKEND is chosen, and runs TESTS on it.
emulate = SEALANE_EXPECT_BACKEND=$(3) $(1) --config 'target."cfg(all())".runner="$(2)"' \
	-- -q "::is_chosen $(if $(filter all,$(4)),::$(3)::,$(addprefix ::$(3)::,$(4)))"
# Emulation is slow. These reach every kernel; `EMULATED=all` runs the whole suite instead.
EMULATED ?= single::known_answers single::every_form batch::known_answers batch::ragged batch::equal \
	keyless::known_answers keyless::every_length
# `make test` cannot run the Arm backends, so they get these as well.
EMULATED_ARM = $(EMULATED) single::every_length forgery::every_input guard::batches guard::single_calls wiping:: \
	keyless::ragged guard::keyless

# No AES; no AVX; no VAES.
emulated-x86: build
	$(call emulate,$(TEST) --test suite,qemu-x86_64 -cpu Nehalem,portable,$(EMULATED))
	$(call emulate,$(TEST) --test suite,qemu-x86_64 -cpu Westmere,aesni,$(EMULATED))
	$(call emulate,$(TEST) --test suite,qemu-x86_64 -cpu SandyBridge,aesni-avx,$(EMULATED))

emulated-arm: build-arm
	$(call emulate,$(CROSS) test $(ARM_SUITE),$(QEMU_ARM) -cpu max,neon-sha3,$(EMULATED_ARM))
	$(call emulate,$(CROSS) test $(ARM_SUITE),$(QEMU_ARM) -cpu neoverse-n1,neon,$(EMULATED_ARM))

# From here on, ARGS selects by a part of ALGORITHM::BACKEND, such as `hiae::` or `::portable`.
MEMCHECK = SEALANE_EXPECT_BACKEND=aesni-avx valgrind -q --error-limit=no --suppressions=checks/verdict.supp
constant-time: build
	$(MEMCHECK) --log-file=target/planted-leaks.log target/debug/constant-time "$(ARGS)" --planted
	$(MEMCHECK) --error-exitcode=1 --num-callers=8 target/debug/constant-time "$(ARGS)"

TRACE_TEST = -F sealane-checks/trace --test trace
trace: build
	cargo clippy --workspace --locked $(TRACE_TEST) -- -D warnings
	$(TEST) $(TRACE_TEST) -- $(ARGS)

# All algorithms take some minutes, so CI traces only this one.
trace-hiae: ARGS = hiae::
trace-hiae: trace

residue-x86: build
	target/debug/residue $(ARGS)

residue-arm: build-arm
	$(QEMU_ARM) $(ARM_RESIDUE) $(ARGS)

hot-loops-x86: build
	python3 checks/hot_loops.py x86 target/debug/residue

hot-loops-arm: build-arm
	python3 checks/hot_loops.py arm $(ARM_RESIDUE)

# The rest are run by hand.
timing: build
	target/debug/timing $(ARGS)

# It runs on one backend, so ARGS is an algorithm, such as `hiae::`.
long-lengths: build
	@$(TEST) --test suite -- --ignored --list $(ARGS)past_4_gib | grep past_4_gib \
		|| { echo "no algorithm matches ARGS"; exit 1; }
	$(TEST) --test suite -- --ignored --test-threads=1 $(ARGS)past_4_gib

# Needs cargo-fuzz. RUSTC_BOOTSTRAP lets a stable compiler build with AddressSanitizer.
# Leaks are looked for at exit only: between inputs, a thread that is still ending looks like one.
FUZZ_TARGETS = batch envelope file_reader key_file
FUZZ_SECONDS = 600
fuzz:
	for target in $(FUZZ_TARGETS); do \
		SEALANE_FUZZ_ONLY=$(ARGS) RUSTC_BOOTSTRAP=1 \
		cargo fuzz run --debug-assertions --no-trace-compares --codegen-units 16 $$target \
			-- -max_total_time=$(FUZZ_SECONDS) -len_control=0 -max_len=512 -malloc_limit_mb=64 -detect_leaks=0 || exit; \
	done
