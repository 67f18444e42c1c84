#!/usr/bin/env python3
"""Times the command beside cp, cat and age: on a large file, through pipes, rekeying, and on many small files.

Build first, with `cargo build --release`. Contestants take turns, each result is checked before
it is timed, and the exit status is 1 if a target is missed or age is not installed.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SEALANE = Path(__file__).resolve().parent.parent / "target/release/sealane"
MIB = 1 << 20
SMALL_FILES = 400
MODES = ("file", "pipe", "rekey", "small")
HAS_AGE = shutil.which("age") is not None

# How each tool encrypts and decrypts. Both get an X25519 key, which is age's fastest.
TOOLS = {
    "sealane": ('"$SEALANE" encrypt $THREADS -k key', '"$SEALANE" decrypt $THREADS -k key'),
    "sealane -R": (
        '"$SEALANE" encrypt $THREADS -R recipient',
        '"$SEALANE" decrypt $THREADS -i identity',
    ),
    "age": ("age -e -R recipient", "age -d -i identity"),
}


@dataclass
class Row:
    name: str
    line: str
    # These two run off the clock: before each run, and once to check the result.
    before: str = "rm -f out"
    check: str = "cmp plain out"


@dataclass
class Contest:
    title: str
    rows: list[Row]
    # One row, another, and the least speed that the first may have over the second.
    targets: list[tuple[str, str, float]]


def run(line: str) -> float:
    start = time.perf_counter()
    subprocess.run(["bash", "-e", "-o", "pipefail", "-c", line], check=True)
    return time.perf_counter() - start


def tools() -> Iterator[tuple[str, str, str]]:
    for tool, (encrypt, decrypt) in TOOLS.items():
        if HAS_AGE or tool != "age":
            yield tool, encrypt, decrypt


def targets_over(peer: str, least: float) -> list[tuple[str, str, float]]:
    """A target for each of sealane's rows. `{}` in the peer's name stands for the operation."""
    return [
        (f"{tool} {operation}", peer.format(operation), least)
        for tool in ("sealane", "sealane -R")
        for operation in ("encrypt", "decrypt")
    ]


def large_file(mode: str, mib: int) -> Contest:
    def row(name: str, command: str, source: str, check: str) -> Row:
        if mode == "file":
            return Row(name, f"{command} -o out '{source}'", check=check)
        line = f"cat '{source}' | {command} | cat"
        return Row(name, f"{line} > /dev/null", check=f"{line} > out; {check}")

    same = "cmp plain out"
    rows = [Row("copy", "cp plain out") if mode == "file" else row("copy", "cat", "plain", same)]
    for tool, encrypt, decrypt in tools():
        # What a tool encrypts is what it is then given to decrypt.
        rows.append(row(f"{tool} encrypt", encrypt, "plain", f"mv out 'plain.{tool}'"))
        rows.append(row(f"{tool} decrypt", decrypt, f"plain.{tool}", same))
    title = f"{mode}, {mib} MiB; copy is {'cp' if mode == 'file' else 'cat'}"
    return Contest(title, rows, targets_over("copy", 0.9) + targets_over("age {}", 2))


def rekey(mib: int) -> Contest:
    encrypt, decrypt = TOOLS["sealane"]
    before = f"rm -f out; {encrypt} -o out plain"
    check = '"$SEALANE" decrypt -k new-key -o - out | cmp plain'
    pipe = f'{decrypt} -o - out | "$SEALANE" encrypt $THREADS -k new-key -f -o out'
    rows = [
        Row("rekey", '"$SEALANE" rekey $THREADS -k key --to-key new-key out', before, check),
        Row("decrypt | encrypt", pipe, before, check),
    ]
    return Contest(f"rekey, {mib} MiB", rows, [("rekey", "decrypt | encrypt", 1)])


def small_files() -> Contest:
    """sealane syncs every file and the directory. age syncs nothing, and is not made to."""
    Path("small").mkdir()
    for index in range(SMALL_FILES):
        Path(f"small/{index}").write_bytes(os.urandom(1000 + 37 * index))
    rows = []
    for tool, encrypt, decrypt in tools():
        lines = [f"{encrypt} work/*", f"{decrypt} work/*"]
        if tool == "age":
            lines = [
                f'for f in work/*; do {encrypt} -o "$f.sealed" "$f"; done',
                f'for f in work/*; do {decrypt} -o "${{f%.sealed}}" "$f"; done',
            ]
        copy = "rm -rf work; cp -r '{}' work; sync -f work"
        keep = f"mkdir 'small.{tool}'; mv work/*.sealed 'small.{tool}'"
        compare = "rm work/*.sealed; diff -r small work"
        rows.append(Row(f"{tool} encrypt", lines[0], copy.format("small"), keep))
        rows.append(Row(f"{tool} decrypt", lines[1], copy.format(f"small.{tool}"), compare))
    return Contest(f"{SMALL_FILES} files of 1 to 16 KB, on disk", rows, targets_over("age {}", 5))


def make_keys() -> None:
    run('"$SEALANE" keygen key 2>/dev/null; "$SEALANE" keygen new-key 2>/dev/null')
    if HAS_AGE:
        run("age-keygen -o identity 2>/dev/null; age-keygen -y identity > recipient")
    else:
        run('"$SEALANE" keygen --identity identity > recipient 2>/dev/null')


def make_contest(mode: str, mib: int) -> Contest:
    make_keys()
    if mode == "small":
        return small_files()
    block = os.urandom(MIB)
    with open("plain", "wb") as plain:
        plain.writelines(block for _ in range(mib))
    return rekey(mib) if mode == "rekey" else large_file(mode, mib)


def measure(rows: list[Row], rounds: int) -> dict[str, float]:
    """Prints each row's times, and returns the best of each.

    A virtual machine may hand freed pages back to its host, and whoever touches them next pays
    several times the cost of the job. Each round runs the rows in a new order, so that the same row
    does not always pay. A row's best time is the least likely to include the cost of such pages.
    """
    for row in rows:
        run(f"{row.before}; {row.line}; {row.check}")
    times: dict[str, list[float]] = {row.name: [] for row in rows}
    orders = random.Random(0)
    for _ in range(rounds):
        for row in orders.sample(rows, len(rows)):
            run(row.before)
            times[row.name].append(run(row.line))
    for name, seconds in times.items():
        spread = f"median {statistics.median(seconds):.3f}, worst {max(seconds):.3f}"
        print(f"  {name:19} {min(seconds):.3f} s  ({spread})")
    return {name: min(seconds) for name, seconds in times.items()}


def judge(best: dict[str, float], targets: list[tuple[str, str, float]]) -> bool:
    met = True
    for ours, peer, target in targets:
        if peer not in best:
            print(f"  {ours} over {peer}: skipped, not installed")
            met = False
            continue
        ratio = best[peer] / best[ours]
        verdict = "met" if ratio >= target else "MISSED"
        print(f"  {ours} over {peer}: {ratio:.2f}, target {target}, {verdict}")
        met &= ratio >= target
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mode", choices=MODES, help="default: all")
    parser.add_argument("--mib", type=int, default=1024, help="size of the large file")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, help="sealane's -j")
    parser.add_argument("--dir", default="/dev/shm", help="needs room for six times the file")
    parser.add_argument("--disk", default="/var/tmp", help="where the small files go")
    parser.add_argument("--sealane", type=Path, default=SEALANE)
    args = parser.parse_args()
    if not args.sealane.is_file():
        parser.error(f"{args.sealane} is missing; run `cargo build --release`")
    os.environ["SEALANE"] = str(args.sealane.resolve())
    os.environ["THREADS"] = f"-j {args.threads}" if args.threads else ""
    memory, disk = os.path.abspath(args.dir), os.path.abspath(args.disk)

    met = True
    for mode in [args.mode] if args.mode else MODES:
        with tempfile.TemporaryDirectory(dir=disk if mode == "small" else memory) as scratch:
            os.chdir(scratch)
            contest = make_contest(mode, args.mib)
            print(f"{contest.title}; best of {args.rounds}")
            met &= judge(measure(contest.rows, args.rounds), contest.targets)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
