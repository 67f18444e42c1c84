"""Clauses and unary counters on an incremental SAT solver."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import product

from pysat.solvers import Cadical195

TRUE, FALSE = 1, -1

# A number in unary: literal i says that it is more than i.
Count = Sequence[int]


class Answer(Enum):
    FOUND = auto()
    IMPOSSIBLE = auto()
    UNKNOWN = auto()


class Formula:
    def __init__(self) -> None:
        self._solver = Cadical195()
        # Trying "inactive" first leads to light trails. The rest do not pay in short searches.
        unused = ("phase", "inprocessing", "lucky", "walk", "chrono")
        self._solver.configure(dict.fromkeys(unused, 0) | {"stabilizeonly": 1})
        self._variables = TRUE
        self._counts: dict[tuple[int, ...], Count] = {}
        self.require(TRUE)

    def variables(self, count: int) -> list[int]:
        self._variables += count
        return list(range(self._variables - count + 1, self._variables + 1))

    def require(self, *any_of: int) -> None:
        self._solver.add_clause(any_of)

    def at_least_sum(self, total: Count, a: Count, b: Count) -> None:
        """total >= a + b, where a total that is too short saturates."""
        for (i, x), (j, y) in product(enumerate([TRUE, *a]), enumerate([TRUE, *b])):
            if i + j:
                self.require(-x, -y, total[min(i + j, len(total)) - 1])

    def at_most_sum(self, total: Count, a: Count, b: Count) -> None:
        """total <= a + b."""
        for (i, x), (j, y) in product(enumerate([*a, FALSE]), enumerate([*b, FALSE])):
            if i + j < len(total):
                self.require(x, y, -total[i + j])

    def count(self, literals: Sequence[int]) -> Count:
        """How many are true. The same literals in another order share the result."""
        if len(literals) == 1:
            return literals
        key = tuple(sorted(literals))
        if key not in self._counts:
            self._counts[key] = self.variables(len(literals))
            self.tie_to_halves(self._counts[key], literals)
        return self._counts[key]

    def tie_to_halves(self, total: Count, literals: Sequence[int]) -> None:
        middle = len(literals) // 2
        halves = self.count(literals[:middle]), self.count(literals[middle:])
        self.at_least_sum(total, *halves)
        self.at_most_sum(total, *halves)

    def not_after(self, a: Sequence[int], b: Sequence[int], condition: int) -> None:
        """a <= b in lexicographic order, if the condition holds."""
        equal_so_far = condition
        for x, y in zip(a, b, strict=True):
            if x != y:
                [still_equal] = self.variables(1)
                self.require(-equal_so_far, -x, y)
                self.require(-equal_so_far, -x, still_equal)
                self.require(-equal_so_far, y, still_equal)
                equal_so_far = still_equal

    @property
    def conflicts(self) -> int:
        return int(self._solver.accum_stats()["conflicts"])

    def solve(self, assumptions: Sequence[int], conflicts: int) -> Answer:
        # The solver takes a C int, and zero would lift the limit.
        self._solver.conf_budget(min(max(conflicts, 1), 2**31 - 1))
        answer = self._solver.solve_limited(assumptions)
        return {True: Answer.FOUND, False: Answer.IMPOSSIBLE, None: Answer.UNKNOWN}[answer]

    def solution(self) -> frozenset[int]:
        """The true variables, after an answer of FOUND."""
        return frozenset(literal for literal in self._solver.get_model() if literal > 0)
