"""The layers that designs are made of, on real bytes. Nothing here is constant-time."""

from functools import reduce
from operator import xor

from .words import WORD_BYTES, Kind, Layer, Word

# Byte 4c + r is row r of column c. ShiftRows fills byte i from byte SHIFT_SOURCES[i].
SHIFT_SOURCES = [(i + 4 * (i % 4)) % WORD_BYTES for i in range(WORD_BYTES)]


def _double(byte: int) -> int:
    return (byte << 1) ^ (0x11B if byte & 0x80 else 0)


def _aes_sbox() -> bytes:
    powers_of_3 = [1]
    while len(powers_of_3) < 255:
        powers_of_3.append(_double(powers_of_3[-1]) ^ powers_of_3[-1])
    inverses = {0: 0} | {power: powers_of_3[-i] for i, power in enumerate(powers_of_3)}

    def affine(byte: int) -> int:
        return reduce(xor, (byte << n | byte >> (8 - n) for n in range(5)), 0x63) & 0xFF

    return bytes(affine(inverses[byte]) for byte in range(256))


_AES_SBOX = _aes_sbox()
_AETHER_SBOX = [int(digit, 16) for digit in "1024386d9abefc75"]


def _shift_rows(value: bytes) -> bytes:
    return bytes(value[source] for source in SHIFT_SOURCES)


def _shift_mix(value: bytes) -> bytes:
    shifted = _shift_rows(value)
    columns = [shifted[start : start + 4] for start in range(0, WORD_BYTES, 4)]
    return bytes(
        reduce(xor, column) ^ column[row] ^ _double(column[row] ^ column[(row + 1) % 4])
        for column in columns
        for row in range(4)
    )


def _aether_inner(value: bytes) -> bytes:
    nibbles = [_AETHER_SBOX[int(digit, 16)] for digit in value.hex()]
    mixed = [reduce(xor, (nibbles[i ^ d] for d in (0, 4, 8, 12, 13, 14, 15))) for i in range(32)]
    digits = "".join(f"{_AETHER_SBOX[nibble]:x}" for nibble in mixed)
    return bytes.fromhex(digits[0::2] + digits[1::2])


sub_bytes = Layer(Kind.SBOXES, lambda value: value.translate(_AES_SBOX))
shift_rows = Layer(Kind.SHIFT, _shift_rows)
shift_mix = Layer(Kind.SHIFT_MIX, _shift_mix)
aether_inner = Layer(Kind.WIDE_SBOX, _aether_inner)


def aes(word: Word) -> Word:
    """One AES round without a round key."""
    return shift_mix(sub_bytes(word))
