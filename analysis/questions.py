"""What can be asked about a design, and the rounds that each question looks at."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from .designs import Cipher, Design, Permutation
from .words import Kind, State, Word, computed_between


class Question(Enum):
    SINGLE_KEY = "single-key"
    RELATED_KEY = "related-key"
    FORGERY = "forgery"
    FORGERY_START = "forgery-start"
    DIFFERENTIAL = "differential"
    DIFFERENTIAL_TWICE = "differential-twice"
    LINEAR = "linear"
    LINEAR_TWICE = "linear-twice"

    @property
    def is_linear(self) -> bool:
        return self in (Question.LINEAR, Question.LINEAR_TWICE)

    @property
    def counts_each_use(self) -> bool:
        """Whether an S-box layer that feeds two branches counts as two layers."""
        return self in (Question.DIFFERENTIAL_TWICE, Question.LINEAR_TWICE)

    @property
    def is_for_permutations(self) -> bool:
        return self.is_linear or self in (Question.DIFFERENTIAL, Question.DIFFERENTIAL_TWICE)


def questions_for(design: Design) -> list[Question]:
    return [q for q in Question if q.is_for_permutations == isinstance(design, Permutation)]


@dataclass(frozen=True)
class Round:
    before: State
    absorbed: State
    after: State

    @property
    def words(self) -> list[Word]:
        return computed_between([*self.before, *self.absorbed], self.after)


@dataclass(frozen=True)
class Circuit:
    """A design unrolled for one question."""

    question: Question
    sources: State  # the inputs that may differ from the start; at least one does
    rounds: list[Round]

    @property
    def absorbs_differences(self) -> bool:
        return self.question in (Question.FORGERY, Question.FORGERY_START)

    @property
    def kinds(self) -> set[Kind | None]:
        return {word.kind for word in computed_between([], self.rounds[0].before)} | {
            word.kind for round_ in self.rounds for word in round_.words
        }


def unroll(
    design: Design, question: Question, rounds: int, inputs: Iterator[Word] | None = None
) -> Circuit:
    """Runs the design on words drawn from `inputs`. The model ignores their values."""
    fresh = inputs or iter(Word, None)
    if isinstance(design, Cipher):
        return _unroll_cipher(design, question, rounds, fresh)
    states: list[State] = [[next(fresh) for _ in range(design.width)]]
    for number in range(rounds):
        states.append(design.step(states[-1], number))
    return Circuit(
        question, states[0], [Round(states[i], [], states[i + 1]) for i in range(rounds)]
    )


def _unroll_cipher(
    cipher: Cipher, question: Question, count: int, fresh: Iterator[Word]
) -> Circuit:
    k0, k1, nonce = next(fresh), next(fresh), next(fresh)
    set_up_sources = {Question.SINGLE_KEY: [nonce], Question.RELATED_KEY: [k0, k1, nonce]}
    state = cipher.load(k0, k1, nonce)
    rounds = []
    for number in range(count):
        absorbed = cipher.feed(k0, k1, number)
        if question not in set_up_sources:
            absorbed = [next(fresh) for _ in absorbed]
        rounds.append(Round(state, absorbed, cipher.step(state, absorbed)))
        state = rounds[-1].after
    return Circuit(question, set_up_sources.get(question, rounds[0].absorbed), rounds)
