"""A mapped netlist: its cells, its area, and the energy of a toggle on each net."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from liberty import Floats, Group, internal_energy

Indices = NDArray[np.intp]

FLIP_FLOP = "DFFPOSX1"
UNIT_GATE = "NAND2X1"
FALSE, TRUE = 0, 1


@dataclass
class Cells:
    """All instances of one library cell, with the net on each of their pins."""

    definition: Group
    inputs: dict[str, Indices]
    output_pin: Group
    outputs: Indices


class Netlist:
    """Reads the flat BLIF that synthesize.tcl writes. Nets are numbered from 0."""

    def __init__(self, blif: Path, library: Group) -> None:
        self.library = library
        lines = [line.split() for line in blif.read_text().splitlines() if line.startswith(".")]
        aliases = {words[2]: words[1] for words in lines if words[0] == ".conn"}
        numbers = defaultdict(count(2).__next__, {"$false": FALSE, "$true": TRUE})

        def net(name: str) -> int:
            return net(aliases[name]) if name in aliases else numbers[name]

        ports = defaultdict(list)
        pins: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for keyword, *words in lines:
            if keyword in (".inputs", ".outputs"):
                for name in words:
                    ports[name.partition("[")[0]].append(net(name))
            elif keyword == ".gate":
                for pin, _, name in (word.partition("=") for word in words[1:]):
                    pins[words[0]][pin].append(net(name))

        self.net_count = len(numbers)
        self.ports: dict[str, Indices] = {name: np.array(nets) for name, nets in ports.items()}
        self.cells = {name: self._cells(name, nets) for name, nets in pins.items()}

    def _cells(self, name: str, nets: dict[str, list[int]]) -> Cells:
        definition = self.library.all("cell")[name]
        (output,) = (p for p in definition.all("pin").values() if "function" in p.values)
        inputs = {pin: np.array(on) for pin, on in nets.items() if pin != output.name}
        return Cells(definition, inputs, output, np.array(nets[output.name]))

    def gate_equivalents(self) -> float:
        area = sum(float(c.definition.values["area"]) * len(c.outputs) for c in self.cells.values())
        return area / float(self.library.all("cell")[UNIT_GATE].values["area"])

    def toggle_energies(self) -> Floats:
        """In pJ for each net: charging the pins on it, and what its cells use inside. No wires."""
        loads, energies = np.zeros(self.net_count), np.zeros(self.net_count)
        for cells in self.cells.values():
            for name, nets in cells.inputs.items():
                pin = cells.definition.all("pin")[name]
                np.add.at(loads, nets, float(pin.values["capacitance"]))
                np.add.at(energies, nets, internal_energy(pin, np.zeros(len(nets))))
        for cells in self.cells.values():
            energies[cells.outputs] += internal_energy(cells.output_pin, loads[cells.outputs])
        return energies + loads * float(self.library.values["nom_voltage"]) ** 2 / 2

    def depths(self) -> Indices:
        """For each net, the most gates between it and a flip-flop or an input."""
        depths = np.zeros(self.net_count, np.intp)
        gates = [cells for name, cells in self.cells.items() if name != FLIP_FLOP]
        # This ends, since synthesis checks that there is no loop.
        while True:
            before = depths.copy()
            for cells in gates:
                depths[cells.outputs] = 1 + depths[list(cells.inputs.values())].max(axis=0)
            if np.array_equal(before, depths):
                return depths
