#!/usr/bin/env bash
# Builds C and C++ programs against the library installed under the prefix $1, and runs them.
set -euo pipefail
crate=$(cd "$(dirname "$0")/.." && pwd)
prefix=$(cd "$1" && pwd)
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

strict=(-g -Wall -Wextra -Wpedantic -Werror "-fsanitize=address,undefined" -fno-sanitize-recover=all)
read -ra shared <<<"$(pkg-config --cflags --libs sealane)"
read -ra static <<<"$(pkg-config --cflags --libs --static sealane | sed 's/-lsealane/-l:libsealane.a/')"
run_c() { "${CC:-cc}" -std=c99 "${strict[@]}" "$@" -o program && ./program; }
example() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{//!p}" "$crate/../../docs/c.md" >"manual.$1"; }

run_c "$crate/tests/api.c" "${shared[@]}"

packets="4790 packets delivered, 10 dropped from 10 bursts"
run_c "$crate/examples/packets.c" "${shared[@]}" | grep -x "$packets"
LD_LIBRARY_PATH='' run_c "$crate/examples/packets.c" "${static[@]}" | grep -x "$packets"

example c
run_c manual.c "${shared[@]}" | grep -x "high tide at noon"
example cpp
"${CXX:-c++}" -std=c++11 "${strict[@]}" manual.cpp "${shared[@]}" -o program
./program | grep "^hiae: aead, candidate"

# A nonce in the place of a key must not compile, though the right call does.
call() { printf '#include <sealane.h>\nint f(%s x) { return sealane_aead_new("", x, 0, 0); }\n' "$1"; }
compiles() { call "$1" | "${CC:-cc}" -fsyntax-only -xc - "${shared[0]}" 2>/dev/null; }
compiles sealane_key
if compiles sealane_nonce; then exit 1; fi
