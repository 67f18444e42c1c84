# docs/security.md says what each check shows, and .ci/run installs what they need.
.PHONY: test lint

test:
	cargo test --workspace --locked --no-fail-fast -- -q

lint:
	cargo fmt --all --check
	cargo clippy --workspace --locked --all-targets -- -D warnings
