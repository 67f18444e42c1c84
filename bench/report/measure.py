"""Measures the parts of the report, and saves each one's output in target/report."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from results import RESULTS, ROOT

BENCH: list[str | Path] = [
    ROOT / "target/release/sealane-bench",
    "--json",
    "--peers",
    ROOT / "target/peers/release/libsealane_peers.so",
]
# A virtual machine may not say which generation its CPU is.
CORE_NAMES = {"family 25, model 1": "Zen 3", "family 26, model 2": "Zen 5"}
PEER_CRATES = ["aegis", "aws-lc-rs", "blake3", "hiae", "ring", "rocca", "sha2"]
PACKET_CIPHERS = (
    "hiae,aegis-128l,aegis-256,rocca-s,aes-128-gcm,aes-256-gcm,aes-128-ccm,aes-128-cmac"
)
PACKETS = f"-a {PACKET_CIPHERS} -o seal,open -s imix -t 150"
# On short packets, some of ipsec-mb's AVX2 code is faster than its AVX-512 code.
ALL_PEERS = "hiae,aegis,rocca,aws-lc,ring,openssl,ipsec-mb,ipsec-mb-avx2"
USUAL = "hiae,aegis-256,aes-256-gcm"
SLOWER_BACKENDS = ("aesni-avx", "aesni", "portable")
# A CPU with this backend has a short page of its own, which needs only these parts.
SHORT_PAGE_BACKEND = "vaes256"
SHORT_PAGE_PARTS = ("traffic", "small-bursts", "cold")


def output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def start(arguments: str, backend: str = "") -> subprocess.Popen[str]:
    return subprocess.Popen(
        [*BENCH, *arguments.split()],
        env=os.environ | {"SEALANE_BACKEND": backend},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process: subprocess.Popen[str]) -> tuple[str, str]:
    """The rows that the harness printed, and its remarks."""
    rows, remarks = process.communicate()
    if process.returncode or "not part of this build" in remarks:
        raise SystemExit(remarks)
    return rows, remarks


def bench(arguments: str, backend: str = "") -> str:
    return finish(start(arguments, backend))[0]


def two_cores() -> str:
    """The rows of one process alone, then those of two that run at once."""
    arguments = f"-i sealane -a {USUAL} -o seal -m batch -b 32 -s imix -f 1 -t 500"
    alone = bench(arguments)
    together = [finish(process)[0] for process in [start(arguments), start(arguments)]]
    return f"[{','.join([alone, *together])}]"


def script(name: str, *arguments: str) -> str:
    """A script that misses one of its targets fails, and is reported all the same."""
    command = [sys.executable, str(ROOT / "bench" / name), *arguments]
    text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    if not text:
        raise SystemExit(f"{name} printed nothing")
    return text


def best_backend() -> str:
    """The backend that sealane chooses on this CPU."""
    remarks = finish(start("-i sealane -a hiae -f 1 -t 1"))[1]
    return remarks.splitlines()[0].split()[-1]


def machine() -> str:
    fields = (line.partition(":") for line in output("lscpu").splitlines())
    cpu = {name: value.strip() for name, _, value in fields}
    lock = tomllib.loads((ROOT / "bench/peers/Cargo.lock").read_text())
    crates = {package["name"]: package["version"] for package in lock["package"]}
    debian = partial(output, "dpkg-query", "-Wf", "${source:Upstream-Version}")
    peers = [f"ipsec-mb {debian('libipsec-mb-dev')}", f"OpenSSL {debian('libssl-dev')}"]
    core = f"family {cpu['CPU family']}, model {cpu['Model']}"
    description = {
        "cpu": f"{cpu['Model name']} ({CORE_NAMES.get(core, core)})",
        "cores": cpu["CPU(s)"],
        "backend": best_backend(),
        "python_build": "the wheel that `pip install .` builds",
        "rust": output("rustc", "--version").split()[1],
        "peers": ", ".join(peers + [f"`{name}` {crates[name]}" for name in PEER_CRATES]),
    }
    return json.dumps(description)


# Each part by the name of its file.
PARTS: dict[str, Callable[[], str]] = {
    "machine.json": machine,
    "traffic.json": partial(bench, f"-i sealane,{ALL_PEERS} {PACKETS}"),
    "traffic-again.json": partial(bench, f"-i sealane,{ALL_PEERS} {PACKETS} -f 1"),
    "sizes.json": partial(
        bench,
        f"-i sealane,{ALL_PEERS} -a hiae,aegis-128l,aes-256-gcm -o seal,open -b 32 -f 1"
        " -s 40,100,250,576,1500,4000,9000 -t 40",
    ),
    "small-bursts.json": partial(
        bench, f"-i sealane -a {PACKET_CIPHERS} -o seal,open -b 2,4 -f 1 -s 40-256,imix,1500 -t 60"
    ),
    "cold.json": partial(
        bench,
        f"--cold -i sealane,{ALL_PEERS} -a hiae,aegis-128l,aes-256-gcm,aes-128-ccm -o seal -b 32"
        " -f 1 -s imix,1500,9000 -t 40",
    ),
    "keys.json": partial(bench, f"-a {USUAL} -o seal,rekey -m single -s 64 -f 1"),
    "c.json": partial(bench, f"-i sealane,sealane-c -a {USUAL} -o seal -b 32 -f 1 -s 64,1500"),
    "grid.json": partial(bench, "--grid -t 15"),
    "modes.json": partial(bench, "--grid -a aes-128* -o seal --ad 0 -s 128,2048 -t 30"),
    "counts.json": partial(
        bench,
        "--grid -i sealane -a aes-128-cbc,aes-128-ccm -o seal --ad 0 -s 2048 -b 1,2,3,4,6,8,16,32",
    ),
    "rocca.json": partial(
        bench,
        "--grid -a rocca,aegis-256,aes-256-gcm,chacha20-poly1305,snow-v-gcm -o seal --ad 13"
        " -s 16384 -t 50",
    ),
    "areion.json": partial(
        bench,
        "--grid -a areion*,blake3,sha-256,sha3-256 -o hash,permute,unpermute -s 32,64,256,1024,4096 -t 30",
    ),
    **{
        f"backend-{backend}.json": partial(
            bench, f"-i sealane -a {USUAL} -o seal -b 32 -s imix -f 1", backend
        )
        for backend in SLOWER_BACKENDS
    },
    "two-cores.json": two_cores,
    **{
        f"files-{mode}.txt": partial(
            script, "files.py", "--mode", mode, "--mib", "512", "--rounds", "6"
        )
        for mode in ("file", "pipe", "rekey", "small")
    },
    "python-messages.txt": partial(script, "python.py", "encrypt", "sealing", "opening", "array"),
    "python-columns.txt": partial(script, "python.py", "keys", "SIV", "CMAC", "pandas"),
    **{
        f"pyfiles-{group}.txt": partial(script, "python_files.py", group)
        for group in ("rows", "blocks", "filesystems", "models")
    },
}


def main() -> None:
    files = {Path(file).stem: file for file in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        help=f"any of {', '.join(files)}; by default, all that this CPU's page needs",
    )
    needed = ["machine", *SHORT_PAGE_PARTS] if best_backend() == SHORT_PAGE_BACKEND else [*files]
    parts = parser.parse_args().parts or needed
    if unknown := [part for part in parts if part not in files]:
        parser.error(f"there is no part called {unknown[0]}")
    if any(part.startswith("files-") for part in parts) and not shutil.which("age"):
        parser.error("the files are timed beside age, which is not on the PATH")
    RESULTS.mkdir(parents=True, exist_ok=True)
    for part in parts:
        started = time.monotonic()
        (RESULTS / files[part]).write_text(PARTS[files[part]]())
        print(f"{part}: {time.monotonic() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
