"""Which cells of a word are active, and how XORs and AES's linear layers relate such patterns.

The rules on cells are the whole model. The rules on counts follow from them and exclude nothing,
but let the solver refute every placing of some number of active bytes at once.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import permutations, product

from .formula import FALSE, Count, Formula
from .layers import SHIFT_SOURCES
from .words import WORD_BYTES, Kind

BRANCH_NUMBER = 5
EACH_BYTE = range(WORD_BYTES)
WHOLE_WORD = [0]
_SHIFT_TARGETS = [SHIFT_SOURCES.index(i) for i in range(WORD_BYTES)]


@dataclass(frozen=True)
class Pattern:
    """A cell is a byte, or the whole word, which has no columns or diagonals."""

    cells: Sequence[int]
    weight: Count
    active_columns: Count = ()
    active_diagonals: Count = ()


def _columns(cells: Sequence[int]) -> list[Sequence[int]]:
    return [cells[start : start + 4] for start in range(0, WORD_BYTES, 4)]


def _shifted(cells: Sequence[int]) -> list[int]:
    """Its columns are the diagonals of `cells`."""
    return [cells[source] for source in SHIFT_SOURCES]


def symmetries(kinds: set[Kind | None], fixed: Collection[int] = ()) -> list[list[int]]:
    """Reorderings of a word's bytes that, applied to every word, turn a trail into a trail.

    A byte is named by its column and its diagonal. An AES round takes diagonal i to column i and
    treats rows alike, so both may be renumbered in any one way. A bare ShiftRows allows fewer.
    The numbers in `fixed` stay.
    """
    places = [(i // 4, _SHIFT_TARGETS[i] // 4) for i in range(WORD_BYTES)]
    numberings = [p for p in permutations(range(4)) if all(p[c] == c for c in fixed)]
    orders = [[places.index((p[c], p[d])) for c, d in places] for p in numberings]
    if Kind.SHIFT in kinds:
        return [o for o in orders if _shifted(o) == [SHIFT_SOURCES[i] for i in o]]
    return orders


def symmetric_classes(kinds: set[Kind | None]) -> list[int]:
    """Groups the bytes that change places while column 0 stays. Light trails often have such
    patterns: one byte, one column, one diagonal, or all."""
    return [min(images) for images in zip(*symmetries(kinds, fixed=[0]), strict=True)]


class Patterns:
    """Makes patterns in a formula, and keeps those with cells of their own in `made`.

    `classes` has an entry for each cell of a word. Cells of one class are active together.
    """

    def __init__(self, formula: Formula, classes: Sequence[int]) -> None:
        self._formula = formula
        self._classes = classes
        self.cells_per_word = len(classes)
        self.made: list[Pattern] = []

    def free(self) -> Pattern:
        variables = {name: self._formula.variables(1)[0] for name in sorted(set(self._classes))}
        self.made.append(self._counted([variables[name] for name in self._classes]))
        return self.made[-1]

    def xor(self, a: Pattern | None, b: Pattern | None) -> Pattern | None:
        """None is a word with no active cell. No cell is active in just one of the three."""
        if a is None or b is None:
            return a or b
        result = self.free()
        for x, y, z in ((a, b, result), (b, result, a), (result, a, b)):
            for lone, second, third in zip(x.cells, y.cells, z.cells, strict=True):
                self._formula.require(-lone, second, third)
            if self.cells_per_word > 1:
                self._formula.at_most_sum(x.weight, y.weight, z.weight)
                self._formula.at_most_sum(x.active_columns, y.active_columns, z.active_columns)
                self._formula.at_most_sum(
                    x.active_diagonals, y.active_diagonals, z.active_diagonals
                )
        return result

    def through(self, kind: Kind, known: Pattern, backwards: bool = False) -> Pattern:
        """The pattern on a layer's other side. Masks obey the same rules as differences."""
        if self.cells_per_word == 1 or kind is Kind.SBOXES:
            return known
        if kind is Kind.SHIFT:
            sources = _SHIFT_TARGETS if backwards else SHIFT_SOURCES
            return self._counted([known.cells[source] for source in sources])
        other = self.free()
        self._shift_mix(*((other, known) if backwards else (known, other)))
        return other

    def _counted(self, cells: Sequence[int]) -> Pattern:
        if len(cells) == 1:
            return Pattern(cells, cells)
        formula = self._formula
        weight = formula.count(cells)
        formula.tie_to_halves(weight, _shifted(cells))
        columns, diagonals = (
            formula.count([formula.count(line)[0] for line in _columns(order)])
            for order in (cells, _shifted(cells))
        )
        # max(columns, diagonals) <= weight <= columns * diagonals
        for lines in (columns, diagonals):
            formula.at_least_sum(weight, lines, [])
            formula.require(-weight[0], lines[0])
        for (i, x), (j, y) in product(enumerate([*columns, FALSE]), enumerate([*diagonals, FALSE])):
            if 0 < i * j < WORD_BYTES:
                formula.require(x, y, -weight[i * j])
        return Pattern(cells, weight, columns, diagonals)

    def _shift_mix(self, before: Pattern, after: Pattern) -> None:
        formula = self._formula
        for lines in zip(_columns(_shifted(before.cells)), _columns(after.cells), strict=True):
            diagonal, column = map(formula.count, lines)
            for active in (diagonal[0], column[0]):
                self._together_reach(BRANCH_NUMBER, diagonal, column, active)

        lines_mixed = zip(before.active_diagonals, after.active_columns, strict=True)
        for number, (diagonals, columns) in enumerate(lines_mixed, 1):
            formula.require(-diagonals, columns)
            formula.require(diagonals, -columns)
            self._together_reach(BRANCH_NUMBER * number, before.weight, after.weight, diagonals)
        # The bytes of one diagonal lie in different columns, and the other way round.
        self._together_reach(
            BRANCH_NUMBER, before.active_columns, after.active_diagonals, before.weight[0]
        )

    def _together_reach(self, least: int, a: Count, b: Count, condition: int) -> None:
        for i in range(min(least, len(a) + 1)):
            self._formula.require(-condition, *a[i : i + 1], *b[least - 1 - i : least - i])
