"""The table of every case in which sealane is slower, with the causes from causes.toml."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import SLOWER_BACKENDS
from results import Rows, rows
from scripts import command_timings, python_file_timings, python_timings
from tables import span, table

# A smaller gap is within the noise of one run.
LOSS = 0.95
# Hashes have no peer with the same algorithm, so these stand in.
RIVALS = {"sha-256": "areion512-md", "sha3-256": "areion512-md", "blake3": "areion512-md"}


@dataclass(frozen=True)
class Case:
    """The patterns in causes.toml are searched for in `name`."""

    name: str
    ratio: float


def against_peers(part: str) -> Iterator[Case]:
    """Holds each peer against the same kind of call, and each batch against single calls."""
    measured = rows(part)
    ours = {(r.algorithm, r.operation, r.mode, r.size, r.flows): r for r in measured.ours()}
    batch_modes = [mode for mode in measured.each("mode") if mode != "single"]
    for rival in Rows([*measured.peers(), *measured.ours(mode="single")]):
        algorithm = RIVALS.get(rival.algorithm, rival.algorithm)
        is_ours = rival.implementation == "sealane"
        for mode in batch_modes if is_ours else [rival.mode]:
            if row := ours.get((algorithm, rival.operation, mode, rival.size, rival.flows)):
                name = (
                    f"{part}: {algorithm} {row.operation} {mode} at {row.size},"
                    f" {row.flows} flows, beside {'single calls' if is_ours else rival.implementation}"
                )
                yield Case(name, row.gbps / rival.gbps)


def all_cases() -> Iterator[Case]:
    traffic = ["traffic", "sizes", "small-bursts", "cold", "keys"]
    backends = [f"backend-{backend}" for backend in SLOWER_BACKENDS]
    for part in [*traffic, *backends, "grid", "modes", "areion"]:
        yield from against_peers(part)
    for job, seconds in command_timings().items():
        for name in (name for name in seconds if name.startswith("sealane")):
            for rival in ("copy", f"age {name.split()[-1]}"):
                if rival in seconds:
                    name_of_case = f"command: {name}, {job}, beside {rival}"
                    yield Case(name_of_case, seconds[rival] / seconds[name])
    first_times: dict[str, float] = {}
    for timing in python_timings():
        first_time = first_times.setdefault(timing.title, timing.figures[0])
        # Only sealane's calls are named after an algorithm, in small letters.
        if re.match("hiae|aegis|aes|the same", timing.name):
            yield Case(f"python: {timing.title}: {timing.name}", first_time / timing.figures[0])
    for timing in python_file_timings():
        yield Case(f"python files: {timing.name}", timing.figures[0] / timing.figures[1])


def losses(cases: Iterable[Case]) -> tuple[str, list[Case]]:
    """The table, and the losses that have no cause yet."""
    causes = tomllib.loads(Path(__file__).with_name("causes.toml").read_text())["loss"]
    ratios, unexplained = defaultdict(list), []
    for case in (case for case in cases if case.ratio < LOSS):
        matches = (n for n, cause in enumerate(causes) if re.search(cause["pattern"], case.name))
        if (index := next(matches, None)) is None:
            unexplained.append(case)
        else:
            ratios[index].append(case.ratio)
    lines = [
        [cause["case"], cause["beside"], span(ratios[index]), cause["cause"]]
        for index, cause in enumerate(causes)
        if index in ratios
    ]
    lines += [[case.name, "", span([case.ratio]), "Not yet explained."] for case in unexplained]
    return table(["case", "beside", "share of its speed", "why"], lines, (0, 1, 3)), unexplained
