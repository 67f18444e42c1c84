#!/usr/bin/env python3
"""Times `sealane encrypt` and `decrypt` beside cp, cat and age, on files and through pipes.

Build first, with `cargo build --release`. Contestants take turns, each result is checked before
it is timed, and the exit status is 1 if a target is missed or age is not installed.
"""

import argparse
import filecmp
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SEALANE = Path(__file__).resolve().parent.parent / "target/release/sealane"
MIB = 1 << 20
# The least speed of sealane over each peer's.
TARGETS = {"copy": 0.9, "age": 2.0}
OPERATIONS = ("encrypt", "decrypt")

Row = tuple[str, str]


def commands(mode: str, threads: str) -> dict[Row, str]:
    """Shell lines that leave their result in `out`, by tool and operation."""
    tools = {
        ("sealane", "encrypt"): (f'"$SEALANE" encrypt -k key {threads}', "plain"),
        ("sealane", "decrypt"): (
            f'"$SEALANE" decrypt -k key {threads}',
            "plain.sealane",
        ),
    }
    if shutil.which("age"):
        tools["age", "encrypt"] = ("age -e -i identity", "plain")
        tools["age", "decrypt"] = ("age -d -i identity", "plain.age")
    if mode == "file":
        lines = {row: f"{tool} -o out {source}" for row, (tool, source) in tools.items()}
        return {("copy", ""): "cp plain out", **lines}
    tools = {("copy", ""): ("cat", "plain"), **tools}
    return {row: f"cat {source} | {tool} | cat > out" for row, (tool, source) in tools.items()}


def run(line: str) -> float:
    Path("out").unlink(missing_ok=True)
    start = time.perf_counter()
    subprocess.run(["bash", "-o", "pipefail", "-c", line], check=True)
    return time.perf_counter() - start


def prepare(mib: int) -> None:
    block = os.urandom(MIB)
    with open("plain", "wb") as plain:
        plain.writelines(block for _ in range(mib))
    run('"$SEALANE" keygen key 2>/dev/null')
    if shutil.which("age"):
        run("age-keygen -o identity 2>/dev/null")


def check(lines: dict[Row, str]) -> None:
    """Runs each line once. What a tool encrypts is what it is then given to decrypt."""
    for (tool, operation), line in lines.items():
        run(line)
        filecmp.clear_cache()
        if operation == "encrypt":
            os.replace("out", f"plain.{tool}")
        elif not filecmp.cmp("plain", "out", shallow=False):
            sys.exit(f"wrong output from: {line}")


def measure(lines: dict[Row, str], rounds: int, discard: bool) -> dict[Row, float]:
    """Prints each row's times, and returns the best of each.

    A virtual machine may hand freed pages back to its host, and whoever touches them next pays
    several times the cost of the job. The best time is the one that this does not decide.
    """
    times: dict[Row, list[float]] = {row: [] for row in lines}
    for _ in range(rounds):
        for row, line in lines.items():
            times[row].append(run(line.replace("> out", "> /dev/null") if discard else line))
    for row, seconds in times.items():
        spread = f"median {statistics.median(seconds):.3f}, worst {max(seconds):.3f}"
        print(f"  {' '.join(row):16} {min(seconds):.3f} s  ({spread})")
    return {row: min(seconds) for row, seconds in times.items()}


def judge(best: dict[Row, float]) -> bool:
    met = True
    for operation in OPERATIONS:
        for peer, target in TARGETS.items():
            theirs = best.get((peer, ""), best.get((peer, operation)))
            if theirs is None:
                print(f"  {operation} over {peer}: skipped, not installed")
                met = False
                continue
            ratio = theirs / best["sealane", operation]
            verdict = "met" if ratio >= target else "MISSED"
            print(f"  {operation} over {peer}: {ratio:.2f}, target {target}, {verdict}")
            met &= ratio >= target
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mode", choices=["file", "pipe"], help="default: both")
    parser.add_argument("--mib", type=int, default=1024, help="size of the file")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, help="sealane's -j")
    parser.add_argument("--dir", default="/dev/shm", help="needs room for five times the file")
    parser.add_argument("--sealane", type=Path, default=SEALANE)
    args = parser.parse_args()
    if not args.sealane.is_file():
        parser.error(f"{args.sealane} is missing; run `cargo build --release`")
    os.environ["SEALANE"] = str(args.sealane.resolve())

    met = True
    with tempfile.TemporaryDirectory(dir=os.path.abspath(args.dir)) as scratch:
        os.chdir(scratch)
        prepare(args.mib)
        for mode in [args.mode] if args.mode else ["file", "pipe"]:
            copy = "cp" if mode == "file" else "cat"
            print(f"{mode}, {args.mib} MiB, best of {args.rounds}; copy is {copy}")
            lines = commands(mode, f"-j {args.threads}" if args.threads else "")
            check(lines)
            met &= judge(measure(lines, args.rounds, discard=mode == "pipe"))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
