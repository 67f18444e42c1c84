"""Runs the benchmark, and keeps each row's median over several runs."""

import json
import os
import statistics
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BENCH = ROOT / "bench/target/release/sealane-bench"
ROW_NAME = "{implementation}/{algorithm}/{operation}/{mode}"

# Gbit/s by row name and size.
Speeds = dict[tuple[str, str], float]


def start(arguments: str, backend: str = "") -> subprocess.Popen[str]:
    return subprocess.Popen(
        [BENCH, "--json", *arguments.split()],
        env=os.environ | {"SEALANE_BACKEND": backend},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def collect(process: subprocess.Popen[str]) -> Speeds:
    output, errors = process.communicate()
    if process.returncode or "not part of this build" in errors:
        raise SystemExit(errors)
    return {(ROW_NAME.format(**row), row["size"]): row["gbps"] for row in json.loads(output)}


@dataclass
class Bench:
    runs: int
    milliseconds: int
    # For every figure, the range of its runs over their median.
    spreads: list[float] = field(default_factory=list)

    def measure(self, arguments: str, backend: str = "") -> Speeds:
        samples = defaultdict(list)
        for _ in range(self.runs):
            for cell, gbps in collect(
                start(f"-t {self.milliseconds} {arguments}", backend)
            ).items():
                samples[cell].append(gbps)
        medians = {cell: statistics.median(runs) for cell, runs in samples.items()}
        self.spreads += [(max(runs) - min(runs)) / medians[cell] for cell, runs in samples.items()]
        return medians

    def two_over_one(self, arguments: str) -> Speeds:
        """The total speed of two processes at once, over that of one alone."""
        arguments = f"-t {5 * self.milliseconds} {arguments}"
        ratios = defaultdict(list)
        for _ in range(self.runs):
            alone = collect(start(arguments))
            first, second = map(collect, [start(arguments), start(arguments)])
            for cell, gbps in alone.items():
                ratios[cell].append((first[cell] + second[cell]) / gbps)
        return {cell: statistics.median(runs) for cell, runs in ratios.items()}
