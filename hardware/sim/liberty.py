"""Reads what the simulator and the estimates need from a Liberty cell library, in pF, ns and pJ."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Power tables are read at one input transition time, near that of a typical net.
TRANSITION_NS = 0.1
STATEMENT = re.compile(r'(\w+)\s*:\s*"?([^";]*)"?\s*;|(\w+)\s*\(([^)]*)\)\s*([{;])|\}')


@dataclass
class Group:
    kind: str
    name: str
    values: dict[str, str] = field(default_factory=dict)
    groups: list["Group"] = field(default_factory=list)

    def all(self, kind: str) -> dict[str, "Group"]:
        return {group.name: group for group in self.groups if group.kind == kind}

    def numbers(self, name: str) -> Floats:
        return np.array(re.findall(r"[-+.\de]+", self.values[name]), dtype=float)


def read(path: Path) -> Group:
    stack = [Group("file", path.name)]
    for match in STATEMENT.finditer(re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)):
        name, value, kind, arguments, ending = match.groups()
        if ending == "{":
            stack[-1].groups.append(Group(kind, arguments))
            stack.append(stack[-1].groups[-1])
        elif name or kind:
            stack[-1].values[name or kind] = value or arguments
        else:
            stack.pop()
    return stack[0].groups[0]


def python_expression(pin: Group) -> str:
    """An output pin's function. Liberty writes AND as a space."""
    function = re.sub(r"(?<=[\w)]) +(?=[\w(!])", "&", pin.values["function"])
    return function.replace("+", "|").replace("!", "~")


def internal_energy(pin: Group, loads: Floats) -> Floats:
    """The energy inside the cell when a pin toggles: the mean of its tables, at each load."""
    energies = []
    for table in (t for g in pin.groups if g.kind == "internal_power" for t in g.groups):
        values = table.numbers("values")
        if "index_2" in table.values:
            table_loads, transitions = table.numbers("index_1"), table.numbers("index_2")
            rows = values.reshape(len(table_loads), -1)
            by_load = [np.interp(TRANSITION_NS, transitions, row) for row in rows]
            energies.append(np.interp(loads, table_loads, by_load))
        else:
            energy = np.interp(TRANSITION_NS, table.numbers("index_1"), values)
            energies.append(np.full_like(loads, energy))
    return np.mean(energies, axis=0) if energies else np.zeros_like(loads)
