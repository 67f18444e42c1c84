"""Measures everything, and writes docs/performance.md and its plots. `make report` runs it."""

import argparse
import statistics
import subprocess
import sys
import tomllib
from pathlib import Path

from measure import ROOT, Bench, Speeds
from plots import plot
from tables import figure, gains, grid, label, losses, sizes_of, table

DOCS = ROOT / "docs"
SEALANE = ROOT / "target/release/sealane"
PEER_CRATES = ["hiae", "rocca", "aegis", "aws-lc-rs", "blake3", "sha2"]

# From Tables 2 and 5 of the modes paper: on Haswell, at 128 and at 2048 bytes.
PAPER_CBC_GAINS = [1.00, 1.99, 2.99, 3.96, 4.86, 5.78, 6.69, 6.79]
PAPER_GAINS = {
    "ccm": (3.54, 3.72),
    "gcm": (1.15, 0.70),
    "ocb3": (1.38, 1.05),
    "otr": (2.32, 1.04),
    "cloc": (3.21, 3.61),
    "cobra": (2.16, 1.58),
    "jambu": (4.36, 4.88),
    "silc": (3.20, 3.63),
    "mcoe-g": (4.07, 4.33),
    "copa": (2.08, 1.30),
    "poet": (1.64, 1.45),
    "julius": (1.65, 1.47),
}


def output(*command: str | Path) -> str:
    """A benchmark that misses its target fails, and is reported all the same."""
    text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout.strip()
    if not text:
        raise SystemExit(f"{command} printed nothing")
    return text


def describe_machine() -> dict[str, str]:
    fields = (line.partition(":") for line in output("lscpu").splitlines())
    cpu = {name: value.strip() for name, _, value in fields}
    lock = tomllib.loads((ROOT / "bench/Cargo.lock").read_text())
    crates = {package["name"]: package["version"] for package in lock["package"]}
    libraries = output(
        "dpkg-query",
        "-Wf",
        "${Package} ${source:Upstream-Version}, ",
        "libssl-dev",
        "libipsec-mb-dev",
    )
    return {
        "cpu": f"{cpu['Model name']} (family {cpu['CPU family']}, model {cpu['Model']})",
        "backend": output(SEALANE, "backends").split()[0],
        "rust": output("rustc", "--version").split()[1],
        "peers": f"{libraries} " + ", ".join(f"`{name}` {crates[name]}" for name in PEER_CRATES),
    }


def draw(ciphers: Speeds) -> None:
    def hiae(operation: str) -> dict[str, str]:
        return {
            "sealane HiAE, batch": f"sealane/hiae/{operation}/batch",
            "sealane HiAE, single": f"sealane/hiae/{operation}/single",
            "hiae crate": f"hiae/hiae/{operation}/single",
            "aws-lc AES-256-GCM": f"aws-lc/aes-256-gcm/{operation}/single",
        }

    def beside(peer: str, algorithm: str) -> dict[str, str]:
        ours = {
            f"sealane, {mode}": f"sealane/{algorithm}/seal/{mode}" for mode in ("batch", "single")
        }
        return ours | {peer: f"{peer}/{algorithm}/seal/single"}

    plot(DOCS / "plots/hiae.svg", ciphers, {"Seal": hiae("seal"), "Open": hiae("open")})
    others = {
        "AEGIS-128L": beside("aegis", "aegis-128l"),
        "Rocca-S": beside("rocca", "rocca-s"),
        "AES-256-GCM": beside("aws-lc", "aes-256-gcm"),
    }
    plot(DOCS / "plots/ciphers.svg", ciphers, others)


def modes_paper(bench: Bench, compared: list[Speeds]) -> dict[str, str]:
    modes = bench.measure("-a aes-128* -o seal --ad 0 -s 128,256,512,1024,2048")
    compared.append(modes)
    sizes = sizes_of(modes)
    gain_rows = (
        [
            f"`aes-128-{mode}`",
            *(f"{gain:.2f}" for gain in [*gains(modes, f"aes-128-{mode}"), *paper]),
        ]
        for mode, paper in PAPER_GAINS.items()
    )
    counted = ["aes-128-cbc", "aes-128-ccm", "hiae"]
    counts = bench.measure(
        f"-i sealane -a {','.join(counted)} -o seal --ad 0 -s 2048 -n 1,2,3,4,5,6,7,8,16,32"
    )
    count_rows = [
        [f"`{name}`", *(f"{gain:.2f}" for gain in gains(counts, name))] for name in counted
    ]
    count_rows.insert(1, ["CBC in the paper", *(f"{gain:.2f}" for gain in PAPER_CBC_GAINS), "", ""])
    return {
        "modes": grid(modes),
        "mode_gains": table(["batch over single", *sizes, "paper, 128", "paper, 2048"], gain_rows),
        "counts": table(
            ["messages", *(size.split("x")[1] for size in sizes_of(counts))], count_rows
        ),
    }


def backends(bench: Bench) -> str:
    arguments = "-i sealane -a hiae,aegis-128l,aes-256-gcm,aes-128-ccm -o seal -s 1536"
    columns = {name: bench.measure(arguments, name) for name in output(SEALANE, "backends").split()}
    cells = next(iter(columns.values()))
    rows = (
        [label(cell[0]), *(figure(speeds[cell]) for speeds in columns.values())] for cell in cells
    )
    return table(["Gbit/s at 1536 bytes", *(f"`{name}`" for name in columns)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--milliseconds", type=int, default=15, help="for each figure in each run")
    options = parser.parse_args()
    bench = Bench(options.runs, options.milliseconds)

    ciphers = bench.measure(
        "-a hiae,hiaex4,rocca,rocca-s,aegis-128l,aegis-256,aegis-128x4,aether,aes-256-gcm"
        " -s 64,256,1024,2048,4096,8192,16384,imix"
    )
    hashes = bench.measure("-a areion512-md,sha-256,blake3 -s 64,128,256,512,1024,2048,4096,imix")
    others = bench.measure(
        "-a aegis-128x2,aegis-256x2,aegis-256x4,aes-256-cbc,aes-256-ccm,aes-256-ctr,aes-256-ocb3,"
        "aes-128-cbc,aes-128-ccm,aes-128-ctr,aes-128-gcm,aes-128-ocb3 -s 64,1536,16384"
    )
    compared = [ciphers, others, hashes]
    usual = "-i sealane -a hiae,aes-256-gcm,aes-128-ccm"
    parts = {
        "seal": grid(ciphers, operation="seal"),
        "open": grid(ciphers, operation="open"),
        "rocca": grid(
            bench.measure(
                "-i sealane -a aegis-128l,aegis-256,aes-256-gcm,rocca -o seal -m single --ad 13"
                " -s 16384,8192,1024,256,64"
            )
        ),
        **modes_paper(bench, compared),
        "areion": grid(
            bench.measure("-a areion-256,areion-512,areion256-dm,areion512-dm -s 32,64,4096")
        ),
        "hashes": grid(hashes),
        "backends": backends(bench),
        "ragged": grid(
            bench.measure(
                f"{usual} -o seal -m single,batch,batch-of-keys -s 63,64,1535,1536,1537,mixed"
            )
        ),
        "misplaced": grid(bench.measure(f"{usual} -o seal -s 1536,16384 --output-offset 65")),
        "threads": grid(
            bench.two_over_one(f"{usual} -o seal -m batch -s 1536,16384"), "two over one"
        ),
        "losses": losses(compared),
        "files": output(sys.executable, ROOT / "bench/files.py"),
        "python": output(sys.executable, ROOT / "bench/python.py"),
        "c": output("make", "-s", "--no-print-directory", "bench-c"),
    }
    deciles = statistics.quantiles(bench.spreads, n=10)
    method = {**vars(options), "spread": f"{deciles[4]:.0%}", "wide_spread": f"{deciles[8]:.0%}"}
    template = Path(__file__).with_name("template.md").read_text()
    (DOCS / "performance.md").write_text(template.format(**parts, **method, **describe_machine()))
    (DOCS / "plots").mkdir(exist_ok=True)
    draw(ciphers)


if __name__ == "__main__":
    main()
