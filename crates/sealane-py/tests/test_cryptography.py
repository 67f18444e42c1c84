"""Both directions against the `cryptography` package."""

import os
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESCCM, AESGCM, AESOCB3
from cryptography.hazmat.primitives.hashes import SHA512
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand
from support import CHUNK, KEY, data, names

import sealane

MODES = {"gcm": (AESGCM, [8, 12, 60]), "ccm": (AESCCM, [7, 12]), "ocb3": (AESOCB3, [12, 15])}


@pytest.mark.parametrize("name", [name for name in names("aead") if name[8:] in MODES])
def test_modes(name):
    kind, nonce_sizes = MODES[name[8:]]
    key = data(int(name[4:7]) // 8)
    ours, theirs = sealane.Aead(name, key), kind(key)
    for nonce in map(data, nonce_sizes):
        for message in map(data, [0, 1, 16, 64, 1500, 70_000]):
            for ad in None, data(45):
                assert ours.decrypt(nonce, theirs.encrypt(nonce, message, ad), ad) == message
                assert theirs.decrypt(nonce, ours.encrypt(nonce, message, ad), ad) == message


def test_a_short_tag():
    arguments = {"nonce": data(13), "data": data(40), "associated_data": b"ad"}
    expected = AESCCM(KEY[:16], tag_length=8).encrypt(**arguments)
    assert sealane.Aead("aes-128-ccm", KEY[:16], tag_size=8).encrypt(**arguments) == expected


HEADER = b"\x89SLN\r\n\x1a\n\x01\x03\x01\x00"


def file_keys(salt):
    """The cipher, the nonce of each chunk and the commitment, from docs/file-format.md."""
    info = b"c2sp.org/chunked-encryption@v1+AEAD_AES_256_GCM\0" + salt + HEADER
    derived = HKDFExpand(SHA512(), 76, info).derive(KEY)
    base = int.from_bytes(derived[32:44])
    return AESGCM(derived[:32]), lambda index: (base ^ index).to_bytes(12), derived[44:]


def chunks(whole, size):
    return enumerate(whole[start : start + size] for start in range(0, len(whole) + 1, size))


@pytest.mark.parametrize("size", [0, 5, CHUNK, 20 * CHUNK + 7])
def test_a_file_with_cipher_03(size):
    plaintext = data(size)
    with sealane.open("ours", "wb", key=KEY, cipher="aes-256-gcm") as file:
        file.write(plaintext)
    ours = Path("ours").read_bytes()
    gcm, nonce, commitment = file_keys(ours[12:36])
    assert (ours[:12], ours[36:68]) == (HEADER, commitment)
    opened = (gcm.decrypt(nonce(i), chunk, None) for i, chunk in chunks(ours[68:], CHUNK + 16))
    assert b"".join(opened) == plaintext

    salt = os.urandom(24)
    gcm, nonce, commitment = file_keys(salt)
    sealed = (gcm.encrypt(nonce(i), chunk, None) for i, chunk in chunks(plaintext, CHUNK))
    Path("theirs").write_bytes(HEADER + salt + commitment + b"".join(sealed))
    with sealane.open("theirs", key=KEY) as file:
        assert file.read() == plaintext
