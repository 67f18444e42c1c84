#!/usr/bin/env bash
# Gets the last commit in each way that a user would, away from the checkout, and puts it to work.
# Usage: outside.sh [wheel] [pip] [command] [dependent] [c]
set -euo pipefail
url=file://$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset RUSTFLAGS SEALANE_BACKEND

use_from_python() {
    python3 -m venv venv
    venv/bin/pip install -q "$1"
    venv/bin/python - <<'END'
import importlib.metadata, importlib.resources, sealane
key = sealane.generate_key()
cipher = sealane.Aead("hiae", key)
assert cipher.open_many(cipher.seal_many([b"high", b"tide"])) == [b"high", b"tide"]
with sealane.open("file", "wb", key=key) as file:
    file.write(b"high tide")
assert sealane.open("file", key=key).read() == b"high tide"
assert importlib.metadata.entry_points(group="fsspec.specs", name="sealane")
assert all((importlib.resources.files(sealane) / name).is_file() for name in ("py.typed", "_native.pyi"))
print(cipher)
END
}

check_wheel() {
    git clone -q "$url" clone
    python3 -m pip wheel -q --no-deps ./clone
    rm -rf clone
    use_from_python sealane-*-cp311-abi3-*.whl
}

check_pip() {
    use_from_python "git+$url"
}

check_command() {
    cargo install -q --locked --root . --git "$url" sealane-cli
    echo tide | bin/sealane encrypt --new-key key >sealed
    [[ $(bin/sealane decrypt -k key <sealed) == tide ]]
}

check_dependent() {
    cargo init -q --name dependent
    cargo add -q sealane --git "$url"
    cat >src/main.rs <<'END'
use sealane::{Aead, AeadKey, catalogue::HIAE};

fn main() -> sealane::Result<()> {
    let cipher = Aead::new(&HIAE, &AeadKey::generate(&HIAE)?)?;
    assert_eq!(cipher.open(b"", &cipher.seal(b"", b"tide")?)?, b"tide");
    assert_ne!(cipher.backend().name(), "portable");
    println!("{cipher:?}");
    Ok(())
}
END
    cargo run -q
}

check_c() {
    git clone -q "$url" clone
    make -s -C clone install PREFIX="$PWD/prefix"
    rm -rf clone/target
    clone/crates/sealane-c/tests/installed.sh prefix
}

(($#)) || set -- wheel pip command dependent c
for part; do
    mkdir "$scratch/$part"
    cd "$scratch/$part"
    "check_$part"
    echo "$part: passed"
done
