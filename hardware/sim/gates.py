"""Simulates many copies of a netlist at once, one in each bit of a row of words.

So all the known answers take the clocks of the longest. There is no X: each copy starts from random
values instead.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

import numpy as np
from numpy.typing import NDArray

from bench import OUTPUT_PORTS, Beat, Bench
from liberty import Floats, python_expression
from netlist import FALSE, FLIP_FLOP, TRUE, Indices, Netlist

Words = NDArray[np.uint64]


@dataclass
class Gates:
    """Gates of one kind, evaluated together."""

    function: CodeType
    inputs: dict[str, Indices]
    outputs: Indices

    def evaluate(self, values: Words) -> Words:
        pins = {pin: values.take(nets, axis=0) for pin, nets in self.inputs.items()}
        result: Words = eval(self.function, {"__builtins__": {}}, pins)
        return result


def schedule(netlist: Netlist, glitches: bool) -> list[list[Gates]]:
    """The gates to evaluate at each step of one clock.

    With `glitches`, every gate has a delay of one step, and can change until the step that is its
    depth. Without, it is evaluated only then, when its inputs have settled.
    """
    depths = netlist.depths()
    steps: list[list[Gates]] = [[] for _ in range(depths.max())]
    for name, cells in netlist.cells.items():
        if name == FLIP_FLOP:
            continue
        function = compile(python_expression(cells.output_pin), name, "eval")
        depth = depths[cells.outputs]
        for step, gates in enumerate(steps, 1):
            due = depth >= step if glitches else depth == step
            if due.any():
                inputs = {pin: nets[due] for pin, nets in cells.inputs.items()}
                gates.append(Gates(function, inputs, cells.outputs[due]))
    return steps


class Simulator:
    def __init__(self, netlist: Netlist, benches: list[Bench], glitches: bool = False) -> None:
        self.netlist, self.benches = netlist, benches
        self.steps = schedule(netlist, glitches)
        self.toggle_energies = netlist.toggle_energies()
        shape = (netlist.net_count, -(-len(benches) // 64))
        self.values = np.random.default_rng(0).integers(2**64, size=shape, dtype=np.uint64)
        self.values[FALSE], self.values[TRUE] = 0, 2**64 - 1
        self.copies = self._pack([1] * len(benches), 1)
        self._clock([{"rst": 1}] * len(benches))

    def run(self) -> Iterator[float]:
        """Runs every bench to its end. Yields each clock's energy in pJ, the mean of the copies."""
        while not all(bench.done for bench in self.benches):
            energy = self._clock([bench.drive() for bench in self.benches])
            outputs = zip(*map(self._read, OUTPUT_PORTS), strict=True)
            for bench, values in zip(self.benches, outputs, strict=True):
                bench.observe(dict(zip(OUTPUT_PORTS, values, strict=True)))
            yield energy

    def _clock(self, inputs: list[Beat]) -> float:
        """A rising edge, new inputs just after it, and time for the gates to settle."""
        flip_flops, ports = self.netlist.cells[FLIP_FLOP], self.netlist.ports
        changes = [(flip_flops.outputs, self.values[flip_flops.inputs["D"]])]
        for port in inputs[0]:
            new = self._pack([beat[port] for beat in inputs], len(ports[port]))
            changes.append((ports[port], new))
        energy = self._apply(changes)
        for step in self.steps:
            energy += self._apply([(gates.outputs, gates.evaluate(self.values)) for gates in step])
        clock: Floats = 2 * self.toggle_energies[ports["clk"]]
        return energy / len(inputs) + float(clock.sum())

    def _apply(self, changes: list[tuple[Indices, Words]]) -> float:
        energy = 0.0
        for nets, new in changes:
            toggles = np.bitwise_count((self.values.take(nets, axis=0) ^ new) & self.copies)
            energy += np.einsum("n,nw->", self.toggle_energies[nets], toggles)
            self.values[nets] = new
        return energy

    def _pack(self, numbers: list[int], width: int) -> Words:
        """From one number for each copy to one row for each bit."""
        data = b"".join(number.to_bytes(-(-width // 8), "little") for number in numbers)
        rows = np.zeros((64 * self.values.shape[1], -(-width // 8)), np.uint8)
        rows[: len(numbers)] = np.frombuffer(data, np.uint8).reshape(len(numbers), -1)
        return transpose(rows)[:width].view(np.uint64)

    def _read(self, port: str) -> list[int]:
        rows = transpose(self.values[self.netlist.ports[port]].view(np.uint8))
        return [int.from_bytes(row.tobytes(), "little") for row in rows[: len(self.benches)]]


def transpose(rows: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Transposes a matrix of bits that is packed along its rows."""
    bits = np.unpackbits(rows, axis=1, bitorder="little")
    return np.ascontiguousarray(np.packbits(bits.T, axis=1, bitorder="little"))
