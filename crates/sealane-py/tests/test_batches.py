"""Lists and Arrow columns."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import KEY, data, flipped, keyed

import sealane

TEXTS = [None if row % 7 == 3 else "é" * (row * 37 % 90) for row in range(100)]
ROWS = [text and text.encode() if text != "" else b"" for text in TEXTS]
NONCES = [data(16, row) for row in range(100)]
ADS = [data(row % 5) if row % 2 else None for row in range(100)]


def one_by_one(cipher, rows=ROWS):
    return [
        None if row is None else cipher.encrypt(nonce, row, ad)
        for nonce, row, ad in zip(NONCES, rows, ADS, strict=True)
    ]


def test_lists_and_other_iterables(cipher):
    expected = one_by_one(cipher)
    assert cipher.encrypt_many(NONCES, ROWS, ADS) == expected
    matrix = np.frombuffer(b"".join(NONCES), np.uint8).reshape(100, 16)
    assert cipher.encrypt_many(matrix, iter(ROWS), tuple(ADS)) == expected
    assert cipher.seal_many([]) == []


def split(array):
    return pa.chunked_array([array[:5], array[5:5], array[5:70], array[70:]])


@pytest.mark.parametrize(
    "column",
    [
        *(pa.array(ROWS, kind) for kind in (pa.binary(), pa.large_binary(), pa.binary_view())),
        *(pa.array(TEXTS, kind) for kind in (pa.string(), pa.large_string(), pa.string_view())),
        pa.array([b"before"] * 11 + ROWS + [b"after"])[11:-1],
        pa.array(TEXTS).dictionary_encode(),
        split(pa.array(ROWS)),
        pd.Series(TEXTS),
    ],
)
def test_columns_give_the_bytes_of_single_calls_and_keep_nulls(cipher, column):
    nonces = pa.array([bytes(16), *NONCES], pa.binary(16))[1:]
    encrypted = cipher.encrypt_many(nonces, column, split(pa.array(ADS)))
    encrypted.validate(full=True)
    assert encrypted.type == pa.large_binary()
    assert isinstance(encrypted, pa.Array) == isinstance(column, pa.Array)
    assert encrypted.to_pylist() == one_by_one(cipher)
    assert cipher.decrypt_many(NONCES, encrypted, ADS).to_pylist() == ROWS


@pytest.mark.parametrize("rows", [[], [None], [b""]])
def test_columns_with_no_data(cipher, rows):
    assert cipher.open_many(cipher.seal_many(pa.array(rows))).to_pylist() == rows


@pytest.mark.parametrize("name", ["hiae", "aegis-256", "aes-128-copa"])
def test_a_failed_record_is_marked_and_the_rest_open(name):
    cipher, _ = keyed(name)
    sealed, expected = cipher.seal_many(pa.array(ROWS), ADS).to_pylist(), list(ROWS)
    for row, damage in (0, flipped), (33, lambda x: x[:-1]), (34, lambda x: x[:9]), (99, flipped):
        sealed[row], expected[row] = damage(sealed[row]), None
    assert cipher.open_many(sealed, ADS) == expected
    opened = cipher.open_many(pa.array(sealed), ADS)
    opened.validate(full=True)
    assert opened.to_pylist() == expected
    assert opened.buffers()[2] == b"".join(filter(None, expected))


def test_macs_and_hashes_take_columns():
    digests = sealane.hash_many("areion512-md", pa.array(TEXTS))
    assert digests.to_pylist() == sealane.hash_many("areion512-md", ROWS)
    mac = sealane.Mac("hiae-mac", KEY)
    tags = mac.tag_many(NONCES, ROWS)
    tags[0] = tags[1]
    verdicts = mac.verify_many(NONCES, pa.array(ROWS), tags).to_pylist()
    assert verdicts == [False] + [row is not None for row in ROWS[1:]]


def test_a_damaged_nonce_fails_only_its_record(cipher):
    encrypted = cipher.encrypt_many(NONCES[:3], [b"a", b"b", b"c"])
    assert cipher.decrypt_many([None, NONCES[1], b"short"], encrypted) == [None, b"b", None]


def test_a_column_makes_no_object_per_row(cipher):
    column = pa.array(ROWS * 1000)
    cipher.seal_many(column[:1])
    tracemalloc.start()
    cipher.seal_many(column)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(column)


def test_mistakes_are_named(cipher):
    for arguments, error, message in [
        ((NONCES[1:], ROWS), ValueError, "nonces needs one item for each of the 100 .* has 99"),
        ((NONCES, ROWS, []), ValueError, "associated_data needs one item"),
        ((NONCES[:99] + [b"short"], ROWS), ValueError, "record 99: .* nonce of 16 bytes, not 5"),
        ((NONCES[:99] + [None], pa.array(ROWS)), ValueError, "record 99: .* not 0"),
        ((NONCES, TEXTS), TypeError, r"messages\[0\]: .* not 'str'"),
        ((NONCES, np.array(["text"] * 100)), TypeError, r"messages\[0\]: .* not 'str'"),
        ((np.array(NONCES), ROWS), TypeError, "nonces has NumPy's dtype S"),
        ((NONCES, pa.array(range(100))), TypeError, "binary or string, not int64"),
    ]:
        with pytest.raises(error, match=message):
            cipher.encrypt_many(*arguments)


@pytest.mark.parametrize("middle", [-1, 9])
def test_a_corrupt_column_is_refused(cipher, middle):
    offsets = pa.py_buffer(np.array([0, middle, 4], np.int32))
    column = pa.Array.from_buffers(pa.binary(), 2, [None, offsets, pa.py_buffer(b"abcd")])
    with pytest.raises(ValueError, match="corrupt"):
        cipher.seal_many(column)


def test_pyarrow_and_fsspec_are_optional():
    script = """
import sys
sys.modules.update(pyarrow=None, fsspec=None, numpy=None, typing_extensions=None)
import sealane
cipher = sealane.Aead("hiae", sealane.generate_key())
assert cipher.open_many(cipher.seal_many((b"x",))) == [b"x"]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
