"""Checks both netlists on the known answers, and prints their figures.

Usage: figures.py LIBERTY BUILD
"""

import json
import sys
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import mean

import liberty
from bench import Bench, job
from cores import CORES, SHORT, Core
from gates import Simulator
from netlist import FLIP_FLOP, Netlist

ENERGY_SAMPLES = 64
# Table 9 of the paper: AETHER, and Rocca-S with look-up-table S-boxes.
PAPER = {
    "cycles, short": (49, 44),
    "cycles, long": (3377, 5036),
    "area": (53428, 116130),
    "critical path": (0.185, 0.179),
    "throughput": (2066, 1431),
    "energy, short": (2.965, 6.165),
    "energy, long": (204.3, 705.6),
}

# By label: a figure, and how many decimals of it to print.
Figures = dict[str, tuple[float, int]]


def check_known_answers(netlist: Netlist, core: Core) -> int:
    """Each is encrypted, decrypted, and refused with one bit of its tag changed."""
    rng, messages, jobs = Random(0), core.known_answers(), []
    for message in messages:
        tag = int.from_bytes(message.tag) ^ 1 << rng.randrange(8 * core.tag_bytes)
        forged = replace(message, tag=tag.to_bytes(core.tag_bytes))
        jobs += [job(core, message, decrypt) for decrypt in (False, True)]
        jobs.append(job(core, forged, decrypt=True, authentic=False))
    list(Simulator(netlist, [Bench(core, [one]) for one in jobs]).run())
    return len(messages)


def energies(netlist: Netlist, core: Core, more_cycles: int, glitches: bool) -> dict[str, float]:
    """In nJ, to encrypt random data. The long input is the short one and `more_cycles` chunks."""
    rng = Random(0)
    messages = [core.random_message(rng, *SHORT) for _ in range(ENERGY_SAMPLES)]
    benches = [Bench(core, [job(core, message, decrypt=False)]) for message in messages]
    by_clock = list(Simulator(netlist, benches, glitches).run())
    # The clocks of whole message chunks that follow one another, as they do in the long input.
    first_chunk = 1 + core.rounds + core.chunks(SHORT[0])
    steady = mean(by_clock[first_chunk + 2 : first_chunk + SHORT[1] // core.chunk_bytes])
    short = sum(by_clock)
    return {"short": short / 1000, "long": (short + more_cycles * steady) / 1000}


def figures(library: liberty.Group, core: Core, directory: Path) -> Figures:
    netlist = Netlist(directory / "netlist.blif", library)
    answers = check_known_answers(netlist, core)
    print(f"{core.algorithm}: the netlist passes {answers} known answers", flush=True)
    (short, short_clocks), (long, _) = json.loads((directory / "cycles.json").read_text())
    period = float((directory / "timing.txt").read_text().rpartition("shortest period")[2])
    result: Figures = {
        "cycles, short": (short, 0),
        "cycles, long": (long, 0),
        "interface cycles, extra": (short_clocks - short, 0),
        "flip-flops": (len(netlist.cells[FLIP_FLOP].outputs), 0),
        "area, GE": (netlist.gate_equivalents(), 0),
        "critical path, ns": (period, 2),
        "throughput, Gbit/s": (8 * core.chunk_bytes / period, 1),
    }
    for glitches, model in ((True, "with glitches"), (False, "without glitches")):
        for size, energy in energies(netlist, core, long - short, glitches).items():
            result[f"energy, {size}, {model}, nJ"] = (float(f"{energy:.3g}"), 0)
    return result


def main(library_path: str, build: str) -> None:
    library = liberty.read(Path(library_path))
    aether, rocca = (figures(library, core, Path(build, top)) for top, core in CORES.items())
    print("\n| | AETHER | Rocca-S | ratio | paper's ratio |\n|---|--:|--:|--:|--:|")
    for label, (ours, decimals) in aether.items():
        theirs = rocca[label][0]
        paper = "".join(f"{a / b:.2f}" for row, (a, b) in PAPER.items() if label.startswith(row))
        both = " | ".join(f"{figure:.{decimals}f}" for figure in (ours, theirs))
        print(f"| {label} | {both} | {ours / theirs:.2f} | {paper} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
