import random

import sealane

KEY = bytes(range(32))
CHUNK = 16384


def data(size, seed=0):
    return random.Random(f"{size} {seed}").randbytes(size)


def names(kind):
    return [name for name, algorithm in sealane.algorithms().items() if algorithm.kind == kind]


def keyed(name, kind=sealane.Aead):
    """The algorithm under a fixed key, and a nonce for it."""
    algorithm = sealane.algorithms()[name]
    return kind(name, data(algorithm.key_size), research=True), data(algorithm.nonce_size, 1)


def flipped(message, index=-1):
    changed = bytearray(message)
    changed[index] ^= 1
    return bytes(changed)
