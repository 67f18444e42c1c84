"""Times the installed sealane package beside `cryptography`'s AESGCM, in turns in one process."""

import os
import statistics
import timeit
from functools import partial

import cryptography
import numpy as np
import pyarrow as pa
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

import sealane

RECORDS = 1_000_000
KEY = os.urandom(32)
CIPHERS = {"AESGCM": AESGCM(KEY)} | {
    name: sealane.Aead(name, KEY) for name in ("hiae", "aegis-256", "aes-256-gcm")
}
NONCE_SIZES = {"AESGCM": 12, "hiae": 16, "aegis-256": 32, "aes-256-gcm": 12}


def race(title: str, timers: dict[str, timeit.Timer], calls: int, unit: float, turns: int) -> None:
    """Prints each median time, and how many times as fast as the first it is."""
    rounds = [[timer.timeit(calls) / calls for timer in timers.values()] for _ in range(turns)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    print(title)
    for name, median in zip(timers, medians, strict=True):
        print(f"  {name:28}{median / unit:8.1f}{medians[0] / median:7.1f}x")


def timer(statement: str, name: str, **names: object) -> timeit.Timer:
    names |= {"cipher": CIPHERS[name], "nonce": bytes(NONCE_SIZES[name])}
    return timeit.Timer(statement, globals=names)


def one_message() -> None:
    statement = "cipher.encrypt(nonce, data, None)"
    timers = {name: timer(statement, name, data=bytes(64)) for name in CIPHERS}
    race("encrypt of 64 bytes, ns", timers, 5000, 1e-9, 31)


def records() -> None:
    """AESGCM's loop gets its records and nonces ready-made, as bytes."""
    rows = [os.urandom(64) for _ in range(RECORDS)]
    on_column = partial(timer, rows=pa.array(rows))
    nonces = [index.to_bytes(12) for index in range(RECORDS)]
    loop = "[encrypt(nonce, row, None) for nonce, row in zip(nonces, rows)]"
    timers = {
        "AESGCM loop": timer(
            loop, "AESGCM", encrypt=CIPHERS["AESGCM"].encrypt, nonces=nonces, rows=rows
        ),
        "hiae seal_many": on_column("cipher.seal_many(rows)", "hiae"),
        "aegis-256 seal_many": on_column("cipher.seal_many(rows)", "aegis-256"),
        "aes-256-gcm encrypt_many": on_column(
            "cipher.encrypt_many(nonces, rows)", "aes-256-gcm", nonces=pa.array(nonces)
        ),
        "hiae seal_many, list": timer("cipher.seal_many(rows)", "hiae", rows=rows),
    }
    race("a million records of 64 bytes, ms", timers, 1, 1e-3, 7)


def large_array() -> None:
    data = np.ones(256 << 20, np.uint8)
    output = np.ones(data.size + 16, np.uint8)
    into = "cipher.encrypt_into(nonce, data, None, output)"
    timers = {"AESGCM encrypt_into": timer(into, "AESGCM", data=data, output=output)}
    for name in list(CIPHERS)[1:]:
        timers[f"{name} in place"] = timer("cipher.encrypt_in_place(nonce, data)", name, data=data)
    race("an array of 256 MiB, ms", timers, 1, 1e-3, 11)


if __name__ == "__main__":
    print(f"sealane on {sealane.backends()[0]}, cryptography {cryptography.__version__}")
    one_message()
    records()
    large_array()
