"""The model allows whatever really happens, and exactly what the textbook rules allow."""

import unittest
from itertools import product
from random import Random

from analysis.designs import DESIGNS
from analysis.formula import Answer, Formula
from analysis.layers import SHIFT_SOURCES
from analysis.model import Model, active_sboxes
from analysis.patterns import EACH_BYTE, WHOLE_WORD, Patterns, symmetries
from analysis.questions import Question, questions_for, unroll
from analysis.search import bounds
from analysis.words import Kind, Word

from .plain_model import PlainModel

ENOUGH = 10**6


def holding(cells, activity):
    return [cell if active else -cell for cell, active in zip(cells, activity, strict=True)]


def random_activity(random):
    density = random.choice([0.1, 0.3, 0.6, 0.9])
    return [random.random() < density for _ in range(16)]


def obeys_shift_mix(before, after):
    weights = [
        sum(before[SHIFT_SOURCES[i]] + after[i] for i in range(c, c + 4)) for c in (0, 4, 8, 12)
    ]
    return all(weight == 0 or weight >= 5 for weight in weights)


def obeys_xor(*words):
    return all(sum(cells) != 1 for cells in zip(*words, strict=True))


class Rules(unittest.TestCase):
    def setUp(self):
        self.random, self.formula = Random(1), Formula()
        self.patterns = Patterns(self.formula, EACH_BYTE)

    def check(self, patterns, obeys, valid_example):
        """Tries valid examples, and each with one byte flipped, which may or may not break it."""
        seen = set()
        for _ in range(400):
            words = valid_example()
            for _ in range(2):
                held = [
                    c for p, w in zip(patterns, words, strict=True) for c in holding(p.cells, w)
                ]
                allowed = self.formula.solve(held, ENOUGH) is Answer.FOUND
                self.assertEqual(allowed, obeys(*words), words)
                seen.add(allowed)
                self.random.choice(words)[self.random.randrange(16)] ^= True
        self.assertEqual(seen, {False, True})

    def mix_example(self):
        before, after = random_activity(self.random), [False] * 16
        for start in (0, 4, 8, 12):
            if weight := sum(before[SHIFT_SOURCES[start + row]] for row in range(4)):
                count = self.random.choice([5 - weight, self.random.randint(5 - weight, 4)])
                for row in self.random.sample(range(4), count):
                    after[start + row] = True
        return [before, after]

    def xor_example(self):
        a, b = random_activity(self.random), random_activity(self.random)
        cancels = random_activity(self.random)
        return [a, b, [x != y or (x and not c) for x, y, c in zip(a, b, cancels, strict=True)]]

    def test_shift_mix(self):
        before = self.patterns.free()
        after = self.patterns.through(Kind.SHIFT_MIX, before)
        self.check([before, after], obeys_shift_mix, self.mix_example)

    def test_xor(self):
        a, b = self.patterns.free(), self.patterns.free()
        self.check([a, b, self.patterns.xor(a, b)], obeys_xor, self.xor_example)

    def test_symmetries_turn_trails_into_trails(self):
        orders, with_shift = symmetries({Kind.SHIFT_MIX}), symmetries({Kind.SHIFT})
        self.assertEqual((len(orders), len(with_shift)), (24, 8))
        for order, _ in product(orders, range(20)):
            self.assertTrue(obeys_shift_mix(*([w[i] for i in order] for w in self.mix_example())))
        for order in with_shift:
            self.assertEqual([order[i] for i in SHIFT_SOURCES], [SHIFT_SOURCES[i] for i in order])


class WholeDesigns(unittest.TestCase):
    def test_real_pairs_are_trails(self):
        for name, design in DESIGNS.items():
            for question in questions_for(design):
                if not (question.is_linear or question.counts_each_use):
                    with self.subTest(name=name, question=question):
                        self.check_real_pairs(design, question, rounds=5)

    def check_real_pairs(self, design, question, rounds):
        random = Random(2)
        inputs = [Word(random.randbytes(16)) for _ in range(32)]
        circuit = unroll(design, question, rounds, iter(inputs))
        wordwise = Kind.WIDE_SBOX in circuit.kinds
        model = Model(circuit, WHOLE_WORD if wordwise else EACH_BYTE)
        model.grow_to(rounds)
        for changed in circuit.sources:
            flip = Word((1 << random.randrange(128)).to_bytes(16, "little"))
            others = [Word((w ^ flip if w is changed else w).value) for w in inputs]
            other = unroll(design, question, rounds, iter(others))
            held, count = [], 0
            for ours, theirs in zip(circuit.rounds, other.rounds, strict=True):
                for word, twin in zip(ours.words, theirs.words, strict=True):
                    activity = [byte != 0 for byte in (word ^ twin).value]
                    activity = [any(activity)] if wordwise else activity
                    count += sum(activity) * word.is_sbox_output
                    if pattern := model.pattern_of.get(word):
                        held += holding(pattern.cells, activity)
                    else:
                        self.assertFalse(any(activity))
            self.assertIs(model.formula.solve(held, ENOUGH), Answer.FOUND)
            self.assertEqual(active_sboxes(model.trail()), count)

    def test_minima_equal_those_of_the_plain_model(self):
        """These rows have no published figures to check them."""
        cases = [("hiae", Question.SINGLE_KEY, 11), ("hiae", Question.RELATED_KEY, 8)]
        for name, rounds in (("areion-256", 3), ("areion-512", 4)):
            cases += [(name, Question.DIFFERENTIAL, rounds), (name, Question.LINEAR, rounds)]
        for name, question, rounds in cases:
            with self.subTest(name=name, question=question):
                *_, bound = bounds(DESIGNS[name], question, range(1, rounds + 1), ENOUGH)
                plain = PlainModel(unroll(DESIGNS[name], question, rounds))
                self.assertTrue(bound.proved)
                self.assertTrue(plain.allows_states_of(bound.trail, bound.lower))
                self.assertFalse(plain.allows(bound.lower - 1))
